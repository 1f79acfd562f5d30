# Each lambda is used up before its loop goes on.
# ruff: noqa: B023
"""legalize.py GROUP SEED: prints an ssa program that tries a group of operations on many types, with CHECK lines.

Each case reads its operands from a table, in a loop, and prints a hash of the bytes that it stores.
"""

import random
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import meaning
from meaning import FORMATS, QUAD, Format, signed

ROUNDS = 24
WIDTHS = [1, 7, 8, 16, 24, 32, 48, 64, 65, 128, 200]
HASH_FACTOR = 1099511628211
Element = int | Format
Lanes = list[int]


def width_of(element: Element) -> int:
    return element if isinstance(element, int) else element.width


@dataclass(frozen=True)
class Type:
    element: Element
    lanes: int | None = None

    def __str__(self) -> str:
        name = f"i{self.element}" if isinstance(self.element, int) else self.element.name
        return f"vector<{self.lanes}x{name}>" if self.lanes else name

    def encode(self, lanes: Lanes) -> bytes:
        width = width_of(self.element)
        whole = sum(lane % (1 << width) << index * width for index, lane in enumerate(lanes))
        return whole.to_bytes((width * len(lanes) + 7) // 8, "little")

    def any(self) -> Lanes:
        return [draw(self.element) for _ in range(self.lanes or 1)]


def draw(element: Element) -> int:
    """Favours the edges: small and extreme numbers, runs of ones and zeros, and special floats."""
    width = width_of(element)
    edge = (1 << random.randrange(width)) * random.choice([1, -1]) + random.randint(-1, 1)
    bits = random.choice([edge, random.randint(-2, 2), random.getrandbits(width) >> random.choice([0, width // 2])])
    if isinstance(element, Format):
        near_one = element.bits(Fraction(random.randint(-40, 40), 4)) + random.choice([0, 0, 1])
        special = random.choice([0, 1, element.infinity - 1, element.infinity]) | random.choice([0, element.sign])
        bits = random.choice([bits, random.getrandbits(width), near_one, near_one, special]) % (1 << width)
        return element.nan if meaning.is_nan(element.value(bits)) else bits
    return bits % (1 << width)


def lane_counts(*elements: Element) -> list[int | None]:
    wide = any(width_of(element) > 64 for element in elements)
    return [None, random.choice([1, 2, 3] if wide else [2, 3, 4, 5, 8, 17])]


def case(body: str, inputs: Sequence[Type], output: Type, trial: Callable[[], tuple[list[Lanes], Lanes]]) -> None:
    """`body` computes %r from %a, %b and %c; `trial` gives operands and their result."""
    table, digest = b"", 0
    is_float = isinstance(output.element, Format)
    for _ in range(ROUNDS):
        operands, result = trial()
        table += b"".join(ty.encode(lanes) for ty, lanes in zip(inputs, operands, strict=True))
        if isinstance(output.element, Format):
            result = [0x55 if meaning.is_nan(output.element.value(lane)) else lane for lane in result]
        # The byte after the result must still be zero.
        for byte in output.encode(result) + b"\0":
            digest = (digest * HASH_FACTOR + byte + 1) % (1 << 64)
    number, lines, offset = len(CALLS), [], 0
    for name, ty in zip("abc", inputs, strict=False):
        lines += [f"%o{name} = ssa.constant {offset} : i64", f"%p{name} = ssa.ptr_add %in, %o{name}"]
        lines += [f"%{name} = ssa.load %p{name} : {ty}"]
        offset += len(ty.encode(ty.any()))
    # The result crosses a branch, to try the types of block arguments too.
    lines += [body, f"ssa.br ^next(%r : {output})", f"^next(%s: {output}):"]
    if is_float:
        mark = "dense<0x55>" if output.lanes else "0x55"
        lines += [f"%nan = ssa.fcmp uno %s, %s : {output}", f"%mark = ssa.constant {mark} : {output}"]
        lines += [f"%t = ssa.select %nan, %mark, %s : {Type(1, output.lanes)}, {output}"]
    lines += [f"ssa.store {'%t' if is_float else '%s'}, %out : {output}", "ssa.return"]
    data = "".join(f"\\{byte:02X}" for byte in table)
    print(f'ssa.global external @table{number} {{alignment = 1, data = "{data}", size = {len(table)}}}')
    print(f"ssa.func external @case{number}(%in: !ssa.ptr, %out: !ssa.ptr) {{", *lines, "}", sep="\n")
    print(f"// CHECK{'-NEXT' if CALLS else ''}: {{{{^}}}}{digest}{{{{$}}}}")
    CALLS.append((offset, len(output.encode(output.any())) + 1))


def lanewise(body: str, inputs: Sequence[Type], output: Type, apply: Callable[..., int | None]) -> None:
    """`apply` gives None for operands that have no result."""

    def lane() -> tuple[list[int], int]:
        while True:
            operands = [draw(ty.element) for ty in inputs]
            if len(operands) > 1 and inputs[0] == inputs[1] and random.random() < 0.1:
                operands[1] = operands[0]
            if (result := apply(*operands)) is not None:
                return operands, int(result)

    def trial() -> tuple[list[Lanes], Lanes]:
        lanes = [lane() for _ in range(output.lanes or 1)]
        return [list(column) for column in zip(*(own for own, _ in lanes), strict=True)], [out for _, out in lanes]

    case(body, inputs, output, trial)


def constant(value: int, ty: Type) -> str:
    number = signed(value, width_of(ty.element)) if ty.element != 1 else value
    return f"ssa.constant {f'dense<{number}>' if ty.lanes else number} : {ty}"


def int_binary(name: str, ty: Type, width: int) -> None:
    def apply(a: int, b: int) -> int | None:
        traps = name[1:] in ("div", "rem") and b == 0
        overflows = name == "sdiv" and signed(b, width) == -1 and a == 1 << (width - 1)
        return None if traps or overflows or (is_shift and b >= width) else meaning.INT_BINARY[name](a, b, width)

    is_shift = name in ("shl", "lshr", "ashr")
    lanewise(f"%r = ssa.{name} %a, %b : {ty}", [ty, ty], ty, apply)
    if is_shift or name[1:] in ("div", "rem", "ul"):
        for _ in range(1 if ty.lanes or width > 64 else 4):
            known = random.randrange(width) if is_shift else draw(width) or 1
            body = f"%k = {constant(known, ty)}\n%r = ssa.{name} %a, %k : {ty}"
            lanewise(body, [ty], ty, lambda a, known=known: apply(a, known))


def integers() -> None:
    for w in WIDTHS:
        for name in meaning.INT_BINARY:
            for lanes in lane_counts(w):
                int_binary(name, Type(w, lanes), w)
        for name, unary in meaning.INT_UNARY.items():
            for ty in (Type(w, lanes) for lanes in lane_counts(w) if name != "byteswap" or w % 16 == 0):
                lanewise(f"%r = ssa.{name} %a : {ty}", [ty], ty, lambda a: unary(a, w))
        for name, compare in meaning.INT_COMPARE.items():
            for ty in (Type(w, lanes) for lanes in lane_counts(w)):
                body = f"%r = ssa.icmp {name} %a, %b : {ty}"
                lanewise(body, [ty, ty], Type(1, ty.lanes), lambda a, b: compare(a, b, w))


def fused(f: Format, ty: Type) -> None:
    """With each sign, and with operands that are loads, that are computed, or that are used again."""
    negated = [random.random() < 0.4 for _ in "abc"]
    lines = [f"%n{name} = ssa.fneg %{name} : {ty}" for name, on in zip("abc", negated, strict=True) if on]
    names = [f"%n{name}" if on else f"%{name}" for name, on in zip("abc", negated, strict=True)]
    squared = [random.random() < 0.4 for _ in "abc"]
    for index in (index for index in range(3) if squared[index]):
        lines.append(f"%q{index} = ssa.fmul {names[index]}, {names[index]} : {ty}")
        names[index] = f"%q{index}"

    def apply(*operands: int) -> int:
        values = [bits ^ f.sign * on for bits, on in zip(operands, negated, strict=True)]
        square = meaning.FLOAT_BINARY["fmul"]
        return f.fma(*(square(f, bits, bits) if on else bits for bits, on in zip(values, squared, strict=True)))

    lanewise("\n".join([*lines, f"%r = ssa.fma {', '.join(names)} : {ty}"]), [ty] * 3, ty, apply)


def float_ops(f: Format) -> None:
    for name, binary in meaning.FLOAT_BINARY.items():
        for ty in (Type(f, lanes) for lanes in lane_counts(f)):
            lanewise(f"%r = ssa.{name} %a, %b : {ty}", [ty, ty], ty, lambda a, b: binary(f, a, b))
    for name, unary in meaning.FLOAT_UNARY.items():
        for ty in (Type(f, lanes) for lanes in lane_counts(f)):
            lanewise(f"%r = ssa.{name} %a : {ty}", [ty], ty, lambda a: unary(f, a))
    for name in meaning.FLOAT_PREDICATES:
        for ty in (Type(f, lanes) for lanes in lane_counts(f)):

            def compare(a, b):
                return meaning.float_compare(name, f.value(a), f.value(b))

            lanewise(f"%r = ssa.fcmp {name} %a, %b : {ty}", [ty, ty], Type(1, ty.lanes), compare)
    for _ in range(12 if f.name in ("f32", "f64") else 1):
        for lanes in lane_counts(f):
            fused(f, Type(f, lanes))


def floats() -> None:
    for f in [*FORMATS, QUAD]:
        float_ops(f)


def conversions(source: Element, target: Element) -> dict[str, Callable[[int], int | None]]:
    if isinstance(source, int) and isinstance(target, int):
        widen = {"zext": lambda a: a, "sext": lambda a: signed(a, source)}
        return widen if source < target else {"trunc": lambda a: a} if source > target else {}
    if isinstance(source, int):
        return {
            "uitofp": lambda a: target.bits(Fraction(a)),
            "sitofp": lambda a: target.bits(Fraction(signed(a, source))),
        }
    if isinstance(target, int):

        def fitting(a: int, low: int) -> int | None:
            value = source.value(a)
            return int(value) if low - 1 < value < low + (1 << target) else None

        return {"fptoui": lambda a: fitting(a, 0), "fptosi": lambda a: fitting(a, -(1 << (target - 1)))}
    name = "fpext" if source.width < target.width else "fptrunc"
    return {} if source.width == target.width else {name: lambda a: target.bits(source.value(a), source.is_negative(a))}


def casts() -> None:
    elements: list[Element] = [1, 8, 16, 24, 32, 64, 128, 200, *FORMATS, QUAD]
    for source, target in ((one, other) for one in elements for other in elements if {one, other} != {200, QUAD}):
        for name, apply in conversions(source, target).items():
            for lanes in lane_counts(source, target):
                before, after = Type(source, lanes), Type(target, lanes)
                lanewise(f"%r = ssa.{name} %a : {before} to {after}", [before], after, apply)


def shapewise(body: str, inputs: Sequence[Type], output: Type, apply: Callable[..., Lanes]) -> None:
    def trial() -> tuple[list[Lanes], Lanes]:
        operands = [ty.any() for ty in inputs]
        return operands, apply(*operands)

    case(body, inputs, output, trial)


def lane_moves(element: Element, count: int) -> None:
    ty, scalar, index = Type(element, count), Type(element), Type(64)
    shapewise(f"%r = ssa.splat %a : {ty}", [scalar], ty, lambda a: a * count)
    picks = [random.randrange(2 * count) for _ in range(random.choice([1, 2, 3, 4, 9, 20]))]
    picked = Type(element, len(picks))
    body = f"%r = ssa.shuffle %a, %b {picks} : {ty} to {picked}"
    shapewise(body, [ty, ty], picked, lambda a, b: [(a + b)[pick] for pick in picks])
    for known in (None, random.randrange(count)):
        lane = f"%n = {constant(count, index)}\n%i = ssa.urem %b, %n : i64\n"
        lane = lane if known is None else f"%i = {constant(known, index)}\n"

        def at(b):
            return b[0] % count if known is None else known

        shapewise(f"{lane}%r = ssa.extract %a[%i] : {ty}", [ty, index], scalar, lambda a, b: [a[at(b)]])

        def replace(a, b, c):
            return a[: at(b)] + c + a[at(b) + 1 :]

        shapewise(f"{lane}%r = ssa.insert %c, %a[%i] : {ty}", [ty, index, scalar], ty, replace)

    keys, mask = Type(random.choice([1, 8, 16, 32, 64]), count), Type(1, count)
    body = f"%z = {constant(0, keys)}\n%m = ssa.icmp slt %c, %z : {keys}\n%r = ssa.select %m, %a, %b : {mask}, {ty}"

    def choose(a, b, c):
        return [x if signed(z, keys.element) < 0 else y for x, y, z in zip(a, b, c, strict=True)]

    shapewise(body, [ty, ty, keys], ty, choose)

    total = width_of(element) * count
    width = random.choice([width for width in [1, 3, 8, 16, 32, 64, 65, total] if total % width == 0])
    other = Type(width, total // width if width < total else None)

    def regroup(a):
        return [int.from_bytes(ty.encode(a), "little") >> at for at in range(0, total, width)]

    shapewise(f"%r = ssa.bitcast %a : {ty} to {other}", [ty], other, regroup)


def vectors() -> None:
    for element in [1, 3, 8, 16, 24, 32, 64, 65, *FORMATS]:
        for count in [1, 2, 3, 4, 7, 8, 19]:
            lane_moves(element, count)


DRIVER = f"""
ssa.func external @printU64(i64)
ssa.func external @printNewline()
ssa.func external @calloc(i64, i64) -> !ssa.ptr
ssa.func external @try(%case: !ssa.ptr, %table: !ssa.ptr, %stride: i64, %size: i64) {{
  %zero = ssa.constant 0 : i64
  %one = ssa.constant 1 : i64
  %rounds = ssa.constant {ROUNDS} : i64
  %factor = ssa.constant {HASH_FACTOR} : i64
  %out = ssa.call @calloc(%size, %one) : (i64, i64) -> !ssa.ptr
  ssa.br ^round(%zero, %zero, %table : i64, i64, !ssa.ptr)
^round(%round: i64, %start: i64, %in: !ssa.ptr):
  ssa.call_indirect %case(%in, %out) : (!ssa.ptr, !ssa.ptr) -> ()
  ssa.br ^byte(%zero, %start : i64, i64)
^byte(%index: i64, %hash: i64):
  %address = ssa.ptr_add %out, %index
  %byte = ssa.load %address : i8
  %wide = ssa.zext %byte : i8 to i64
  %scaled = ssa.mul %hash, %factor : i64
  %sum = ssa.add %scaled, %wide : i64
  %mixed = ssa.add %sum, %one : i64
  %next = ssa.add %index, %one : i64
  %more = ssa.icmp ult %next, %size : i64
  ssa.cond_br %more, ^byte(%next, %mixed : i64, i64), ^hashed
^hashed:
  %later = ssa.add %round, %one : i64
  %rest = ssa.ptr_add %in, %stride
  %again = ssa.icmp ult %later, %rounds : i64
  ssa.cond_br %again, ^round(%later, %mixed, %rest : i64, i64, !ssa.ptr), ^done
^done:
  ssa.call @printU64(%mixed) : (i64) -> ()
  ssa.call @printNewline() : () -> ()
  ssa.return
}}
"""
CALLS: list[tuple[int, int]] = []


def main() -> None:
    random.seed(int(sys.argv[2]))
    {"integers": integers, "floats": floats, "casts": casts, "vectors": vectors}[sys.argv[1]]()
    print(DRIVER, "ssa.func external @main() {")
    for n, (stride, size) in enumerate(CALLS):
        print(f"%case{n} = ssa.address_of @case{n}\n%table{n} = ssa.address_of @table{n}")
        print(f"%stride{n} = ssa.constant {stride} : i64\n%size{n} = ssa.constant {size} : i64")
        print(f"ssa.call @try(%case{n}, %table{n}, %stride{n}, %size{n}) : (!ssa.ptr, !ssa.ptr, i64, i64) -> ()")
    print("ssa.return\n}")


if __name__ == "__main__":
    main()
