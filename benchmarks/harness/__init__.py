"""Times and checks the kernels in benchmarks/kernels. See benchmarks/README.md."""
