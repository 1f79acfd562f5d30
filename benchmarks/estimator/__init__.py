"""Generated loop nests that measure the loop optimiser's estimator: see benchmarks/README.md."""
