# The OpenMP runtime as C libraries, its tests and its benchmark; see docs/reference/runtime.md.

HOST_TRIPLE := $(shell uname -m)-unknown-linux-gnu
RUNTIME_BUILT := target/$(HOST_TRIPLE)/standalone
RUNTIME_FLAGS := -p skewer-runtime --lib --profile standalone --crate-type staticlib
RUNTIME_TESTS := python3 runtime/openmp/tests/run.py
ROUNDS ?= 100

STAGES += stage-runtime
TESTS += test-runtime test-runtime-crowded test-runtime-aarch64

.PHONY: stage-runtime runtime-host runtime-aarch64 test-runtime test-runtime-crowded test-runtime-aarch64 \
    stress-runtime bench-openmp
stage-runtime: runtime-host runtime-aarch64

runtime-host:
	cargo rustc $(RUNTIME_FLAGS) --target $(HOST_TRIPLE) -- --cfg standalone
	runtime/openmp/link-libraries $(RUNTIME_BUILT)/libskewer_runtime.a
	install -D -m 644 -t $(STAGE)/lib/skewer/gomp $(RUNTIME_BUILT)/libgomp.so.1
	install -D -m 644 -t $(STAGE)/lib/skewer/$(HOST_TRIPLE) $(RUNTIME_BUILT)/libskewer_gomp.a

runtime-aarch64:
	@$(call if-aarch64,$(AARCH64_CARGO) rustc $(RUNTIME_FLAGS) --target $(AARCH64) -- --cfg standalone \
	    && runtime/openmp/link-libraries $(AARCH64_BUILT)/libskewer_runtime.a $(AARCH64_TOOLS) \
	    && install -D -m 644 -t $(STAGE)/lib/skewer/$(AARCH64) $(AARCH64_BUILT)/libskewer_gomp.a)

test-runtime: runtime-host
	$(RUNTIME_TESTS) $(RUNTIME_BUILT) --clients

test-runtime-crowded: runtime-host
	$(RUNTIME_TESTS) $(RUNTIME_BUILT) --stress 3

test-runtime-aarch64: runtime-aarch64
	@$(call if-aarch64,$(RUNTIME_TESTS) $(AARCH64_BUILT) --tools $(AARCH64_TOOLS) --emulator "$(AARCH64_RUN)")

stress-runtime: runtime-host
	$(RUNTIME_TESTS) $(RUNTIME_BUILT) --stress $(ROUNDS)

bench-openmp: build
	python3 benchmarks/openmp/compare.py --skewer $(STAGE)/lib/skewer/gomp --llvm $(LLVM_PREFIX)/lib $(OPENMP_FLAGS)
