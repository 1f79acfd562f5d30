# The framework: its installed sources, its generated pages, and the tests that need more than lit.

SOURCES := $(STAGE)/lib/skewer/src
OPT := $(STAGE)/bin/skewer-opt
# Writes the reference page of each of our dialects into the folder $(1).
write-dialect-docs = rm -rf $(1) && mkdir -p $(1) && \
    for dialect in $$($(OPT) --list-plugins | awk '$$1 == "dialect" { print $$2 }'); do \
        $(OPT) --dialect-reference=$$dialect > $(1)/$$dialect.md || exit; \
    done

PATTERN_OPS ?= 100000

STAGES += stage-sources
TESTS += test-stock-opt test-dialect-docs test-tutorial
.PHONY: stage-sources dialect-docs test-stock-opt test-dialect-docs test-tutorial bench-patterns

# What a crate from `skewer new` is built against: the framework, and the compiler for one that links it in.
stage-sources:
	rm -rf $(SOURCES) && mkdir -p $(SOURCES)/framework $(SOURCES)/make
	cp -Rp Cargo.toml Cargo.lock compiler dialects plugins runtime $(SOURCES)
	cp -p make/aarch64-rust $(SOURCES)/make
	cp -Rp $(filter-out %/testing,$(wildcard framework/*)) $(SOURCES)/framework

dialect-docs:
	$(call write-dialect-docs,docs/dialects)

test-dialect-docs:
	$(call write-dialect-docs,target/dialect-docs)
	diff -ru docs/dialects target/dialect-docs || { echo "the pages are stale: run 'make build dialect-docs'"; exit 1; }

test-stock-opt:
	$(LLVM_PREFIX)/bin/lit --succinct --verbose --param llvm=$(LLVM_PREFIX) --param built=$(BUILT) --param opt=stock \
	    $$(grep -rl 'RUN:.*skewer-opt' lit-tests --exclude-dir=Inputs)

test-tutorial:
	python3 tools/scaffold/tests/tutorial.py $(STAGE)

bench-patterns:
	python3 benchmarks/patterns/time_patterns.py $(OPT) $(BUILT)/libskewer_testing.so $(PATTERN_OPS)
