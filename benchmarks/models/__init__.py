"""Whole models, from ONNX through torch-mlir, beside ONNX Runtime. See benchmarks/README.md."""
