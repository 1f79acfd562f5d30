# What `skewer build` links into programs, the C API, and the tests on aarch64; see docs/reference/backends.md.

PRINT_FLAGS := -p skewer-support --lib --profile standalone --crate-type staticlib

STAGES += stage-print stage-c-api

.PHONY: stage-print stage-c-api test-aarch64
stage-print:
	cargo rustc $(PRINT_FLAGS) --target $(HOST_TRIPLE) -- --cfg standalone
	runtime/support/link-library $(RUNTIME_BUILT)/libskewer_support.a
	install -D -m 644 -t $(STAGE)/lib/skewer/$(HOST_TRIPLE) $(RUNTIME_BUILT)/libskewer_print.a
	@$(call if-aarch64,$(AARCH64_CARGO) rustc $(PRINT_FLAGS) --target $(AARCH64) -- --cfg standalone \
	    && runtime/support/link-library $(AARCH64_BUILT)/libskewer_support.a $(AARCH64_TOOLS) \
	    && install -D -m 644 -t $(STAGE)/lib/skewer/$(AARCH64) $(AARCH64_BUILT)/libskewer_print.a)

stage-c-api:
	install -D -m 644 -t $(STAGE)/include compiler/capi/include/skewer.h
	install -D -p $(BUILT)/libskewer_capi.so $(STAGE)/lib/libskewer.so

# Not part of `make test`: it builds all of `skewer` again, to run its JIT under qemu. It takes only the tests' plain
# `%check-execution` lines, since their other lines need tools that are not cross-built.
test-aarch64: setup-tests
	LLVM_PREFIX=$(LLVM_PREFIX) make/aarch64-skewer $(PROFILE)
	grep -rE '^// RUN: %check-execution( --[a-z0-9=-]+)*$$' lit-tests | sed 's|:// RUN: %check-execution||' \
	    | PATH="$(abspath target/aarch64/bin):$(LLVM_PREFIX)/bin:$$PATH" xargs -t -L1 -P"$$(nproc)" lit-tests/check-execution
