"""Writes a kernel's statements as MLIR."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from .layout import Layout, Placement
from .program import (
    BYTES,
    Assign,
    Block,
    Expr,
    If,
    Kernel,
    Loop,
    Record,
    Store,
    binary,
    is_float,
    named,
    plus,
    statements,
)

PREDICATES = {"lt": "slt", "le": "sle", "gt": "sgt", "ge": "sge", "eq": "eq", "ne": "ne", "ult": "ult", "ugt": "ugt"}
AFFINE = {"addi": "+", "subi": "-", "muli": "*", "floordivsi": "floordiv", "ceildivsi": "ceildiv", "mod": "mod"}
FLAGGED = ("addf", "subf", "mulf", "maximumf", "minimumf")
LANEWISE = (*FLAGGED, "addi", "subi", "muli", "xori", "andi", "ori", "minsi", "maxsi", "maxui")


def memref_type(place: Placement) -> str:
    array = place.array
    is_static = array.storage in ("static", "local", "padded", "backwards")
    shape = "".join(f"{size if is_static else '?'}x" for size in place.sizes)
    if array.storage in ("static", "local", "dynamic"):
        return f"memref<{shape}{array.type}>"
    strides = ", ".join(str(stride) if is_static else "?" for stride in place.strides)
    return f"memref<{shape}{array.type}, strided<[{strides}], offset: {place.offset if is_static else '?'}>>"


class Body:
    """Writes every loop as a serial one."""

    def __init__(self, kernel: Kernel, layout: Layout) -> None:
        self.kernel, self.layout = kernel, layout
        self.lines: list[str] = []
        self.constants: dict[str, str] = {}
        self.depth = 1
        self.count = 0
        # The value and the type of each name in scope.
        self.scope: dict[str, tuple[str, str]] = {}
        # The names that an affine map may take, as a dimension ("d") or a symbol ("s").
        self.affine: dict[str, str] = {}
        self.in_threads = False

    def line(self, text: str) -> None:
        self.lines.append("  " * self.depth + text)

    def fresh(self) -> str:
        self.count += 1
        return f"%{self.count}"

    def emit(self, text: str) -> str:
        value = self.fresh()
        self.line(f"{value} = {text}")
        return value

    def constant(self, number: int, type: str) -> str:
        name = f"%c{number}_{type}"
        self.constants[name] = f"  {name} = arith.constant {number / 16 if is_float(type) else number} : {type}"
        return name

    @contextmanager
    def region(self, opening: str, closing: str = "}") -> Iterator[None]:
        saved = dict(self.scope), dict(self.affine), self.in_threads
        self.line(f"{opening} {{")
        self.depth += 1
        yield
        self.depth -= 1
        self.line(closing)
        self.scope, self.affine, self.in_threads = saved

    def convert(self, value: str, source: str, target: str) -> str:
        if source == target:
            return value
        if "index" in (source, target):
            if is_float(source) or is_float(target):
                return self.convert(self.convert(value, source, "i64"), "i64", target)
            op = "index_cast"
        elif is_float(source) and not is_float(target):
            # Out of range, the conversion would give poison.
            value = self.emit(f"arith.minnumf {value}, {self.constant(1600, source)} : {source}")
            value = self.emit(f"arith.maxnumf {value}, {self.constant(-1600, source)} : {source}")
            op = "fptosi"
        elif is_float(target) and not is_float(source):
            op = "sitofp"
        else:
            op = [["trunci", "extsi"], ["truncf", "extf"]][is_float(source)][BYTES[source] < BYTES[target]]
        return self.emit(f"arith.{op} {value} : {source} to {target}")

    def type_of(self, expr: Expr) -> str:
        return self.kernel.index_type if expr.type == "index" else expr.type

    def value_as(self, expr: Expr, type: str) -> str:
        if expr.op == "const" and expr.type == "index" and not is_float(type):
            return self.constant(expr.number, type)
        if expr.op == "name" and expr.name in self.scope:
            return self.convert(*self.scope[expr.name], type)
        return self.convert(self.value(expr), self.type_of(expr), type)

    def value(self, expr: Expr) -> str:
        type = self.type_of(expr)
        match expr.op:
            case "const":
                return self.constant(expr.number, type)
            case "name":
                return self.value_as(expr, type) if expr.name in self.scope else self.constant(1, type)
            case "load":
                dialect, element = self.element(expr)
                return self.emit(f"{dialect}.load {element}")
            case "cast":
                return self.value_as(expr.args[0], type)
            case "extui":
                return self.emit(f"arith.extui {self.value(expr.args[0])} : {expr.args[0].type} to {type}")
            case "mod":
                quotient = binary("floordivsi", *expr.args)
                return self.value(binary("subi", expr.args[0], binary("muli", quotient, expr.args[1])))
        args = ", ".join(self.value(arg) for arg in expr.args)
        if expr.op in PREDICATES:
            compared = self.type_of(expr.args[0])
            predicate = f"cmpf o{expr.op}" if is_float(compared) else f"cmpi {PREDICATES[expr.op]}"
            return self.emit(f"arith.{predicate}, {args} : {compared}")
        if expr.op == "call":
            return self.emit(f"func.call @twice_{type}({args}) : ({type}) -> {type}")
        return self.operation(expr.op, args, type)

    def operation(self, op: str, args: str, type: str) -> str:
        flags = f" fastmath<{self.kernel.fastmath}>" if self.kernel.fastmath and op in FLAGGED else ""
        return self.emit(f"{'math' if op in ('absf', 'sqrt', 'floor') else 'arith'}.{op} {args}{flags} : {type}")

    def is_row(self, expr: Expr) -> bool:
        """Whether `expr` is an element that its type says the next ones follow in memory."""
        dense = ("static", "local", "dynamic", "padded")
        return expr.op == "load" and bool(expr.args) and self.layout.places[expr.name].array.storage in dense

    def vector(self, expr: Expr, type: str) -> str:
        if self.is_row(expr):
            dialect, element = self.element(expr)
            return self.emit(f"{'affine.vector_' if dialect == 'affine' else 'vector.'}load {element}, {type}")
        if expr.op in LANEWISE:
            return self.operation(expr.op, ", ".join(self.vector(arg, type) for arg in expr.args), type)
        return self.emit(f"vector.broadcast {self.value(expr)} : {expr.type} to {type}")

    def vector_store(self, store: Store) -> None:
        type = f"vector<{store.lanes}x{store.value.type}>"
        stored = self.vector(store.value, type)
        dialect, place = self.element(store.element)
        if self.is_row(store.element) and store.lanes != 3:
            self.line(f"{'affine.vector_' if dialect == 'affine' else 'vector.'}store {stored}, {place}, {type}")
        else:
            last = self.emit(f"vector.extract {stored}[{store.lanes - 1}] : {store.value.type} from {type}")
            self.line(f"{dialect}.store {last}, {place}")

    def is_affine(self, expr: Expr) -> bool:
        if expr.type != "index" or expr.op not in ("const", "name", *AFFINE):
            return False
        if expr.op == "name":
            return expr.name in self.affine
        return all(map(self.is_affine, expr.args)) and (expr.op != "muli" or expr.args[1].op == "const")

    def affine_text(self, expr: Expr, spell: dict[str, str]) -> str:
        if expr.args:
            return f"({f' {AFFINE[expr.op]} '.join(self.affine_text(arg, spell) for arg in expr.args)})"
        return str(expr.number) if expr.op == "const" else spell[expr.name]

    def affine_form(self, exprs: Sequence[Expr]) -> tuple[str, list[str], str]:
        """The header of a map or a set, the text of `exprs` in it, and its operands."""
        dims, symbols = ([name for name, kind in self.affine.items() if kind == wanted] for wanted in "ds")
        texts = [self.affine_text(expr, {name: name for name in self.affine}) for expr in exprs]
        dim_values, symbol_values = (", ".join(self.scope[name][0] for name in names) for names in (dims, symbols))
        return f"({', '.join(dims)})[{', '.join(symbols)}]", texts, f"({dim_values})[{symbol_values}]"

    def affine_map(self, exprs: Sequence[Expr]) -> str:
        header, texts, operands = self.affine_form(exprs)
        return f"affine_map<{header} -> ({', '.join(texts)})>{operands}"

    def element(self, element: Expr) -> tuple[str, str]:
        place = self.layout.places[element.name]
        subscripts = [plus(subscript, shift) for subscript, shift in zip(element.args, place.shifts, strict=True)]
        if self.kernel.affine_accesses and all(map(self.is_affine, subscripts)):
            forms = {"d": "{}", "s": "symbol({})"}
            spell = {name: forms[kind].format(self.scope[name][0]) for name, kind in self.affine.items()}
            dialect, texts = "affine", [self.affine_text(subscript, spell) for subscript in subscripts]
        else:
            dialect, texts = "memref", [self.value_as(subscript, "index") for subscript in subscripts]
        return dialect, f"%{element.name}[{', '.join(texts)}] : {memref_type(place)}"

    def whole(self) -> None:
        self.block(self.kernel.body)

    def block(self, block: Block) -> None:
        for statement in block:
            match statement:
                case Assign(name, value):
                    self.scope[name] = self.value(value), self.type_of(value)
                case Store() if statement.lanes > 1:
                    self.vector_store(statement)
                case Store(element, value):
                    stored = self.value(value)
                    dialect, place = self.element(element)
                    self.line(f"{dialect}.store {stored}, {place}")
                case Record(value):
                    self.line(f"func.call @record({self.value(value)}) : (i64) -> ()")
                case If():
                    self.branch(statement)
                case Loop():
                    self.loop(statement)

    def changed(self, block: Block) -> list[str]:
        assigned = {statement.name for statement in statements(block) if isinstance(statement, Assign)}
        return [name for name in self.scope if name in assigned]

    def types(self, names: Sequence[str]) -> str:
        return ", ".join(self.scope[name][1] for name in names)

    def listed(self, names: Sequence[str]) -> str:
        return f"{', '.join(self.scope[name][0] for name in names)} : {self.types(names)}" if names else ""

    def rename(self, names: Sequence[str]) -> list[str]:
        """Gives each of `names` a new value, and returns those."""
        self.scope.update({name: (self.fresh(), self.scope[name][1]) for name in names})
        return [self.scope[name][0] for name in names]

    @contextmanager
    def defining(self, names: Sequence[str]) -> Iterator[None]:
        """Makes the next op's results the new values of `names`."""
        first = len(self.lines)
        yield
        if names:
            self.lines[first] = f"{'  ' * self.depth}{', '.join(self.rename(names))} = {self.lines[first].lstrip()}"

    def constraints(self, condition: Expr) -> list[tuple[Expr, str]] | None:
        if condition.op == "andi":
            left, right = map(self.constraints, condition.args)
            return left + right if left and right else None
        if condition.op not in ("lt", "le", "gt", "ge", "eq") or not all(map(self.is_affine, condition.args)):
            return None
        excess = binary("subi", *condition.args[:: -1 if condition.op in ("lt", "le") else 1])
        return [(plus(excess, -(condition.op in ("lt", "gt"))), "==" if condition.op == "eq" else ">=")]

    def branch(self, branch: If) -> None:
        changed = self.changed((branch,))
        if constraints := branch.affine and self.constraints(branch.condition):
            header, texts, operands = self.affine_form([expr for expr, _ in constraints])
            tests = ", ".join(f"{text} {relation} 0" for text, (_, relation) in zip(texts, constraints, strict=True))
            dialect, condition = "affine", f"affine_set<{header} : ({tests})>{operands}"
        else:
            dialect, condition = "scf", self.value(branch.condition)
        sides = [(f"{dialect}.if {condition}" + (f" -> ({self.types(changed)})" if changed else ""), branch.then)]
        with self.defining(changed):
            for opening, block in sides + [("else", branch.otherwise)] * bool(changed or branch.otherwise):
                with self.region(opening):
                    self.block(block)
                    if changed:
                        self.line(f"{dialect}.yield {self.listed(changed)}")

    def loop(self, loop: Loop) -> None:
        lowers, uppers = choices(loop.lower, "maxsi"), choices(loop.upper, "minsi")
        is_affine = all(map(self.is_affine, lowers + uppers)) and (not loop.reverse or len(lowers + uppers) == 2)
        if loop.style == "affine" and is_affine and not self.in_threads:
            self.affine_loop(loop, lowers, uppers)
            return
        type = self.counter_type(loop)
        lower, upper = self.bounds(loop, type)
        if loop.style == "while":
            self.while_loop(loop, lower, upper, type)
        else:
            step = self.constant(loop.step, type)
            with self.carrying(loop, f"scf.for %{loop.counter} = {lower} to {upper} step {step}", f" : {type}"):
                self.count_from(loop, type, (lower, upper) if loop.reverse else None)

    def counter_type(self, loop: Loop) -> str:
        wanted = self.kernel.index_type if loop.counter_type == "index" else loop.counter_type
        return wanted if self.layout.fits(loop, wanted) else "index"

    def bounds(self, loop: Loop, type: str) -> tuple[str, str]:
        lower, upper = self.value_as(loop.lower, type), self.value_as(loop.upper, type)
        if distance := self.distance(loop):
            lower, upper = (
                self.emit(f"arith.addi {bound}, {self.constant(distance, type)} : {type}") for bound in (lower, upper)
            )
        return lower, upper

    def distance(self, loop: Loop) -> int:
        return loop.distance if self.layout.fits(loop, "index") else 0

    @contextmanager
    def carrying(self, loop: Loop, header: str, suffix: str = "") -> Iterator[None]:
        changed = self.changed(loop.body)
        arguments = {name: (self.fresh(), self.scope[name][1]) for name in changed}
        if changed:
            starts = ", ".join(f"{arguments[name][0]} = {self.scope[name][0]}" for name in changed)
            header += f" iter_args({starts}) -> ({self.types(changed)})"
        closing = f'}} {{skewer.schedule = "{loop.directives}"}}' if loop.directives else "}"
        with self.defining(changed), self.region(header + suffix.removesuffix(" : index"), closing):
            self.scope.update(arguments)
            yield
            if changed:
                self.line(f"{header.split('.')[0]}.yield {self.listed(changed)}")

    def count_from(self, loop: Loop, type: str, mirrored: tuple[str, str] | None = None) -> None:
        self.define_counter(loop, type, mirrored)
        self.block(loop.body)

    def define_counter(self, loop: Loop, type: str, mirrored: tuple[str, str] | None = None) -> None:
        """Works out the counter from the loop's own."""
        counter = f"%{loop.counter}"
        if mirrored:
            done = self.emit(f"arith.subi {counter}, {mirrored[0]} : {type}")
            last = self.emit(f"arith.subi {mirrored[1]}, {self.constant(1, type)} : {type}")
            counter = self.emit(f"arith.subi {last}, {done} : {type}")
        if distance := self.distance(loop):
            counter = self.emit(f"arith.subi {counter}, {self.constant(distance, type)} : {type}")
        self.scope[loop.counter] = counter, type

    def affine_loop(self, loop: Loop, lowers: list[Expr], uppers: list[Expr]) -> None:
        # MLIR's own simplifier of affine maps overflows beyond this.
        distance = self.distance(loop) if abs(loop.distance) < 1 << 40 else 0
        lower, upper = (self.affine_map([plus(bound, distance) for bound in bounds]) for bounds in (lowers, uppers))
        with self.carrying(loop, f"affine.for %{loop.counter} = max {lower} to min {upper} step {loop.step}"):
            self.scope[loop.counter], self.affine[loop.counter] = (f"%{loop.counter}", "index"), "d"
            counter = plus(named(loop.counter), -distance)
            if loop.reverse:
                counter = binary("subi", plus(loop.upper, -1), binary("subi", counter, loop.lower))
            if counter.args:
                self.scope[loop.counter] = self.emit(f"affine.apply {self.affine_map([counter])}"), "index"
            self.block(loop.body)

    def walk(self, loop: Loop, lower: str, upper: str, type: str) -> tuple[str, str, str]:
        """The first value, the exclusive end and the step of a loop that may really count down."""
        if not loop.reverse:
            return lower, upper, self.constant(loop.step, type)
        first, end = (self.emit(f"arith.subi {bound}, {self.constant(1, type)} : {type}") for bound in (upper, lower))
        return first, end, self.constant(-loop.step, type)

    def while_loop(self, loop: Loop, lower: str, upper: str, type: str) -> None:
        first, end, step = self.walk(loop, lower, upper, type)
        self.scope["while"] = first, type
        names = [*self.changed(loop.body), "while"]
        starts, types = [self.scope[name][0] for name in names], self.types(names)
        pairs = ", ".join(f"{new} = {old}" for new, old in zip(self.rename(names), starts, strict=True))
        with self.defining(names):
            with self.region(f"scf.while ({pairs}) : ({types}) -> ({types})"):
                test = self.emit(
                    f"arith.cmpi s{'gt' if loop.reverse else 'lt'}, {self.scope['while'][0]}, {end} : {type}"
                )
                self.line(f"scf.condition({test}) {self.listed(names)}")
            with self.region("do"):
                arguments = [*self.rename(names[:-1]), f"%{loop.counter}"]
                typed = (f"{value}: {self.scope[name][1]}" for value, name in zip(arguments, names, strict=True))
                self.line(f"^body({', '.join(typed)}):")
                self.count_from(loop, type)
                self.scope["while"] = self.emit(f"arith.addi %{loop.counter}, {step} : {type}"), type
                self.line(f"scf.yield {self.listed(names)}")
        del self.scope["while"]


def choices(bound: Expr, op: str) -> list[Expr]:
    return [choice for arg in bound.args for choice in choices(arg, op)] if bound.op == op else [bound]
