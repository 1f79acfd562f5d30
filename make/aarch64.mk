# Cross-building for aarch64. A rule that needs it reads:
#
#	$(call if-aarch64,$(AARCH64_CARGO) rustc -p CRATE --lib --profile standalone --target $(AARCH64) --crate-type staticlib)
#
# which leaves its library in $(AARCH64_BUILT), and says that it is skipped where the tools are missing.

AARCH64 := aarch64-unknown-linux-gnu
AARCH64_TOOLS := aarch64-linux-gnu-
AARCH64_RUN := qemu-aarch64 -L /usr/aarch64-linux-gnu
AARCH64_CARGO := make/aarch64-rust cargo
AARCH64_BUILT := target/cross/$(AARCH64)/standalone

# The test is made when the recipe runs, because `make test` installs the tools first.
if-aarch64 = if make/aarch64-rust check; then $(1); fi

.PHONY: setup-aarch64
setup-tests: setup-aarch64

setup-aarch64:
	@make/install-packages make/packages/aarch64.txt
	@make/aarch64-rust install
