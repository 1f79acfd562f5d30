# The Python package; see docs/guides/python.md.

TESTS += test-python
.PHONY: wheel write-wheel test-python bench-python

MATURIN := target/wheel-tools/bin/maturin
$(MATURIN):
	python3 -m venv target/wheel-tools
	target/wheel-tools/bin/pip install --quiet 'maturin>=1.9,<2'

wheel: compile write-wheel

write-wheel: $(MATURIN)
	rm -rf target/wheels
	CARGO=$(abspath make/cargo-for-wheel) WORKSPACE_BUILD="--profile $(PROFILE) $(CARGO_TARGETS)" $(MATURIN) build --quiet

test-python: write-wheel
	python3 -m unittest tests.install.wheel

bench-python: write-wheel
	target/wheel-tools/bin/pip install --quiet --force-reinstall target/wheels/*.whl
	target/wheel-tools/bin/python -m benchmarks.python_calls
