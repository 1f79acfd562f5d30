# The benchmarks; see benchmarks/README.md. Each `bench-PART` prints Markdown, which `make bench` puts into the page.
# For example: make bench PROGRAMS=DIR, make bench PARTS="sccp isl", or make bench-kernels BENCH_FLAGS="-k gemm,lu"
HARNESS = python3 -m benchmarks.harness
PAGE ?= docs/performance.md

TESTS += test-harness test-kernels

.PHONY: bench bench-machine bench-programs bench-kernels bench-kernel-compilers bench-cold-start test-kernels test-harness
bench: export CHART = $(PAGE:.md=.svg)
# With the Rust benchmark in the first build, no part has to compile anything of Skewer again.
bench: export CARGO_TARGETS := --lib --bins --bench compile_time
bench: setup-tests build
	python3 -m benchmarks.page $(PAGE) target/bench $(PARTS)

bench-machine:
	python3 -m benchmarks.machine $(STAGE)/bin/skewer $(LLVM_PREFIX)/bin/clang $(LLVM_PREFIX)/bin/flang gcc

bench-programs:
ifdef PROGRAMS
	python3 -m benchmarks.programs "$(PROGRAMS)" $(PROGRAMS_FLAGS)
else
	@echo "Skipping the public programs: name their folder with PROGRAMS=DIR. See benchmarks/README.md." >&2
endif

bench-kernels:
	$(HARNESS) time $(addprefix --chart=,$(CHART)) $(BENCH_FLAGS)

bench-kernel-compilers:
	$(HARNESS) compile $(COMPILE_FLAGS)

bench-cold-start:
	$(HARNESS) cold $(COLD_FLAGS)

test-kernels:
	$(HARNESS) test

test-harness:
	python3 -m unittest benchmarks.harness.test_harness benchmarks.programs.test_programs benchmarks.test_page
