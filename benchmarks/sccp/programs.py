"""Seeded random programs with loops, switches, vectors and calls. Each ends, and has one meaning.

A probe prints its own number and then a value, so that a run shows what a constant in its place should be.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace

NUMBERS = [0, 0, 0, 1, 1, -1, 2, 3, 6, 7, 8, 31, 127, -128, 255, 2**31 - 1, -(2**31)]
TOTAL = ["addi", "addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"]
DIVISIONS = ["divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi", "ceildivui"]
PREDICATES = ["eq", "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
FLOATS = ["0.0", "-0.0", "1.0", "2.5", "0x7FF0000000000000", "0xFFF0000000000000", "0x7FF8000000000000"]
INPUTS = [0, 1, 2, 3, 6, -1, -7, 100]
VECTOR = "vector<4xi32>"

PRELUDE = f"""memref.global "public" @inputs : memref<{len(INPUTS)}xi32> = dense<{INPUTS}>
func.func @probe(%number: i32, %value: i32) attributes {{no_inline}} {{
  vector.print %number : i32
  vector.print %value : i32
  return
}}
"""


@dataclass
class Scope:
    """What the code being written may use."""

    values: list[str] = field(default_factory=list)
    depth: int = 0
    may_branch: bool = True


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.count = 0
        self.callees: list[str] = []

    def fresh(self, prefix: str) -> str:
        self.count += 1
        return f"{prefix}{self.count}"

    def let(self, text: str) -> str:
        name = self.fresh("%v")
        self.lines.append(f"{name} = {text}")
        return name

    def number(self, value: int, ty: str = "i32") -> str:
        return self.let(f"arith.constant {value} : {ty}")

    def binary(self, op: str, lhs: str, rhs: str, ty: str = "i32") -> str:
        return self.let(f"arith.{op} {lhs}, {rhs} : {ty}")

    def pick(self, scope: Scope) -> str:
        if not scope.values or self.random.random() < 0.3:
            return self.number(self.random.choice(NUMBERS))
        return self.random.choice(scope.values[-6:])

    def small(self, scope: Scope, mask: int) -> str:
        return self.binary("andi", self.pick(scope), self.number(mask))

    def index(self, value: str) -> str:
        return self.let(f"arith.index_cast {value} : i32 to index")

    def condition(self, scope: Scope) -> str:
        test = self.let(f"arith.cmpi {self.random.choice(PREDICATES)}, {self.pick(scope)}, {self.pick(scope)} : i32")
        if self.random.random() < 0.2:
            return self.binary(self.random.choice(["andi", "ori", "xori"]), test, self.condition(scope), "i1")
        return test

    def probe(self, value: str) -> None:
        number = self.number(self.count)
        self.lines.append(f"func.call @probe({number}, {value}) {{probe = {self.count - 1}}} : (i32, i32) -> ()")

    def statements(self, scope: Scope, count: int) -> str:
        """Writes `count` statements, and gives one of the values then in sight."""
        for _ in range(count):
            kinds: list[Callable[[Scope], str]] = [self.arithmetic] * 6
            kinds += [self.load, self.divide, self.shift, self.narrow, self.select, self.lanes, self.real, self.call]
            if scope.depth < 3:
                kinds += [self.scf_if, self.scf_for, self.scf_while, self.index_switch, self.affine]
                kinds += [self.diamond, self.switch, self.loop] if scope.may_branch else []
            scope.values.append(self.random.choice(kinds)(scope))
            if self.random.random() < 0.5:
                self.probe(scope.values[-1])
        return self.pick(scope)

    def nested(self, scope: Scope, *values: str, may_branch: bool = False) -> str:
        inner = replace(scope, values=[*scope.values[-6:], *values], depth=scope.depth + 1, may_branch=may_branch)
        return self.statements(inner, self.random.randrange(4))

    def load(self, _: Scope) -> str:
        inputs = self.let(f"memref.get_global @inputs : memref<{len(INPUTS)}xi32>")
        place = self.number(self.random.randrange(len(INPUTS)), "index")
        return self.let(f"memref.load {inputs}[{place}] : memref<{len(INPUTS)}xi32>")

    def arithmetic(self, scope: Scope) -> str:
        return self.binary(self.random.choice(TOTAL), self.pick(scope), self.pick(scope))

    def divide(self, scope: Scope) -> str:
        divisor = self.number(self.random.choice([1, 2, 3, 8, -5]))
        if self.random.random() < 0.3:
            divisor = self.binary("addi", self.small(scope, 7), self.number(1))
        return self.binary(self.random.choice(DIVISIONS), self.pick(scope), divisor)

    def shift(self, scope: Scope) -> str:
        return self.binary(self.random.choice(["shli", "shrsi", "shrui"]), self.pick(scope), self.small(scope, 31))

    def narrow(self, scope: Scope) -> str:
        ty = self.random.choice(["i1", "i8"])
        lhs, rhs = (self.let(f"arith.trunci {self.pick(scope)} : i32 to {ty}") for _ in range(2))
        result = self.binary(self.random.choice(TOTAL), lhs, rhs, ty)
        return self.let(f"arith.{self.random.choice(['extsi', 'extui'])} {result} : {ty} to i32")

    def select(self, scope: Scope) -> str:
        return self.let(f"arith.select {self.condition(scope)}, {self.pick(scope)}, {self.pick(scope)} : i32")

    def lanes(self, scope: Scope) -> str:
        first = self.let(f"vector.from_elements {', '.join(self.pick(scope) for _ in range(4))} : {VECTOR}")
        place = self.random.randrange(4)
        second = self.let(f"vector.insert {self.pick(scope)}, {first}[{place}] : i32 into {VECTOR}")
        either = self.let(f"arith.select {self.condition(scope)}, {first}, {second} : {VECTOR}")
        return self.let(f"vector.extract {either}[{self.index(self.small(scope, 3))}] : i32 from {VECTOR}")

    def real(self, scope: Scope) -> str:
        one, other, third = (self.let(f"arith.constant {self.random.choice(FLOATS)} : f64") for _ in range(3))
        either = self.let(f"arith.select {self.condition(scope)}, {one}, {other} : f64")
        op = self.random.choice(["addf", "subf", "mulf", "divf", "minimumf", "maximumf"])
        inverse = self.binary(
            "divf", self.let("arith.constant 1.0 : f64"), self.binary(op, either, third, "f64"), "f64"
        )
        test = self.let(f"arith.cmpf {self.random.choice(['olt', 'oeq', 'ugt', 'uno'])}, {inverse}, {third} : f64")
        return self.let(f"arith.extui {test} : i1 to i32")

    def call(self, scope: Scope) -> str:
        if not self.callees or scope.depth > 1:
            return self.arithmetic(scope)
        arguments = f"{self.small(scope, 1)}, {self.pick(scope)}, {self.number(6)}"
        return self.let(f"func.call {self.random.choice(self.callees)}({arguments}) : (i32, i32, i32) -> i32")

    def finish_region(self, scope: Scope, *values: str, dialect: str = "scf", closing: str = "}") -> None:
        self.lines += [f"{dialect}.yield {self.nested(scope, *values)} : i32", closing]

    def scf_if(self, scope: Scope) -> str:
        result = self.let(f"scf.if {self.condition(scope)} -> i32 {{")
        self.finish_region(scope, closing="} else {")
        self.finish_region(scope)
        return result

    def scf_for(self, scope: Scope) -> str:
        lower, upper = self.small(scope, 1), self.small(scope, 3)
        step, counter, carried = self.number(self.random.choice([1, 1, 2])), self.fresh("%i"), self.fresh("%a")
        start = f"iter_args({carried} = {self.pick(scope)})"
        result = self.let(f"scf.for {counter} = {lower} to {upper} step {step} {start} -> i32 : i32 {{")
        self.finish_region(scope, counter, carried)
        return result

    def scf_while(self, scope: Scope) -> str:
        left, carried, left_again, carried_again, result = (self.fresh("%w") for _ in range(5))
        start = f"({left} = {self.small(scope, 3)}, {carried} = {self.pick(scope)})"
        self.lines.append(f"{result}:2 = scf.while {start} : (i32, i32) -> (i32, i32) {{")
        more = self.let(f"arith.cmpi ne, {left}, {self.number(0)} : i32")
        self.lines += [f"scf.condition({more}) {left}, {carried} : i32, i32", "} do {"]
        self.lines.append(f"{self.fresh('^b')}({left_again}: i32, {carried_again}: i32):")
        value = self.nested(scope, left_again, carried_again)
        self.lines += [f"scf.yield {self.binary('subi', left_again, self.number(1))}, {value} : i32, i32", "}"]
        return f"{result}#{self.random.randrange(2)}"

    def index_switch(self, scope: Scope) -> str:
        result = self.let(f"scf.index_switch {self.index(self.pick(scope))} -> i32")
        for label in ["case 0 {", "case -1 {", "default {"]:
            self.lines.append(label)
            self.finish_region(scope)
        return result

    def affine(self, scope: Scope) -> str:
        counter, carried = self.fresh("%i"), self.fresh("%a")
        bounds = f"{self.random.randint(-2, 1)} to {self.random.randint(-1, 3)}"
        result = self.let(f"affine.for {counter} = {bounds} iter_args({carried} = {self.pick(scope)}) -> i32 {{")
        expression = f"(i * 3 - 1) {self.random.choice(['mod', 'floordiv', 'ceildiv'])} 2"
        applied = self.let(f"affine.apply affine_map<(i) -> ({expression})>({counter})")
        as_number = self.let(f"arith.index_cast {applied} : index to i32")
        test = f"affine_set<(i) : (i - {self.random.randrange(3)} {self.random.choice(['>=', '=='])} 0)>({counter})"
        chosen = self.let(f"affine.if {test} -> i32 {{")
        self.finish_region(scope, carried, as_number, dialect="affine", closing="} else {")
        self.lines += [f"affine.yield {carried} : i32", "}", f"affine.yield {chosen} : i32", "}"]
        return result

    def arms(self, scope: Scope, labels: list[str], join: str) -> str:
        for label in labels:
            self.lines.append(f"{label}:")
            self.lines.append(f"cf.br {join}({self.nested(scope, may_branch=True)} : i32)")
        result = self.fresh("%p")
        self.lines.append(f"{join}({result}: i32):")
        return result

    def diamond(self, scope: Scope) -> str:
        yes, no, join = (self.fresh("^b") for _ in range(3))
        is_direct = self.random.random() < 0.4
        other = f"{join}({self.pick(scope)} : i32)" if is_direct else no
        self.lines.append(f"cf.cond_br {self.condition(scope)}, {yes}, {other}")
        return self.arms(scope, [yes] if is_direct else [no, yes], join)

    def switch(self, scope: Scope) -> str:
        first, second, join = (self.fresh("^b") for _ in range(3))
        selector = self.pick(scope)
        cases = f"default: {first}, 6: {second}, -1: {join}({selector} : i32), 0: {self.random.choice([first, second])}"
        self.lines.append(f"cf.switch {selector} : i32, [{cases}]")
        return self.arms(scope, [first, second], join)

    def loop(self, scope: Scope) -> str:
        top, done, counter, carried = self.fresh("^b"), self.fresh("^b"), self.fresh("%i"), self.fresh("%a")
        count = self.small(scope, 3)
        self.lines.append(f"cf.br {top}({self.number(0)}, {self.pick(scope)} : i32, i32)")
        self.lines.append(f"{top}({counter}: i32, {carried}: i32):")
        value = self.nested(scope, counter, carried, may_branch=True)
        following = self.binary("addi", counter, self.number(1))
        more = self.let(f"arith.cmpi slt, {following}, {count} : i32")
        self.lines += [f"cf.cond_br {more}, {top}({following}, {value} : i32, i32), {done}", f"{done}:"]
        return value

    def helper(self) -> str:
        """A private function; half of them call themselves until their first argument is zero."""
        name = self.fresh("@helper")
        self.lines.append(f"func.func private {name}(%left: i32, %x: i32, %y: i32) -> i32 {{")
        scope = Scope(["%x", "%y"], depth=1, may_branch=self.random.random() < 0.5)
        value = self.statements(scope, 3)
        if self.random.random() < 0.5:
            is_last = self.let(f"arith.cmpi eq, %left, {self.number(0)} : i32")
            result = self.let(f"scf.if {is_last} -> i32 {{")
            self.lines += [f"scf.yield {value} : i32", "} else {"]
            arguments = f"{self.binary('subi', '%left', self.number(1))}, {self.pick(scope)}, %y"
            deeper = self.let(f"func.call {name}({arguments}) : (i32, i32, i32) -> i32")
            self.lines += [f"scf.yield {deeper} : i32", "}"]
            value = result
        self.lines += [f"return {value} : i32", "}"]
        return name


def programs(seed: int, count: int) -> str:
    """A module whose `main` runs `count` independent programs."""
    writer = Writer(seed)
    for number in range(count):
        writer.callees = []
        for _ in range(2):
            writer.callees.append(writer.helper())
        writer.lines.append(f"func.func @program{number}() attributes {{no_inline}} {{")
        writer.probe(writer.statements(Scope(), 12))
        writer.lines += ["return", "}"]
    calls = [f"func.call @program{number}() : () -> ()" for number in range(count)]
    return PRELUDE + "\n".join([*writer.lines, "func.func @main() {", *calls, "return", "}", ""])


def one_function(seed: int, ops: int) -> str:
    """A module with one function of about `ops` ops."""
    writer = Writer(seed)
    writer.lines.append("func.func @main() {")
    scope, written = Scope(), 0
    while written < ops:
        start = len(writer.lines)
        writer.statements(scope, 10)
        written += sum(not line.startswith(("^", "}", "case", "default")) for line in writer.lines[start:])
    return PRELUDE + "\n".join([*writer.lines, "return", "}", ""])
