# Generated programs against upstream's tools; see docs/testing.md.
# For example: make fuzz SECONDS=3600 SEED=1
FUZZ = python3 -m fuzz --skewer $(STAGE)/bin/skewer --llvm $(LLVM_PREFIX)
SECONDS ?= 600
SEED ?= $(shell date +%s)000

TESTS += test-fuzz

.PHONY: fuzz test-fuzz
fuzz: build
	$(FUZZ) --seed $(SEED) --seconds $(SECONDS)

test-fuzz:
	$(FUZZ) --programs 300
