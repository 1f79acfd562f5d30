"""ONNX models, which torch-mlir lowers."""

import os
from collections.abc import Mapping
from typing import Any, Unpack

from .errors import CompileError
from .module import Module, compile
from .options import Options, StrPath

TO_LINALG = "builtin.module(torch-onnx-to-torch-backend-pipeline,torch-backend-to-linalg-on-tensors-backend-pipeline)"
# torch-mlir knows many operators only in their recent forms.
OLDEST_OPSET = 17


def from_onnx(path: StrPath, *, sizes: Mapping[str, int] | None = None, **options: Unpack[Options]) -> Module:
    """Compiles a model to a module with the function `main_graph`. `sizes` fixes named dimensions of its inputs."""
    try:
        import onnx
        import torch_mlir.ir  # noqa: F401
    except ImportError as error:
        raise ImportError(f"skewer.from_onnx needs two more packages: pip install onnx torch-mlir ({error})") from None
    try:
        model = onnx.load(os.fspath(path))
        fix_sizes(model, sizes or {})
        text = lower(model)
        del model
    except (OSError, MemoryError):
        raise
    except Exception as error:
        raise CompileError(f"{path}: error: cannot import the model: {error}") from error
    return compile(text, name=f"{os.fspath(path)}.mlir", **options)


def fix_sizes(model: Any, sizes: Mapping[str, int]) -> None:
    graph = model.graph
    values = [*graph.input, *graph.value_info, *graph.output]
    dimensions = [dimension for value in values for dimension in value.type.tensor_type.shape.dim]
    names = {dimension.dim_param for dimension in dimensions} - {""}
    if unknown := sizes.keys() - names:
        raise ValueError(
            f"it has no dimension '{min(unknown)}'; it has {', '.join(sorted(names)) or 'none with a name'}"
        )
    for dimension in dimensions:
        if dimension.dim_param in sizes:
            dimension.dim_value = sizes[dimension.dim_param]


def lower(model: Any) -> str:
    import onnx
    from torch_mlir.dialects import torch
    from torch_mlir.extras.onnx_importer import ModelInfo, NodeImporter
    from torch_mlir.ir import Context
    from torch_mlir.passmanager import PassManager

    from .index_checks import check_indices

    model.graph.name = "main_graph"
    onnx.checker.check_model(model)
    if any(opset.domain in ("", "ai.onnx") and opset.version < OLDEST_OPSET for opset in model.opset_import):
        model = onnx.version_converter.convert_version(model, OLDEST_OPSET)
    information = ModelInfo(onnx.shape_inference.infer_shapes(model, data_prop=True))
    with Context() as context:
        # Its threads would be missing in a forked child.
        context.enable_multithreading(False)
        torch.register_dialect(context)
        module = information.create_module(context=context).operation
        NodeImporter.define_function(information.main_graph, module).import_all()
        module.verify()
        PassManager.parse(TO_LINALG).run(module)
        check_indices(module)
        return str(module.get_asm())
