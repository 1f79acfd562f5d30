"""Takes a model from ONNX to MLIR, with torch-mlir."""

import onnx
from torch_mlir.dialects import torch
from torch_mlir.extras.onnx_importer import ModelInfo, NodeImporter
from torch_mlir.ir import Context, MLIRError
from torch_mlir.passmanager import PassManager

from .network import Model

PIPELINES = {
    "linalg": "torch-backend-to-linalg-on-tensors-backend-pipeline",
    "tosa": "torch-backend-to-tosa-backend-pipeline",
}


def lower(model: Model, dialect: str) -> str | None:
    """The model's text, or None if torch-mlir cannot write it in that dialect."""
    with Context() as context:
        torch.register_dialect(context)
        information = ModelInfo(onnx.shape_inference.infer_shapes(model.proto, data_prop=True))
        module = information.create_module(context=context).operation
        NodeImporter.define_function(information.main_graph, module).import_all()
        try:
            PassManager.parse(f"builtin.module(torch-onnx-to-torch-backend-pipeline,{PIPELINES[dialect]})").run(module)
        except MLIRError:
            return None
        return str(module.get_asm())
