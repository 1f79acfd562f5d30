"""Prints a module that applies each op to awkward constants, and prints the bits of each result."""

import itertools

INTEGER_OPS = "addi subi muli andi ori xori minsi maxsi minui maxui divsi divui remsi remui floordivsi ceildivsi"
FLOAT_OPS = "arith.addf arith.subf arith.mulf arith.divf arith.minimumf arith.maximumf arith.minnumf arith.maxnumf"
LIBRARY = "sin cos tan asin acos atan sinh cosh tanh asinh atanh exp exp2 expm1 log log2 log10 log1p cbrt erf erfc"
lines: list[str] = []


def let(text: str) -> str:
    lines.append(f"%v{len(lines)} = {text}")
    return f"%v{len(lines) - 1}"


def show(text: str, ty: str) -> None:
    value = let(text)
    if ty.startswith("f"):
        value, ty = let(f"arith.bitcast {value} : {ty} to i{ty[1:]}"), f"i{ty[1:]}"
    lines.append(f"vector.print {value} : {ty}")


for width in [8, 64]:
    ty, least = f"i{width}", -(2 ** (width - 1))
    numbers = {number: let(f"arith.constant {number} : {ty}") for number in [least, -7, -1, 0, 3, -least - 1]}
    for (left, lhs), (right, rhs) in itertools.product(numbers.items(), repeat=2):
        divides = right != 0 and (left, right) != (least, -1)
        for op in INTEGER_OPS.split()[: None if divides else 10] + ["shli", "shrsi", "shrui"] * (0 <= right < width):
            show(f"arith.{op} {lhs}, {rhs} : {ty}", ty)
        for predicate in ["eq", "slt", "sge", "ule", "ugt"]:
            show(f"arith.cmpi {predicate}, {lhs}, {rhs} : {ty}", "i1")
    for value in numbers.values():
        for op in ["absi", "ctlz", "cttz", "ctpop"]:
            show(f"math.{op} {value} : {ty}", ty)
        for op, to in itertools.product(["sitofp", "uitofp"], ["f32", "f64"]):
            show(f"arith.{op} {value} : {ty} to {to}", to)

for ty in ["f32", "f64"]:
    reals = [let(f"arith.constant {real} : {ty}") for real in ["0.1", "0.7", "-2.5", "1.0e10"]]
    for lhs, rhs in itertools.product(reals, repeat=2):
        for op in [*FLOAT_OPS.split(), "arith.remf", "math.copysign", "math.atan2"]:
            show(f"{op} {lhs}, {rhs} : {ty}", ty)
        for predicate in ["oeq", "olt", "uge", "one"]:
            show(f"arith.cmpf {predicate}, {lhs}, {rhs} : {ty}", "i1")
        show(f"math.fma {lhs}, {rhs}, {reals[0]} : {ty}", ty)
        show(f"math.powf {reals[1]}, {rhs} : {ty}", ty)
    for value in reals:
        for op in ["absf", "floor", "ceil", "trunc", "round", "roundeven"]:
            show(f"math.{op} {value} : {ty}", ty)
        show(f"arith.fptosi {value} : {ty} to i64", "i64")
    for value, op in itertools.product(reals[:2], [*LIBRARY.split(), "sqrt", "rsqrt"]):
        show(f"math.{op} {value} : {ty}", ty)

# Where a folder is likely to take a short cut. A NaN's bits are not promised, so it prints as -infinity does.
for ty, infinity in [("f32", "0x7F800000"), ("f64", "0x7FF0000000000000")]:
    reals = [let(f"arith.constant {real} : {ty}") for real in ["0.0", "-0.0", "1.0", "-1.0", infinity]]
    binary = [*FLOAT_OPS.split(), "arith.remf", "math.copysign", "math.atan2", "math.powf"]
    texts = [f"{op} {lhs}, {rhs} : {ty}" for op, lhs, rhs in itertools.product(binary, reals, reals)]
    texts += [f"math.{op} {value} : {ty}" for op, value in itertools.product([*LIBRARY.split(), "sqrt"], reals)]
    least = let(f"arith.negf {reals[-1]} : {ty}")
    for text in texts:
        show(f"arith.maxnumf {let(text)}, {least} : {ty}", ty)

print("\n".join(["func.func @main() {", *lines, "return", "}"]))
