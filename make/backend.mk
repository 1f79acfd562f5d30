# Compile time in a warm process, beside upstream's ExecutionEngine; see docs/performance.md.

.PHONY: bench-compile-time

bench-compile-time:
	python3 -m benchmarks.harness.write_kernels target/kernels
	cargo bench --workspace --profile $(PROFILE) --bench compile_time -- "$(CURDIR)"/target/kernels/*.mlir
