# Each part of Skewer adds its own rules from make/*.mk: to STAGES what `make install` ships, and to TESTS what
# `make test` runs.

PREFIX ?= /usr/local
LLVM_PREFIX ?= /usr/lib/llvm-22
PROFILE ?= release
BUILT := target/$(if $(filter dev,$(PROFILE)),debug,$(PROFILE))
# The tree that `make install` copies. Tests and benchmarks run against it.
STAGE := target/stage

# Tests and benchmarks leave the user's cache of compiled programs alone.
export SKEWER_NO_CACHE := 1

STAGES :=
TESTS :=

.DEFAULT_GOAL := build
.NOTPARALLEL:
.PHONY: build compile setup setup-tests install test test-rust test-lit lint clean

include $(wildcard make/*.mk)

setup:
	@make/install-packages make/packages/build.txt

setup-tests:
	@make/install-packages make/packages/*.txt

compile: setup
	cargo build --workspace --profile $(PROFILE) $(CARGO_TARGETS)

build: compile $(STAGES)

install: build
	mkdir -p "$(DESTDIR)$(PREFIX)"
	cp -R -P --remove-destination $(STAGE)/. "$(DESTDIR)$(PREFIX)"

# Built together with the tests, the dependencies get their final features at once, and compile only once.
test: CARGO_TARGETS := --all-targets
test: setup-tests build test-rust test-lit $(TESTS)

test-rust:
	cargo test --workspace --profile $(PROFILE)

test-lit:
	$(LLVM_PREFIX)/bin/lit --succinct --verbose --param llvm=$(LLVM_PREFIX) --param built=$(BUILT) lit-tests

lint: setup
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --profile $(PROFILE) -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --workspace --no-deps --profile $(PROFILE)
	test -x target/python/bin/mypy || { python3 -m venv target/python && target/python/bin/pip install --quiet ruff mypy numpy; }
	target/python/bin/ruff check .
	target/python/bin/ruff format --check .
	target/python/bin/mypy --strict $$(git ls-files '*.py' | grep -vE '(^|/)(lit-)?tests/') tests/fuzz

clean:
	rm -rf target
