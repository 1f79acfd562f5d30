TESTS += test-layout
.PHONY: test-layout

test-layout:
	python3 tests/layout.py
