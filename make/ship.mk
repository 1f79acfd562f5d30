# The Debian package, and the tests of installing and of the manual; see docs/guides/install.md.

VERSION := $(shell sed -n 's/^version = "\(.*\)"$$/\1/p' Cargo.toml)
MAINTAINER ?= Skewer developers <skewer@localhost>
WRITE_PACKAGE = make/package $(STAGE) target/package $(VERSION) "$(MAINTAINER)"

# Every build of the framework, in the workspace or outside it, then shares one set of the bridge's C++ objects.
export SKEWER_BRIDGE_CACHE ?= $(abspath target/bridge)

TESTS += test-package test-llvm-check test-manual test-install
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

test-install: setup
	PROFILE=$(PROFILE) python3 -m unittest tests.install.from_git
