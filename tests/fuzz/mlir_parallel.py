"""Writes a kernel's parallel loops with `scf.parallel` and the `omp` dialect."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from .layout import Layout
from .mlir_body import Body
from .program import BYTES, Block, Kernel, Loop, is_float
from .sharing import IDENTITIES, Sharing

SCHEDULES = ["", "static = {}", "dynamic = {}", "guided", "dynamic", "guided = {}", "runtime", "auto"]
REDUCTIONS = {
    f"{op}_{type}": f"""\
omp.declare_reduction @{op}_{type} : {type} init {{
^init(%mold: {type}):
  %identity = arith.constant {float(identity) if is_float(type) else identity} : {type}
  omp.yield(%identity : {type})
}} combiner {{
^combine(%left: {type}, %right: {type}):
  %both = arith.{op} %left, %right : {type}
  omp.yield(%both : {type})
}}"""
    for op, identity in IDENTITIES.items()
    for type in BYTES
}


class ParallelBody(Body):
    def __init__(self, kernel: Kernel, layout: Layout) -> None:
        super().__init__(kernel, layout)
        self.sharing = Sharing(kernel, layout)

    @contextmanager
    def construct(self, opening: str) -> Iterator[None]:
        with self.region(opening):
            self.in_threads = True
            yield
            self.line("omp.terminator")

    def whole(self) -> None:
        if self.sharing.has_team():
            with self.construct("omp.parallel"):
                self.team(self.kernel.body)
        else:
            super().whole()

    def team(self, block: Block) -> None:
        for role, group in self.sharing.roles(block):
            match role, group:
                case "shared", [Loop() as loop]:
                    self.loop_nest(self.worksharing(loop), loop, {}, [])
                case "repeated", [Loop() as loop]:
                    with self.counting(loop):
                        self.team(loop.body)
                case "sections", _:
                    with self.construct("omp.sections"):
                        for statement in group:
                            with self.construct("omp.section"):
                                self.block((statement,))
                case _:
                    with self.construct("omp.single"):
                        self.block(group)

    @contextmanager
    def counting(self, loop: Loop) -> Iterator[None]:
        type = self.counter_type(loop)
        bounds, step = self.bounds(loop, type), self.constant(loop.step, type)
        with self.region(f"scf.for %{loop.counter} = {bounds[0]} to {bounds[1]} step {step} : {type}"):
            self.define_counter(loop, type, bounds if loop.reverse else None)
            yield

    def loop(self, loop: Loop) -> None:
        folds = None if self.in_threads else self.sharing.folds(loop, set(self.scope))
        if folds is None:
            super().loop(loop)
        elif loop.style == "parallel":
            self.scf_parallel(loop, folds)
        elif loop.style == "tasks" and not folds:
            construct = self.construct
            with construct("omp.parallel"), construct("omp.single"), self.counting(loop), construct("omp.task"):
                self.block(loop.body)
        else:
            self.omp_loop(loop, folds)

    def scf_parallel(self, loop: Loop, folds: dict[str, str]) -> None:
        loops, names = self.sharing.collapsed(loop), list(folds)
        bounds = [self.bounds(each, "index") for each in loops]
        counters, steps = (f"%{each.counter}" for each in loops), (self.constant(each.step, "index") for each in loops)
        header = "scf.parallel ({}) = ({}) to ({}) step ({})".format(
            *map(", ".join, [counters, *zip(*bounds, strict=True), steps])
        )
        if folds:
            header += f" init ({', '.join(self.scope[name][0] for name in names)}) -> ({self.types(names)})"
        with self.defining(names), self.region(header):
            for each, its_bounds in zip(loops, bounds, strict=True):
                self.define_counter(each, "index", its_bounds if each.reverse else None)
            for name, op in folds.items():
                type = self.scope[name][1]
                self.scope[name] = self.constant(IDENTITIES[op], type), type
            self.block(loops[-1].body)
            for at, (name, op) in enumerate(folds.items()):
                type, (left, right) = self.scope[name][1], (self.fresh(), self.fresh())
                with self.region("," if at else f"scf.reduce({self.listed(names)})"):
                    self.line(f"^combine({left}: {type}, {right}: {type}):")
                    self.line(f"scf.reduce.return {self.operation(op, f'{left}, {right}', type)} : {type}")

    def worksharing(self, loop: Loop) -> str:
        kind = SCHEDULES[loop.variant % len(SCHEDULES)].format(f"{self.constant(loop.variant % 5 + 1, 'i32')} : i32")
        return f"omp.wsloop schedule({kind})" if kind else "omp.wsloop"

    def omp_loop(self, loop: Loop, folds: dict[str, str]) -> None:
        cells = []
        for name in folds:
            value, type = self.scope[name]
            cells.append(self.emit(f"memref.alloc() : memref<{type}>"))
            self.line(f"memref.store {value}, {cells[-1]}[] : memref<{type}>")
        if loop.style == "simd":
            self.loop_nest("omp.simd", loop, folds, cells)
        elif loop.style == "taskloop" and not folds:
            clause = ["", "grainsize({} : i32)", "num_tasks({} : i32)"][loop.variant % 7 % 3]
            with self.construct("omp.parallel"), self.construct("omp.single"):
                self.loop_nest(f"omp.taskloop {clause.format(self.constant(3, 'i32'))}", loop, folds, cells)
        else:
            with self.construct("omp.parallel"):
                self.loop_nest(self.worksharing(loop), loop, folds, cells)
        for name, cell in zip(folds, cells, strict=True):
            type = self.scope[name][1]
            self.scope[name] = self.emit(f"memref.load {cell}[] : memref<{type}>"), type
            self.line(f"memref.dealloc {cell} : memref<{type}>")

    def loop_nest(self, wrapper: str, loop: Loop, folds: dict[str, str], cells: Sequence[str]) -> None:
        loops = self.sharing.collapsed(loop)
        type = self.counter_type(loop) if len(set(map(self.counter_type, loops))) == 1 else "index"
        walks = [self.walk(each, *self.bounds(each, type), type) for each in loops]
        counters, ranges = ", ".join(f"%{each.counter}" for each in loops), map(", ".join, zip(*walks, strict=True))
        header = "omp.loop_nest ({}) : {} = ({}) to ({}) step ({})".format(counters, type, *ranges)
        own = {name: (self.fresh(), self.scope[name][1]) for name in folds}
        if folds:
            items = (
                f"@{folds[name]}_{own[name][1]} {cell} -> {own[name][0]}" for name, cell in zip(own, cells, strict=True)
            )
            wrapper += f" reduction({', '.join(items)} : {', '.join(f'memref<{held}>' for _, held in own.values())})"
        with self.region(wrapper), self.region(header + " collapse(2)" * (len(loops) > 1)):
            self.in_threads = True
            for each in loops:
                self.define_counter(each, type)
            for name, (cell, held) in own.items():
                self.scope[name] = self.emit(f"memref.load {cell}[] : memref<{held}>"), held
            self.block(loops[-1].body)
            for name, (cell, held) in own.items():
                self.line(f"memref.store {self.scope[name][0]}, {cell}[] : memref<{held}>")
            self.line("omp.yield")
