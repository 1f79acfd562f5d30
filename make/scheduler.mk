# The polyhedral engine beside libisl; see docs/reference/polyhedral.md.
# ISL_INPUTS adds the test_inputs folder of isl's source to the kernels' problems.
BENCHES += bench-isl

.PHONY: bench-isl
bench-isl:
	@make/install-packages make/packages/scheduler.txt
	cargo run --release -p skewer-bench-isl -- $(BENCH_ISL_FLAGS) $(ISL_INPUTS)
