# Generated programs against upstream's tools and NumPy; see docs/internals/testing.md.
# For example: make fuzz SECONDS=3600 SEED=1
FUZZ = python3 -B -m tests.fuzz --skewer $(abspath $(STAGE))/bin/skewer --llvm $(LLVM_PREFIX)
IN_CLANG = --plugin $(abspath $(STAGE))/lib/skewer/libskewer_llvm.so
FUZZ_SHAPES = python3 -B -m tests.fuzz.shapes --skewer $(STAGE)/bin/skewer --llvm $(LLVM_PREFIX) $(IN_CLANG)
# Debian's own Python is the one that has NumPy.
FUZZ_TENSORS = /usr/bin/python3 -B -m tests.fuzz.tensors --skewer $(abspath $(STAGE))/bin/skewer
SECONDS ?= 600
SEED ?= $(shell date +%s)000

TESTS += test-fuzz test-fuzz-shapes test-fuzz-host test-fuzz-tensors

.PHONY: fuzz fuzz-c fuzz-shapes fuzz-fortran fuzz-tensors test-fuzz test-fuzz-shapes test-fuzz-host test-fuzz-tensors
fuzz: build
	$(FUZZ) --seed $(SEED) --seconds $(SECONDS)

fuzz-c: build
	$(FUZZ) --seed $(SEED) --seconds $(SECONDS) $(IN_CLANG)

fuzz-shapes: build
	$(FUZZ_SHAPES) --seed $(SEED) --seconds $(SECONDS)

fuzz-fortran: build
	$(FUZZ_SHAPES) --seed $(SEED) --seconds $(SECONDS) --fortran

fuzz-tensors: build
	$(FUZZ_TENSORS) --seed $(SEED) --seconds $(SECONDS) $(addprefix --family=,$(FAMILY))

test-fuzz:
	$(FUZZ) --seed 1000 --programs 280 --batch 40
	$(FUZZ) --seed 0 --programs 28 --batch 4 $(IN_CLANG)

test-fuzz-shapes:
	$(FUZZ_SHAPES) --programs 200 --batch 20
	$(FUZZ_SHAPES) --programs 50 --batch 10 --fortran

test-fuzz-host:
	SKEWER_LIBRARY=$(STAGE)/lib/libskewer.so /usr/bin/python3 -B -m unittest tests.fuzz.tensors.test_host

test-fuzz-tensors:
	$(FUZZ_TENSORS) --seed 0 --programs 360
	$(FUZZ_TENSORS) --seed 0 --programs 40 --batch 10 --family=relaxed
