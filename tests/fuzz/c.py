"""Writes kernels as one C program, for the plugin in clang. Its output has the shape of the MLIR form's."""

from collections.abc import Sequence

from .exactness import LARGEST_DATUM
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
    integer_spread,
    is_float,
    plus,
)
from .sharing import Sharing

TYPES = {"f64": "double", "f32": "float", "i64": "long", "i32": "int", "i16": "short", "i8": "signed char"}
COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
SIGNED = {"divf": "/", "divsi": "/", "remsi": "%", "shrsi": ">>", "andi": "&", "ori": "|", "xori": "^"}
# These are done on unsigned numbers, where they may wrap around.
WRAPPING = {"add": "+", "sub": "-", "mul": "*", "shl": "<<", "shru": ">>", "divu": "/", "remu": "%"}
CALLS = {"minsi": "MIN", "minimumf": "MIN", "maxsi": "MAX", "maxui": "MAX", "maximumf": "MAX", "call": "TWICE"}
CALLS |= {"minui": "MIN", "floordivsi": "FLOOR_DIV", "ceildivsi": "CEIL_DIV", "mod": "MOD", "negf": "-"}
MATH = {"absf": "fabs", "sqrt": "sqrt", "floor": "floor"}
REDUCTIONS = {"addi": "+", "addf": "+", "muli": "*", "xori": "^", "ori": "|", "andi": "&"}
SCHEDULES = ["static", "static, 3", "dynamic, 3", "guided", "dynamic", "runtime", "auto"]

PRELUDE = """\
int printf(const char *, ...);
void *malloc(unsigned long), free(void *);
#define MIN(a, b) ({ __auto_type x = (a); __auto_type y = (b); x < y ? x : y; })
#define MAX(a, b) ({ __auto_type x = (a); __auto_type y = (b); x > y ? x : y; })
#define TWICE(a) ((a) * 2ul)
#define MOD(a, b) (((a) % (b) + (b)) % (b))
#define FLOOR_DIV(a, b) (((a) - MOD(a, b)) / (b))
#define CEIL_DIV(a, b) (-FLOOR_DIV(-(a), b))
#define PLAIN __attribute__((noinline, optnone, unused)) static
static unsigned long recorded;
PLAIN long opaque(long value) { return value; }
PLAIN long clamp(double value) { return value > -100 && value < 100 ? value : 100; }
PLAIN void record(unsigned long value) {
  recorded = (recorded + value) * 6364136223846793005ul;
  recorded ^= recorded >> 29;
}
PLAIN void show(void) { printf("%lu\\n", recorded), recorded = 0; }
#define HELPERS(name, T, spread, scale) \\
  PLAIN void record_##name(T value) { \\
    unsigned long bits = 0; \\
    if (value == value && (value != 0 || scale != 1)) __builtin_memcpy(&bits, &value, sizeof value); \\
    record(bits); \\
  } \\
  PLAIN T *make_##name(long length, long seed) { \\
    T *pool = malloc(length * sizeof *pool); \\
    for (long i = 0; i < length; i++) record(seed), pool[i] = (long)recorded % spread * scale; \\
    return pool; \\
  } \\
  PLAIN void show_##name(T *pool, long length) { \\
    for (long i = 0; i < length; i++) record_##name(pool[i]); \\
    show(), free(pool); \\
  }
"""
for _type, _name in TYPES.items():
    PRELUDE += f"HELPERS({_type}, {_name}, {'1000, 0.001' if is_float(_type) else f'{integer_spread(_type)}, 1'})\n"
    PRELUDE += f"HELPERS(whole_{_type}, {_name}, {LARGEST_DATUM + 1}, 1)\n" * is_float(_type)


def is_shaped(place: Placement) -> bool:
    """Whether C's own array types describe it, so that subscripts need no arithmetic."""
    return place.array.storage in ("static", "local", "dynamic") and place.array.rank > 0


def schedule(loop: Loop) -> str:
    return f"schedule({SCHEDULES[loop.variant % len(SCHEDULES)]})"


class Writer:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel, self.layout = kernel, Layout(kernel)
        self.index = TYPES.get(kernel.index_type, "long")
        self.sharing = Sharing(kernel, self.layout)

    def expr(self, expr: Expr, scope: dict[str, str]) -> str:
        type = self.index if expr.type == "index" else TYPES.get(expr.type, "int")
        if expr.op == "load":
            return self.element(expr, scope)
        args = [self.expr(arg, scope) for arg in expr.args]
        return f"({type})({self.operation(expr, args, scope)})"

    def operation(self, expr: Expr, args: list[str], scope: dict[str, str]) -> str:
        match expr.op:
            case "const":
                return str(expr.number / 16 if is_float(expr.type) else expr.number)
            case "name":
                return expr.name if expr.name in scope else "1"
            case "cast" if is_float(expr.args[0].type) and not is_float(expr.type):
                return f"clamp({args[0]})"
            case "cast":
                return args[0]
            case "extui":
                return f"{args[0]} & {(1 << 8 * BYTES[expr.args[0].type]) - 1}"
            case "ult" | "ugt":
                return f" {COMPARISONS[expr.op[1:]]} ".join(f"(unsigned long){arg}" for arg in args)
            case "select":
                return f"{args[0]} ? {args[1]} : {args[2]}"
            case op if op in MATH:
                return f"__builtin_{MATH[op]}{'f' * (expr.type == 'f32')}({args[0]})"
            case op if op in CALLS:
                return f"{CALLS[op]}({', '.join(args)})"
            case op if op in COMPARISONS | SIGNED:
                return f" {(COMPARISONS | SIGNED)[op]} ".join(args)
        if not is_float(expr.type) and (expr.type != "index" or expr.op == "remui"):
            unsigned = "unsigned" if BYTES.get(expr.type, 8) < 8 else "unsigned long"
            args = [f"({unsigned}){arg}" for arg in args]
        return f" {WRAPPING[expr.op[:-1]]} ".join(args)

    def element(self, element: Expr, scope: dict[str, str]) -> str:
        place = self.layout.places[element.name]
        subscripts = [self.expr(plus(*pair), scope) for pair in zip(element.args, place.shifts, strict=True)]
        if is_shaped(place):
            return element.name + "".join(f"[{subscript}]" for subscript in subscripts)
        is_static = place.array.storage in ("padded", "backwards")
        strides = [stride if is_static else f"{element.name}_{dim}" for dim, stride in enumerate(place.strides)]
        terms = [f"{subscript} * {stride}" for subscript, stride in zip(subscripts, strides, strict=True)]
        return f"{element.name}[{' + '.join(terms) or 0}]"

    def block(self, block: Block, scope: dict[str, str], in_threads: bool) -> list[str]:
        """Adds to `scope` the type of each variable that `block` declares."""
        lines = []
        for statement in block:
            match statement:
                case Assign(name, value):
                    type = "" if name in scope else f"{TYPES.get(value.type, self.index)} "
                    lines.append(f"{type}{name} = {self.expr(value, scope)};")
                    scope[name] = value.type
                case Store(element, value):
                    lines.append(f"{self.element(element, scope)} = {self.expr(value, scope)};")
                case Record(value):
                    lines.append(f"record({self.expr(value, scope)});")
                case If(condition, then, otherwise):
                    lines += [f"if ({self.expr(condition, scope)}) {{", *self.block(then, dict(scope), in_threads)]
                    lines += ["} else {", *self.block(otherwise, dict(scope), in_threads)] * bool(otherwise) + ["}"]
                case Loop():
                    lines += self.loop(statement, scope, in_threads)
        return [f"  {line}" for line in lines]

    def team(self, block: Block, scope: dict[str, str]) -> list[str]:
        lines = []
        for role, group in self.sharing.roles(block):
            match role, group:
                case "shared", [Loop() as loop]:
                    lines += [f"#pragma omp for {schedule(loop)}", *self.serial_loop(loop, scope, True)]
                case "repeated", [Loop() as loop]:
                    lines += [*self.opening(loop, scope), *self.team(loop.body, {**scope, loop.counter: "index"}), "}"]
                case "sections", _:
                    lines += ["#pragma omp sections", "{"]
                    for statement in group:
                        lines += ["#pragma omp section", "{", *self.block((statement,), scope, True), "}"]
                    lines += ["}"]
                case _:
                    lines += ["#pragma omp single", "{", *self.block(group, scope, True), "}"]
        return lines

    def loop(self, loop: Loop, scope: dict[str, str], in_threads: bool) -> list[str]:
        folds = None if in_threads else self.sharing.folds(loop, set(scope))
        if folds is None:
            return self.serial_loop(loop, scope, in_threads)
        construct = {"simd": "simd", "tasks": "taskloop grainsize(1)", "taskloop": "taskloop"}.get(loop.style, "")
        if construct.startswith("task"):
            construct = f"parallel master {construct}"
        clauses = "".join(f" reduction({REDUCTIONS[op]}: {name})" for name, op in folds.items())
        pragma = f"#pragma omp {construct or 'parallel for ' + schedule(loop)}{clauses}"
        # clang 22 runs a taskloop whose bounds are crossed for ever, with or without our plugin.
        is_entered = f"if ({self.expr(loop.lower, scope)} < {self.expr(loop.upper, scope)})"
        return [*[is_entered] * ("taskloop" in construct), pragma, *self.serial_loop(loop, scope, True)]

    def serial_loop(self, loop: Loop, scope: dict[str, str], in_threads: bool) -> list[str]:
        return [*self.opening(loop, scope), *self.block(loop.body, {**scope, loop.counter: "index"}, in_threads), "}"]

    def opening(self, loop: Loop, scope: dict[str, str]) -> list[str]:
        wanted = self.kernel.index_type if loop.counter_type == "index" else loop.counter_type
        type = TYPES.get(wanted, "long") if self.layout.fits(loop, wanted) else "long"
        distance = loop.distance if self.layout.fits(loop, "index") else 0
        name = f"far_{loop.counter}" if distance else loop.counter
        lower, upper = (
            self.expr(bound, scope) + f" + {distance}L" * bool(distance) for bound in (loop.lower, loop.upper)
        )
        header = f"{name} = {lower}; {name} < {upper}; {name} += {loop.step}"
        if loop.reverse:
            header = f"{name} = {upper} - 1; {name} >= {lower}; {name} -= {loop.step}"
        near = [f"  long {loop.counter} = {name} - {distance}L;"] * bool(distance)
        return [f"for ({type} {header}) {{", *near]

    def arguments(self) -> dict[str, str]:
        """The declaration of each of the kernel's parameters, and what is passed for it."""
        kernel = self.kernel
        passed = {f"{self.index} {each.name}": f"opaque({each.value})" for each in kernel.parameters if not each.known}
        restrict = "restrict " * (len(self.layout.pools) == len(kernel.arrays) and kernel.seed % 2 == 0)
        for name, place in self.layout.places.items():
            numbers = place.sizes if is_shaped(place) else place.strides
            is_static = place.array.storage in ("static", "local", "padded", "backwards")
            if not is_static:
                passed |= {f"{self.index} {name}_{dim}": f"opaque({number})" for dim, number in enumerate(numbers)}
            rows = "".join(f"[{number if is_static else f'{name}_{dim}'}]" for dim, number in enumerate(numbers) if dim)
            declaration = f"{TYPES[place.array.type]} (*{restrict}{name}){rows * is_shaped(place)}"
            passed[declaration] = f"(void *)(pool_{place.pool} + {place.start + place.offset})"
        return passed

    def functions(self) -> list[str]:
        kernel, passed = self.kernel, self.arguments()
        scope = {parameter.name: "index" for parameter in kernel.parameters}
        if self.sharing.has_team():
            body = ["#pragma omp parallel", "{", *self.team(kernel.body, scope), "}"]
        else:
            body = self.block(kernel.body, scope, False)
        kinds = {type: f"whole_{type}" if kernel.is_exact and is_float(type) else type for type in TYPES}
        pools = [(name, self.layout.places[name].array.type, length) for name, length in self.layout.pools.items()]
        return [
            "__attribute__((noinline))",
            f"void kernel{kernel.seed}({', '.join(passed) or 'void'}) {{",
            *["#pragma clang fp reassociate(on) contract(fast)"] * bool(kernel.fastmath),
            *(f"  const {self.index} {each.name} = {each.value};" for each in kernel.parameters if each.known),
            *body,
            *(f"  record_{kinds[type]}({name});" for name, type in scope.items() if type != "index"),
            "}",
            f"PLAIN void run{kernel.seed}(void) {{",
            f'  printf("kernel {kernel.seed}\\n");',
            *(
                f"  {TYPES[type]} *pool_{name} = make_{kinds[type]}({length}, {16 * length + number});"
                for number, (name, type, length) in enumerate(pools, 1)
            ),
            f"  kernel{kernel.seed}({', '.join(passed.values())});",
            "  show();",
            *(f"  show_{kinds[type]}(pool_{name}, {length});" for name, type, length in pools),
            "}",
        ]


def program(kernels: Sequence[Kernel]) -> str:
    functions = [line for kernel in kernels for line in Writer(kernel).functions()]
    calls = [f"  run{kernel.seed}();" for kernel in kernels]
    main = ["int main(void) {", *calls, "}"]
    return PRELUDE + "\n".join(functions + main) + "\n"
