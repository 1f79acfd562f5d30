# Whole models from ONNX: small ones as tests, and published ones beside ONNX Runtime; see benchmarks/README.md.
MODELS_VENV := target/models-venv

TESTS += test-models
.PHONY: setup-models test-models bench-models

setup-models: write-wheel
	test -x $(MODELS_VENV)/bin/pip || python3 -m venv $(MODELS_VENV)
	$(MODELS_VENV)/bin/pip install --quiet -r benchmarks/models/requirements.txt
	$(MODELS_VENV)/bin/pip install --quiet --force-reinstall --no-deps target/wheels/*.whl

test-models: setup-models
	$(MODELS_VENV)/bin/python -m unittest benchmarks.models.test_models python/tests/test_frameworks.py

bench-models: setup-models
	$(MODELS_VENV)/bin/python -m benchmarks.models $(MODELS_FLAGS)
