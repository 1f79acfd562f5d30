"""Writes a program of sums of integer products, as front ends spell them, with a checksum to expect of each."""

import itertools
import math
import random
from dataclasses import dataclass

rng = random.Random(1)


def wrap(value, bits, signed=True):
    value &= (1 << bits) - 1
    return value - (1 << bits) if signed and value >> (bits - 1) else value


@dataclass
class Tensor:
    """An SSA value, and its elements by subscripts, read as signed."""

    name: str
    shape: tuple
    bits: int
    elements: dict
    is_dynamic: bool = False

    @property
    def type(self):
        return "tensor<" + "".join("?x" if self.is_dynamic else f"{size}x" for size in self.shape) + f"i{self.bits}>"


def points(shape):
    return itertools.product(*map(range, shape))


class Case:
    def __init__(self, is_dynamic):
        self.lines, self.is_dynamic = [], is_dynamic

    def add(self, text):
        self.lines.append(f"  %v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def given(self, shape, bits, fill=None):
        """Half of the elements are the extremes, where a saturating instruction would go wrong."""
        extremes = [-1, -1 << bits - 1, (1 << bits - 1) - 1]
        pick = lambda: rng.choice(extremes) if rng.random() < 0.5 else wrap(rng.getrandbits(bits), bits)  # noqa: E731
        tensor = Tensor("", shape, bits, {at: pick() if fill is None else fill for at in points(shape)})
        data = b"".join(value.to_bytes(bits // 8, "little", signed=True) for value in tensor.elements.values())
        tensor.name = self.add(f'arith.constant dense<"0x{data.hex()}"> : {tensor.type}')
        if self.is_dynamic and shape:
            fixed, tensor.is_dynamic = tensor.type, True
            tensor.name = self.add(f"tensor.cast {tensor.name} : {fixed} to {tensor.type}")
        return tensor

    def generic(self, loops, operands, output, body, meaning):
        """Each operand is a tensor with its subscripts as text. `meaning` does in Python what `body` does."""
        names, tensors = ", ".join(loops), [tensor for tensor, _ in [*operands, output]]
        maps = ", ".join(f"affine_map<({names}) -> ({', '.join(at)})>" for _, at in [*operands, output])
        kinds = ", ".join('"parallel"' if loop in output[1] else '"reduction"' for loop in loops)
        ins = ", ".join(t.name for t in tensors[:-1]) + " : " + ", ".join(t.type for t in tensors[:-1])
        arguments = ", ".join(f"%x{place}: i{tensor.bits}" for place, tensor in enumerate(tensors))
        old = tensors[-1]
        name = self.add(
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} ins({ins}) "
            f"outs({old.name} : {old.type}) {{\n  ^bb0({arguments}):\n    {body}\n"
            f"    linalg.yield %out : i{old.bits}\n  }} -> {old.type}"
        )
        new = Tensor(name, old.shape, old.bits, dict(old.elements), old.is_dynamic)
        places = [eval(f"lambda {names}: ({''.join(f'{it},' for it in at)})") for _, at in [*operands, output]]
        for point in points(loops.values()):
            pairs = zip([*tensors[:-1], new], places, strict=True)
            elements = (tensor.elements[place(*point)] for tensor, place in pairs)
            new.elements[places[-1](*point)] = wrap(meaning(*elements), new.bits)
        return new

    def mapped(self, tensor, bits, body, meaning, others=()):
        loops = {f"d{place}": size for place, size in enumerate(tensor.shape)}
        blank = self.given(tensor.shape, bits, fill=0)
        return self.generic(loops, [(tensor, list(loops)), *others], (blank, list(loops)), body, meaning)

    def factor(self, shape, channel):
        """A narrow tensor, widened and less a zero point, in one op for each step."""
        bits, is_signed = rng.choice([8] * 7 + [16]), rng.random() < 0.5
        wide, extend = rng.choice([2 * bits, 32, 32, 64]), "extsi" if is_signed else "extui"
        body = f"%out = arith.{extend} %x0 : i{bits} to i{wide}"
        tensor = self.mapped(self.given(shape, bits), wide, body, lambda x, _: wrap(x, bits, is_signed))
        for _ in range(rng.choice([0, 1, 1, 2])):
            # One along any dimension may change within a sum, and one of the full width may wrap around.
            along = rng.choice([[], [channel]]) if rng.random() < 0.9 else [rng.randrange(len(shape))]
            own = wide if rng.random() < 0.1 else bits
            point = self.given(tuple(shape[it] for it in along), own)
            widen = f"arith.{extend} %x1 : i{own} to i{wide}" if own < wide else f"arith.ori %x1, %x1 : i{wide}"
            body = f"%point = {widen}\n    %out = arith.subi %x0, %point : i{wide}"
            meaning = lambda x, z, _, own=own: x - wrap(z, own, is_signed)  # noqa: E731
            tensor = self.mapped(tensor, wide, body, meaning, [(point, [f"d{it}" for it in along])])
        return tensor

    def contraction(self):
        depth, rows = rng.choice([2, 3, 5, 8, 10, 11, 16]), rng.choice([1, 4, 5, 7, 8, 9])
        [(loops, lhs, rhs, kept)] = rng.choices(
            [
                ({"i": rows, "j": 19, "k": depth}, ["i", "k"], ["k", "j"], ["i", "j"]),
                ({"b": 2, "i": rows, "j": 9, "k": depth}, ["b", "i", "k"], ["j", "k"], ["b", "i", "j"]),
                ({"f": 5, "x": 9, "c": depth, "w": 3}, ["c", "x * 2 + w"], ["f", "c", "w"], ["f", "x"]),
                ({"c": 5, "x": 9, "w": 3}, ["c", "x + w"], ["c", "w"], ["c", "x"]),
            ],
            weights=[4, 3, 3, 1],
        )
        last = {loop: size - 1 for loop, size in loops.items()}
        shape = lambda subscripts: tuple(eval(it, dict(last)) + 1 for it in subscripts)  # noqa: E731
        channel = lambda subscripts: next((at for at, it in enumerate(subscripts) if it in kept), 0)  # noqa: E731
        factors = [(self.factor(shape(it), channel(it)), it) for it in (lhs, rhs)]
        bits, body = rng.choice([32, 64]), ""
        # The product may be narrower than the sum, and wrap around.
        inner = bits if rng.random() < 0.85 else bits // 2

        def resized(name, value, old, new):
            kind = "extsi" if old < new else "trunci" if old > new else "bitcast"
            return f"%{name} = arith.{kind} {value} : i{old} to i{new}\n    " if old != new else ""

        names = [f"%x{at}" if tensor.bits == inner else f"%f{at}" for at, (tensor, _) in enumerate(factors)]
        for at, (tensor, _) in enumerate(factors):
            body += resized(f"f{at}", f"%x{at}", tensor.bits, inner)
        body += f"%p = arith.muli {', '.join(names)} : i{inner}\n    " + resized("q", "%p", inner, bits)
        body += f"%out = arith.addi %x2, {'%p' if inner == bits else '%q'} : i{bits}"
        start = self.given(shape(kept), bits, fill=rng.choice([0, None]))
        sums = self.generic(loops, factors, (start, kept), body, lambda x, y, old: old + wrap(x * y, inner))
        if bits == 64 and rng.random() < 0.5:
            return self.mapped(sums, 32, "%out = arith.trunci %x0 : i64 to i32", lambda x, _: x)
        return sums

    def text(self, name):
        sums = self.contraction()
        flat, size = f"tensor<{'?' if sums.is_dynamic else math.prod(sums.shape)}xi{sums.bits}>", len(sums.shape)
        value = self.add(f"tensor.collapse_shape {sums.name} [{list(range(size))}] : {sums.type} into {flat}")
        value = self.add(f"tensor.cast {value} : {flat} to tensor<?xi{sums.bits}>")
        checksum = 0
        for element in sums.elements.values():
            checksum = wrap(checksum * 31 + element, sums.bits)
        call = f"  call @check{sums.bits}({value}) : (tensor<?xi{sums.bits}>) -> ()"
        return "\n".join([f"// CHECK: {{{{^}}}}{checksum}{{{{$}}}}", f"func.func @{name}() {{", *self.lines, call])


for bits in (32, 64):
    print(f"""func.func @check{bits}(%t: tensor<?xi{bits}>) attributes {{no_inline}} {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i{bits}
  %base = arith.constant 31 : i{bits}
  %n = tensor.dim %t, %c0 : tensor<?xi{bits}>
  %checksum = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> i{bits} {{
    %element = tensor.extract %t[%i] : tensor<?xi{bits}>
    %scaled = arith.muli %sum, %base : i{bits}
    %next = arith.addi %scaled, %element : i{bits}
    scf.yield %next : i{bits}
  }}
  vector.print %checksum : i{bits}
  return
}}""")
cases = [f"case{number}" for number in range(32)]
for name in cases:
    print(Case(is_dynamic=rng.random() < 0.15).text(name), "  return\n}", sep="\n")
print("func.func @main() {", *(f"  call @{name}() : () -> ()" for name in cases), "  return\n}", sep="\n")
