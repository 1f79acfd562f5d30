# How compile time and memory grow with the size of a program; see docs/performance.md.

.PHONY: bench-growth bench-growth-nests bench-growth-tensors
bench-growth: bench-growth-nests bench-growth-tensors

bench-growth-nests: build
	python3 -m benchmarks.growth.measure_growth $(STAGE)/bin/skewer $(GROWTH_FLAGS)

bench-growth-tensors: build
	python3 -m benchmarks.growth.measure_tensor_growth $(STAGE)/bin/skewer $(TENSOR_GROWTH_FLAGS)
