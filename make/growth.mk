# How compile time and memory grow with the number of loop nests; see docs/performance.md.
BENCHES += bench-growth

.PHONY: bench-growth
bench-growth: build
	python3 benchmarks/growth/measure_growth.py $(STAGE)/bin/skewer $(GROWTH_FLAGS)
