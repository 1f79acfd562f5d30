"""The backend of `torch.compile(model, backend="skewer")`.

PyTorch makes the graph functional, and torch-mlir lowers it. It is compiled once for each set of shapes that it meets.
"""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._dynamo.backends.common import aot_autograd
from torch.fx.experimental.proxy_tensor import make_fx

from .module import compile
from .options import Options, Settings

try:
    from torch_mlir.extras.fx_decomp_util import get_decomposition_table
    from torch_mlir.fx import stateless_fx_import
    from torch_mlir.passmanager import PassManager

    from .index_checks import check_indices
except ImportError as error:
    raise ImportError(f"Skewer's backend for torch.compile needs: pip install torch-mlir ({error})") from None

TO_LINALG = (
    "builtin.module(func.func(torch-match-quantized-custom-ops),torchdynamo-export-to-torch-backend-pipeline,"
    "torch-backend-to-linalg-on-tensors-backend-pipeline)"
)

Run = Callable[[list[Any]], list[Any]]


def backend(graph: Any, examples: Sequence[Any], *, options: Options | None = None) -> Any:
    """Compiles the forward pass with Skewer's `options`. A backward pass runs in PyTorch."""
    Settings(options or {})
    return aot_autograd(
        fw_compiler=lambda forward, _: ForEachShape(forward, options or {}),
        bw_compiler=lambda backward, _: boxed(lambda arguments: backward(*arguments)),
    )(graph, examples)


def boxed(run: Run) -> Run:
    """Tells PyTorch that `run` takes its arguments as one list."""
    vars(run)["_boxed_call"] = True
    return run


def is_tensor(value: object) -> bool:
    return isinstance(value, torch.Tensor)


class ForEachShape:
    _boxed_call = True

    def __init__(self, graph: Any, options: Options) -> None:
        self.graph, self.options = graph, options
        self.compiled: dict[tuple[Any, ...], Run] = {}

    def __call__(self, arguments: list[Any]) -> list[Any]:
        key = tuple((it.shape, it.stride()) if is_tensor(it) else it for it in arguments)
        if key not in self.compiled:
            try:
                self.compiled[key] = specialized(self.graph, arguments, self.options)
            except Exception as error:
                warnings.warn(f"Skewer cannot compile a graph, which runs in PyTorch: {error}", stacklevel=2)
                self.compiled[key] = lambda arguments: list(self.graph(*arguments))
        return self.compiled[key](arguments)


def specialized(graph: Any, examples: list[Any], options: Options) -> Run:
    """Compiles `graph` for the shapes of `examples`, and for the values of those that are numbers."""
    tensors = [it.detach().resolve_conj().resolve_neg() for it in examples if is_tensor(it)]
    if any(tensor.device.type != "cpu" for tensor in tensors):
        raise ValueError("a tensor is not on the CPU")
    # Each result that is a number, or else a tensor with no data that shows its layout.
    models: list[Any] = []

    def on_tensors(*given: Any) -> list[Any]:
        inputs = iter(given)
        results = graph(*(next(inputs) if is_tensor(it) else it for it in examples))
        models.extend(results)
        return [it for it in results if is_tensor(it)]

    with torch.no_grad():
        traced = make_fx(on_tensors, get_decomposition_table(), tracing_mode="fake", _allow_non_fake_inputs=True)(
            *tensors
        )
    if any(torch.Tag.nondeterministic_seeded in getattr(node.target, "tags", ()) for node in traced.graph.nodes):
        raise ValueError("it draws from PyTorch's random numbers")
    module = stateless_fx_import(traced)
    # Its threads would be missing in a forked child.
    module.context.enable_multithreading(False)
    PassManager.parse(TO_LINALG, module.context).run(module.operation)
    with module.context:
        check_indices(module.operation)
    function = compile(module, **options).main
    count = sum(map(is_tensor, models))

    def run(arguments: list[Any]) -> list[Any]:
        returned = function(*(it.detach().resolve_conj().resolve_neg() for it in arguments if is_tensor(it)))
        arrays = iter([returned] if count == 1 else returned or ())
        return [tensor_like(model, next(arrays)) if is_tensor(model) else model for model in models]

    return run


def tensor_like(model: Any, array: Any) -> Any:
    """`array` with the type and the strides that PyTorch would have given it, on which later views depend."""
    tensor = torch.from_numpy(array.view("int16") if model.dtype == torch.bfloat16 else array).view(model.dtype)
    if model.is_contiguous():
        return tensor
    return torch.empty_like(tensor).as_strided(model.shape, strides_of(model)).copy_(tensor)


def strides_of(model: Any) -> list[int]:
    """Strides with no gaps or overlaps, in the order of the model's."""
    strides, step = [0] * model.dim(), 1
    for axis in sorted(range(model.dim()), key=lambda axis: (model.stride(axis), -axis)):
        strides[axis], step = step, step * model.size(axis)
    return strides
