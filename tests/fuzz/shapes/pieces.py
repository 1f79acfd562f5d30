"""The pieces of a loop's body. Each is independent of other iterations unless `slips` gives it a dependence."""

import random
from collections.abc import Callable

from .program import Assign, Block, Call, For, Holding, If, Jump, Kernel, While, WithLocal

ARRAYS = ("a", "b", "c")
OWN_ELEMENTS = ("i", "i", "n - 1 - i", "2 * i + 1")
# The driver sometimes makes `table` a permutation, and the rows and `starts` disjoint.
SHARED_ELEMENTS = ("table[i]", "table[i]", "i / 2", "pick(i > 0, i - 1, 0)", "i + 1", "mod(i, 7)", "3", "i + flag")
OWN_ROWS = ("i * m + j", "i * m + j", "j * n + i", "i * (m + 1) + m - j")
SHARED_ROWS = ("i * (m - 1) + j", "i * m + j + 1", "i + j", "j", "table[i] + j", "table[i * m + j]", "i * flag + j")


class Loop:
    """One loop along `i`, which writes the array `target` and mostly reads the others."""

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.risk = chance.choice([0, 0.05, 0.15, 0.3])
        self.target, *self.sources = chance.sample(ARRAYS, 3)
        self.has_rows = chance.random() < 0.5
        self.own_row = chance.choice(OWN_ROWS)
        self.own = self.own_row.replace("j", "0") if self.has_rows else chance.choice(OWN_ELEMENTS)
        self.traits: set[str] = set()

    def slips(self) -> bool:
        return self.chance.random() < self.risk

    def read(self, in_row: bool = False) -> str:
        forms = OWN_ROWS + SHARED_ROWS if in_row else OWN_ELEMENTS + SHARED_ELEMENTS
        array, subscript = self.chance.choice(self.sources), self.chance.choice(forms)
        others = [f"{array}[{subscript}]"] * 5 + [f"{array}[pick({array}[i] > 1.0, i + 1, i)]", "real(i) / 64.0"]
        return f"{self.target}[{subscript}]" if self.slips() else self.chance.choice(others)

    def value(self, in_row: bool = False) -> str:
        form = self.chance.choice(["{0} * 0.5 + {1} / 3.0", "{0} / (1.0 + {1} * {1})", "pick({0} > {1}, {0}, 0.25)"])
        return "(" + form.format(self.read(in_row), self.read(in_row)) + ")"

    def test(self, in_row: bool = False) -> str:
        return f"{self.read(in_row)} > {self.chance.choice(['0.1', '1.0', '1.9', '9.0'])}"

    def update(self, value: str) -> Assign:
        element = f"{self.target}[{self.chance.choice(SHARED_ELEMENTS) if self.slips() else self.own}]"
        return Assign(element, self.chance.choice([value, f"{element} * 0.5 + {value}"]))

    def along_row(self, body: Block) -> For:
        return For("j", "0", "m + 1" if self.slips() else "m", body, self.chance.choice([1, 1, 1, -1]))

    def plain(self) -> Block:
        if not self.has_rows:
            return (self.update(self.value()),)
        element = f"{self.target}[{self.chance.choice(SHARED_ROWS) if self.slips() else self.own_row}]"
        return (self.along_row((Assign(element, f"{element} * 0.25 + {self.value(in_row=True)}"),)),)

    def compressed_rows(self) -> Block:
        end = "starts[i + 1] + 1" if self.slips() else "starts[i + 1]"
        term = f"{self.sources[0]}[k] * {self.target if self.slips() else self.sources[1]}[table[k]]"
        if self.chance.random() < 0.4:
            return (For("k", "starts[i]", end, (Assign("d[k]", f"d[k] * 0.5 + {term}"),)),)
        return (Assign("s", "0.0"), For("k", "starts[i]", end, (Assign("s", f"s + {term}"),)), self.update("s / 9.0"))

    def scatter(self) -> Block:
        element = self.chance.choice(["d[table[i]]", "d[table[i] + flag]", "d[table[n - 1 - i]]"])
        return (Assign(element, self.chance.choice([self.value(), f"{element} * 0.5 + {self.value()}"])),)

    def row_pointers(self) -> Block:
        other = "rows[i + 1].p[j]" if self.slips() else self.chance.choice(["rows[i].p[j]", "others[i + 1].p[j]"])
        update = Assign("rows[i].p[j]", f"{other} * 0.5 + {self.value(in_row=True)}")
        return (self.chance.choice([self.along_row((update,)), For("j", "0", "rows[i].length", (update,))]),)

    def histogram(self) -> Block:
        bin_ = self.chance.choice(["bins[mod(table[i], 16)]", "bins[table[i]]", f"bins[pick({self.test()}, 1, 0)]"])
        step = self.chance.choice(["1", "mod(i, 3)"])
        if not self.slips():
            return (Assign(bin_, f"{bin_} + {step}"),)
        slips: list[Block] = [
            (Assign(bin_, f"{bin_} + {step}"), self.update(f"real({bin_})")),
            (Assign(bin_, f"mod({bin_} * 3 + i, 50)"),),
            (Assign("d[mod(table[i], 16)]", f"d[mod(table[i], 16)] + {self.value()}"),),
        ]
        return self.chance.choice(slips)

    def reduction(self) -> Block:
        better = f"s {self.chance.choice(['<', '<=', '>'])} best"
        choices: list[Block] = [
            (Assign("total", f"total + {self.value()}"),),
            (self.along_row((Assign("total", f"total + {self.value(in_row=True)}"),)),),
            (If(self.test(), (Assign("total", f"total - {self.value()}"),)),),
            (Assign("shared[0]", f"shared[0] + {self.value()}"),),
            (Assign("count", "count + mod(table[i], 5)"),),
            (Assign("count", "pick(table[i] > count, table[i], count)"),),
            (Assign("s", self.read()), Assign("best", f"pick({better}, s, best)")),
            (Assign("s", self.read()), If(better, (Assign("best", "s"), Assign("count", "i")))),
        ]
        running = self.update(self.chance.choice(["total", "best", "real(count)"]))
        return self.chance.choice(choices) + (running,) * self.slips()

    def work_array(self) -> Block:
        array = self.chance.choice(["local", "local", "work", "shared", "d"])
        # What a local array holds before it is written is not defined.
        may_slip = array != "local"
        fill: Block = (Assign(f"{array}[j]", self.value(in_row=True)),)
        if may_slip and self.slips():
            fill = self.chance.choice(
                [(If(self.test(True), fill),), (Assign(f"{array}[j]", f"{array}[j] * 0.5 + 1.0"),)]
            )
        lengths = [("m - 1", "m"), ("m", "m + 1"), ("mod(i, 5) + 1", "m"), ("m - mod(i, 2)", "1")]
        filled, used = self.chance.choice(lengths) if may_slip and self.slips() else ("m", "m")
        recurrence = For("j", "1", used, (Assign(f"{array}[j]", f"{array}[j] - {array}[j - 1] * 0.5"),))
        body: Block = (
            For("j", "0", filled, fill),
            *[recurrence] * (self.chance.random() < 0.5),
            Assign("s", "0.0"),
            For("j", "0", used, (Assign("s", f"s * 0.5 + {array}[j]"),), self.chance.choice([1, -1])),
            self.update("s"),
        )
        if array == "local":
            return (WithLocal(self.chance.choice(["16", "m + 1"]), body),)
        return (If(self.test(), body),) if self.slips() else body

    def call(self) -> Block:
        helper = self.chance.choice(["counted", "overrun"] if self.slips() else ["blend", "through_work", "twice"])
        start = self.chance.choice(["i * (m - 1)", "table[i]", "i"]) if self.slips() else "i * m"
        source = (self.sources[0], self.chance.choice(["i * m", "table[i]", "0"]))
        if self.chance.random() < 0.4:
            return (Call(helper, "m", (("d", start), source)),)
        self.traits.add("call into another file")
        if self.chance.random() < 0.6:
            return (Call(f"far_{helper}", "m", (("d", start), source)),)
        work, length = (self.chance.choice(["work", "shared"]), "0"), self.chance.choice(["m - 1", "mod(i, 5)"])
        fill = Call("far_blend" if self.slips() else "far_copy", length if self.slips() else "m", (work, source))
        return (fill, Call("far_blend", "m", (("d", start), work)))

    def search(self) -> Block:
        if self.chance.random() < 0.5:
            halve = While("s > 0.1 && k < 9", (Assign("s", "s * 0.6"), Assign("k", "k + 1")))
            return (Assign("s", self.value()), Assign("k", "0"), halve, self.update("s + real(k)"))
        found = If(self.test(in_row=True), (Assign("k", "j"), self.chance.choice([Jump.BREAK, Jump.CONTINUE])))
        start: Block = () if self.slips() else (Assign("k", "0"),)
        return (*start, self.along_row((found, Assign("k", "mod(k + 1, 9)"))), self.update("real(k)"))

    def records(self) -> Block:
        other = self.chance.choice(SHARED_ELEMENTS) if self.slips() else "i"
        choices: list[Block] = [
            (Assign("points[i]", f"marks[{self.chance.choice(SHARED_ELEMENTS)}]"),),
            (Assign("points[i].x", f"points[{other}].y + {self.value()}"), Assign("points[i].y", "marks[i].x")),
            (Assign("point", f"points[{other}]"), Assign("point.x", self.value()), Assign("points[i]", "point")),
            (Assign("z[i]", f"z[{other}] * w[table[i]] + w[i]"),),
            (self.along_row((Assign("z[i * m + j]", "z[i * m + j] * w[j * n + i] * 0.5"),)),),
        ]
        return self.chance.choice(choices)

    def library(self) -> Block:
        shift = self.chance.choice(["+ 1.0", "- 0.02", "- 1.0"])
        calls = ["sqrt({} " + shift + ")", "log({} " + shift + ")", "1.0 / (1.0 + exp({} * 358.0))", "sin({})"]
        value = self.chance.choice(calls).format(self.read())
        return (Assign("s", value), self.update("pick(s > 0.0, s, 0.5)"))

    def fixed_condition(self) -> Block:
        condition = self.chance.choice(["flag == 0", "flag > 1", "scale > 1.0", "scale == 0.0", "starts[2] > 4"])
        return (If(condition, self.piece(), self.plain() if self.chance.random() < 0.5 else ()),)

    def skipped_zeros(self) -> Block:
        factor = f"{self.target if self.slips() else self.sources[0]}[i * 3 + k]"
        element = f"{self.target}[{self.own_row}]"
        row = self.along_row((Assign(element, f"{element} + {factor} * {self.sources[1]}[k * m + j]"),))
        return (For("k", "0", "3", (If(f"{factor} != 0.0", (row,)),)),)

    def leave(self) -> Block:
        return (If(self.test(), (self.chance.choice([Jump.FAIL, Jump.FAIL, Jump.CONTINUE, Jump.BREAK]),)),)

    def carried(self) -> Block:
        step: Block = (Assign("d[place]", self.value()), Assign("place", "place + 2"))
        choices: list[Block] = [step, (Assign("best", self.value()),), (If(self.test(), (Assign("count", "i"),)),)]
        slips: list[Block] = [(If(self.test(), step),), (self.update("best"), Assign("best", self.value()))]
        return self.chance.choice(slips if self.slips() else choices)

    def piece(self) -> Block:
        makers: list[Callable[[], Block]] = [self.plain, self.plain, self.compressed_rows, self.scatter, self.records]
        makers += [self.row_pointers, self.histogram, self.reduction, self.work_array, self.work_array, self.call]
        makers += [self.search, self.library, self.fixed_condition, self.skipped_zeros, self.leave, self.carried]
        maker = self.chance.choice(makers)
        self.traits.add(maker.__name__.replace("_", " "))
        return maker()

    def sweep(self) -> Block:
        """Each element uses those above it and before it, as in Gauss-Seidel."""

        def element(rows: int, columns: int) -> str:
            return f"{self.target}[(i + {1 + rows}) * (m + 2) + j + {1 + columns}]"

        self.traits.add("sweep")
        other = element(self.chance.choice([-1, 1]), self.chance.choice([-1, 0, 1]) if self.slips() else 0)
        value = f"{element(0, -1)} * 0.25 + {other} * 0.25 + {self.value(in_row=True)}"
        before: Block = (Assign("work[1]", f"work[{0 if self.slips() else 1}] * 0.5" if self.slips() else value),)
        through_work = (*before, Assign(element(0, 0), f"work[1] + {element(-1, 0)} * 0.125"))
        return (self.along_row(self.chance.choice([(Assign(element(0, 0), value),), through_work])),)

    def whole(self) -> For:
        if self.chance.random() < 0.08:
            body = self.sweep() + (self.piece() if self.slips() else ())
            return For("i", "0", "n", body, self.chance.choice([1, 1, 1, -1]))
        body = tuple(each for _ in range(self.chance.choice([1, 1, 2, 2, 3])) for each in self.piece())
        return For("i", self.chance.choice(["0", "0", "1"]), "n", body, self.chance.choice([1, 1, 1, 1, -1, 2]))


def generate(seed: int) -> Kernel:
    chance = random.Random(seed)
    loops = [Loop(chance) for _ in range(chance.choice([1, 1, 1, 2]))]
    body: Block = tuple(loop.whole() for loop in loops)
    if chance.random() < 0.15:
        body = (For("t", "0", "2", body),)
    holding = chance.choice([Holding.POINTERS, *Holding])
    return Kernel(seed, holding, body, frozenset(trait for loop in loops for trait in loop.traits))
