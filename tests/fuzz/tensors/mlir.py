"""Writes a program as MLIR, and asks the oracle for its results."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from textwrap import indent

from .case import Call, Case, Datum
from .elements import I1, INDEX
from .program import Block, Function, Machine, Op, Program, Type, Value, names, parameters, scalar, typed, types

VALUE_NAME = re.compile(r"%v\d+\b")


@dataclass
class Writer:
    program: Program
    # What stands at the top of the module, each text once and in order.
    declarations: dict[str, None] = field(default_factory=dict)

    def block(self, block: Block) -> str:
        return "\n".join(text for op in self.program.ops(block) if (text := self.op(op)))

    def op(self, op: Op) -> str:
        if op.declarations:
            self.declarations[op.declarations] = None
        if op.callee:
            operands = [*op.call_arguments, *self.function(op.callee)]
            signature = f"({types(operands)}) -> ({types(op.results)})"
            return f"{names(op.results)} = func.call @{op.callee.name}({names(operands)}) : {signature}"
        return re.sub(r"\$(\d)", lambda hole: indent(self.block(op.blocks[int(hole[1])]), "  "), op.text)

    def function(self, function: Function) -> list[Value]:
        """Declares it, and gives the outer values that it uses."""
        body = function.body
        text = f"{self.block(body)}\nreturn {typed(body.results)}"
        captured = self.outer_values(body, text)
        signature = f"({parameters([*body.arguments, *captured])}) -> ({types(body.results)})"
        heading = f"func.func {function.visibility}@{function.name}{signature}{function.attributes}"
        self.declarations[f"{heading} {{\n{indent(text, '  ')}\n}}"] = None
        return captured

    def defined(self, block: Block) -> Iterator[Value]:
        yield from block.arguments
        for op in self.program.ops(block):
            yield from op.results
            for inner in op.blocks:
                yield from self.defined(inner)

    def outer_values(self, block: Block, text: str) -> list[Value]:
        defined = set(self.defined(block))
        used = (self.program.values[name] for name in dict.fromkeys(VALUE_NAME.findall(text)))
        return [value for value in used if value not in defined]


def is_number(value: Value) -> bool:
    """Whether an argument is passed as it is, in a register. Other scalars and vectors are passed in tensors."""
    return value.type in (scalar(INDEX), scalar(I1))


def boxed(value: Value) -> Type:
    return replace(value.type, kind="tensor")


def transfer(value: Value) -> tuple[str, str]:
    """The subscripts and attributes that move a whole vector."""
    return f"[{names(['%origin'] * value.rank)}]", f"{{in_bounds = [{names(['true'] * value.rank)}]}}"


def unbox(value: Value) -> str:
    if value.type.kind == "scalar":
        return f"{value} = tensor.extract {value}_in[] : {boxed(value)}"
    origin, in_bounds = transfer(value)
    return (
        f"{value}_pad = ub.poison : {value.element}\n"
        f"{value} = vector.transfer_read {value}_in{origin}, {value}_pad {in_bounds} : {boxed(value)}, {value.type}"
    )


def box(value: Value) -> str:
    if value.type.kind == "scalar":
        return f"{value}_out = tensor.from_elements {value} : {boxed(value)}"
    origin, in_bounds = transfer(value)
    return (
        f"{value}_box = tensor.empty() : {boxed(value)}\n"
        f"{value}_out = vector.transfer_write {value}, {value}_box{origin} {in_bounds} : {value.type}, {boxed(value)}"
    )


def to_case(program: Program) -> Case:
    writer, results, name = Writer(program), program.body.results, f"program{program.seed}"
    lines = [writer.block(program.body)]
    lines += [box(value) for value in dict.fromkeys(results) if value.type.kind != "tensor"]
    returned = [value.name if value.type.kind == "tensor" else f"{value}_out" for value in results]
    result_types = names([boxed(value) for value in results])
    lines.append(f"return {names(returned)} : {result_types}")

    declared, arguments = [], []
    for value in writer.outer_values(program.body, "\n".join(lines)):
        is_writable = value in program.writable
        arguments.append(Datum(value.element, value.sample, is_number(value), is_writable))
        if value.type.kind == "tensor" or is_number(value):
            declared.append(f"{value}: {value.type}{' {bufferization.writable = true}' * is_writable}")
        else:
            declared.append(f"{value}_in: {boxed(value)}")
            lines.insert(0, unbox(value))
    body = "\n".join(lines)
    if "%origin" in body:
        body = f"%origin = arith.constant 0 : index\n{body}"
    heading = f"func.func @{name}({names(declared)}) -> ({result_types}) attributes {{llvm.emit_c_interface}}"
    source = "\n".join([*writer.declarations, f"{heading} {{\n{indent(body, '  ')}\n}}\n"])

    machine, calls = Machine(program.removed), []
    for _ in range(program.calls):
        answers = zip(results, machine.run(program.body), strict=True)
        calls.append(Call(name, arguments, [Datum(it.element, array, tolerance=it.tolerance) for it, array in answers]))
    return Case(source, calls)
