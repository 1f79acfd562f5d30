"""Makes an index that a model takes from its data trap if it is out of range, as it does in the model's own framework.

torch-mlir checks the indices of only some operators, and in MLIR the others are undefined.
"""

from typing import Any

from torch_mlir import ir

UNSIGNED_LESS = 6


def check_indices(module: Any) -> None:
    """Puts an assertion before each `tensor.extract` in `module`, for each index that comes from integer data."""
    reads = []

    def note(op: Any) -> Any:
        if op.name == "tensor.extract":
            reads.append(op)
        return ir.WalkResult.ADVANCE

    module.walk(note)
    for read in reads:
        tensor, *indices = read.operands
        with ir.InsertionPoint(read), read.location:
            for axis, index in enumerate(indices):
                if comes_from_data(index):
                    assert_within(tensor, axis, index)


def comes_from_data(index: Any) -> bool:
    """A position that is computed from floats does not count: sampling may read beside a tensor, and drop the value."""
    pending, seen = [index], {index}
    while pending:
        value = pending.pop()
        source = value.owner
        if isinstance(source, ir.Block) or source.name == "tensor.extract":
            if isinstance(value.type, ir.IntegerType):
                return True
        elif source.name.startswith("arith."):
            operands = set(source.operands) - seen
            seen |= operands
            pending += operands
    return False


def assert_within(tensor: Any, axis: int, index: Any) -> None:
    def build(name: str, result: Any, *operands: Any, **attributes: Any) -> Any:
        return ir.Operation.create(name, [result], list(operands), attributes).result

    position = build("arith.constant", index.type, value=ir.IntegerAttr.get(index.type, axis))
    size = build("tensor.dim", index.type, tensor, position)
    predicate = ir.IntegerAttr.get(ir.IntegerType.get_signless(64), UNSIGNED_LESS)
    fits = build("arith.cmpi", ir.IntegerType.get_signless(1), index, size, predicate=predicate)
    ir.Operation.create("cf.assert", operands=[fits], attributes={"msg": ir.StringAttr.get("an index is out of range")})
