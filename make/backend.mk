# Compile time in a warm process, beside upstream's ExecutionEngine; see docs/guides/embedding.md.

BENCHES += bench-compile-time
.PHONY: bench-compile-time

bench-compile-time:
	python3 -m benchmarks.harness.write_kernels target/kernels
	cargo bench --workspace --bench compile_time -- "$(CURDIR)"/target/kernels/*.mlir
