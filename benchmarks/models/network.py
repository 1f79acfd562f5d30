"""Builds an ONNX model, with published weights or with seeded ones."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

Array = NDArray[Any]
# The name of a value in the graph, or a constant.
Operand = str | float | Array | list[int]
OPSET = 20


@dataclass(frozen=True)
class Model:
    proto: onnx.ModelProto
    # In the order of the graph's inputs.
    inputs: dict[str, Array]


class Network:
    def __init__(self, published: dict[str, Array] | None = None) -> None:
        self.published = published
        self.random = np.random.default_rng(1)
        self.graph = onnx.GraphProto(name="main_graph")
        self.inputs: dict[str, Array] = {}

    def noise(self, *shape: int) -> Array:
        return self.random.standard_normal(shape, np.float32)

    def weight(self, name: str, *shape: int) -> Array:
        """The published tensor of that name. A seeded one is scaled so that sums stay near 1."""
        if self.published is not None:
            return self.published[name].reshape(shape)
        if name.endswith("running_var"):
            return 0.5 + np.abs(self.noise(*shape))
        return self.noise(*shape) / np.float32(math.sqrt(math.prod(shape[1:])))

    def input(self, example: Array, dynamic: tuple[int, ...] = ()) -> str:
        """An argument like `example`. Along the `dynamic` axes, its size is left to run time."""
        name = f"input{len(self.inputs)}"
        shape = ["length" if axis in dynamic else size for axis, size in enumerate(example.shape)]
        element = onnx.helper.np_dtype_to_tensor_dtype(example.dtype)
        self.graph.input.append(onnx.helper.make_tensor_value_info(name, element, shape))
        self.inputs[name] = example
        return name

    def named(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        name = f"constant{len(self.graph.initializer)}"
        array = np.asarray(operand, np.float32 if isinstance(operand, float) else None)
        self.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
        return name

    def several(self, count: int, kind: str, *operands: Operand, **attributes: Any) -> list[str]:
        results = [f"{kind}{len(self.graph.node)}_{place}" for place in range(count)]
        self.graph.node.append(onnx.helper.make_node(kind, [self.named(it) for it in operands], results, **attributes))
        return results

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        return self.several(1, kind, *operands, **attributes)[0]

    def finish(self, *results: str) -> Model:
        self.graph.output.extend(onnx.ValueInfoProto(name=name) for name in results)
        proto = onnx.helper.make_model(self.graph, opset_imports=[onnx.helper.make_opsetid("", OPSET)], ir_version=9)
        return Model(onnx.shape_inference.infer_shapes(proto, strict_mode=True), self.inputs)
