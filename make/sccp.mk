# Constant propagation on random programs, and beside upstream's sccp; see docs/reference/sccp.md.
TESTS += test-sccp

.PHONY: test-sccp bench-sccp
test-sccp: build
	python3 -m benchmarks.sccp.compare_sccp $(STAGE)/bin

bench-sccp: build
	python3 -m benchmarks.sccp.compare_sccp $(STAGE)/bin --seeds 20 --rounds 2 --time 10000 100000 1000000 $(SCCP_FLAGS)
