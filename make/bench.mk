# The kernels beside their peers; see benchmarks/README.md.
# For example: make bench-kernels BENCH_FLAGS="-k gemm,lu -c llvm,polly"
HARNESS = python3 -m benchmarks.harness

BENCHES += bench-kernels bench-cold-start
TESTS += test-harness test-kernels

.PHONY: bench-kernels bench-cold-start test-kernels test-harness
bench-kernels:
	$(HARNESS) time $(BENCH_FLAGS)

bench-cold-start:
	$(HARNESS) cold $(COLD_FLAGS)

test-kernels:
	$(HARNESS) test

test-harness:
	python3 -m unittest benchmarks.harness.test_harness
