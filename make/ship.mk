# The Debian package, and the tests of installing and of the manual; see docs/install.md.

VERSION := $(shell sed -n 's/^version = "\(.*\)"$$/\1/p' Cargo.toml)
MAINTAINER ?= Skewer developers <skewer@localhost>
WRITE_PACKAGE = make/package $(STAGE) target/package $(VERSION) "$(MAINTAINER)"

TESTS += test-package test-llvm-check test-manual
.PHONY: package test-package test-llvm-check test-manual test-install

package: build
	$(WRITE_PACKAGE)

test-package:
	$(WRITE_PACKAGE)
	python3 -m unittest tests.install.package

test-llvm-check:
	python3 -m unittest tests.install.llvm_check

test-manual:
	python3 tests/manual.py $(STAGE)

# Not part of `make test`: Cargo compiles all of Skewer again from the git checkout.
test-install: setup
	python3 -m unittest tests.install.from_git
