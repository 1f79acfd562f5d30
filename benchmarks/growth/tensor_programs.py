"""Tensor programs of any length, in the shapes that make a bufferiser slow."""

from collections.abc import Iterable


def chain(type: str, parameters: str, lines: Iterable[str], count: int) -> str:
    """A function whose lines lead from `%t0` to `%t<count>`."""
    body = "\n".join(lines)
    return f"func.func @chain(%t0: {type}, {parameters}) -> {type} {{\n{body}\nreturn %t{count} : {type}\n}}\n"


def slice_links(count: int) -> str:
    """Each link takes a row, adds to it, and puts it back."""
    whole, row = "tensor<64x64xf32>", "tensor<64xf32>"

    def link(number: int) -> str:
        at = f"[{number % 64}, 0] [1, 64] [1, 1]"
        return (
            f"%row{number} = tensor.extract_slice %t{number}{at} : {whole} to {row}\n"
            f"%sum{number} = linalg.add ins(%row{number}, %by : {row}, {row}) outs(%row{number} : {row}) -> {row}\n"
            f"%t{number + 1} = tensor.insert_slice %sum{number} into %t{number}{at} : {row} into {whole}"
        )

    return chain(whole, f"%by: {row}", map(link, range(count)), count)


def inserts(count: int) -> str:
    type = f"tensor<{count}xf32>"
    lines = (
        f"%at{number} = arith.constant {number} : index\n"
        f"%t{number + 1} = tensor.insert %x into %t{number}[%at{number}] : {type}"
        for number in range(count)
    )
    return chain(type, "%x: f32", lines, count)


def dynamic_adds(count: int) -> str:
    """Any dimension of either operand may turn out to be 1, and broadcast."""
    type = "tensor<?x?xf32>"
    lines = (f"%t{number + 1} = tosa.add %t{number}, %by : ({type}, {type}) -> {type}" for number in range(count))
    return chain(type, f"%by: {type}", lines, count)


def nested_calls(count: int) -> str:
    """Each function changes an element, and calls the next."""
    type = "tensor<64xf32>"

    def function(number: int) -> str:
        call = f"%r = call @f{number + 1}(%u, %x) : ({type}, f32) -> {type}\nreturn %r"
        return (
            f"func.func {'private ' * (number > 0)}@f{number}(%t: {type}, %x: f32) -> {type} {{\n"
            f"%at = arith.constant {number % 64} : index\n%u = tensor.insert %x into %t[%at] : {type}\n"
            f"{call if number < count else 'return %u'} : {type}\n}}\n"
        )

    return "".join(map(function, range(count + 1)))


def calls_in_a_row(count: int) -> str:
    """Each call takes the result of the one before."""
    type = "tensor<64xf32>"
    callee = (
        f"func.func private @step(%t: {type}, %by: {type}) -> {type} {{\n"
        f"%r = arith.addf %t, %by : {type}\nreturn %r : {type}\n}}\n"
    )
    lines = (f"%t{number + 1} = call @step(%t{number}, %by) : ({type}, {type}) -> {type}" for number in range(count))
    return callee + chain(type, f"%by: {type}", lines, count)


def splat(count: int) -> str:
    type = f"tensor<{count}xf32>"
    lines = [f"%ones = arith.constant dense<1.0> : {type}", f"%t1 = tensor.insert %x into %ones[%at] : {type}"]
    return chain(type, "%x: f32, %at: index", [*lines, f"%t2 = arith.addf %t0, %t1 : {type}"], 2)
