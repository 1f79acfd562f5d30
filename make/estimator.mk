# The loop optimiser's choices on generated nests; see benchmarks/README.md.
ESTIMATOR = python3 -m benchmarks.estimator --programs $(STAGE)/bin --llvm $(LLVM_PREFIX) $(ESTIMATOR_FLAGS)

.PHONY: bench-estimator bench-sweep fit-estimator

bench-estimator: build
	$(ESTIMATOR) check

bench-sweep: build
	$(ESTIMATOR) sweep

fit-estimator: build
	$(ESTIMATOR) fit
