# The polyhedral engine beside libisl; see docs/performance.md.
# ISL_INPUTS adds the test_inputs folder of isl's source to the kernels' problems.

.PHONY: bench-isl
bench-isl: build
	@make/install-packages make/packages/scheduler.txt >&2
	$(BUILT)/bench-isl $(BENCH_ISL_FLAGS) $(ISL_INPUTS)
