"""Prints a program of random loop constructs, with CHECK lines that plain Python loops worked out."""

import itertools
import random
import sys
from dataclasses import dataclass

WIDTHS = {"i8": 8, "i16": 16, "i32": 32, "i64": 64, "index": 64}
SCHEDULES = ["static", "dynamic", "guided"]
MIX = 0x1F3D5B79A7


@dataclass
class Loop:
    lower: int
    upper: int
    step: int

    def values(self, inclusive: bool) -> range:
        beyond = (1 if self.step > 0 else -1) if inclusive else 0
        return range(self.lower, self.upper + beyond, self.step)


def random_loop(rng: random.Random, width: int) -> Loop:
    """A short loop: near an end of its type, across the whole type, or empty."""
    least, greatest = -(1 << width - 1), (1 << width - 1) - 1
    if rng.random() < 0.25:
        first, last = least + rng.randint(0, 1), greatest - rng.randint(0, 1)
        step = greatest // rng.randint(1, 5)
    else:
        first = rng.choice([least, -7, 0, greatest - 20])
        last, step = first + rng.randint(0, 20), rng.choice([1, 1, 2, 3, 7])
    if rng.random() < 0.1:
        first, last = last, first
    return Loop(first, last, step) if rng.random() < 0.6 else Loop(last, first, -step)


def random_wrappers(rng: random.Random) -> tuple[list[str], list[str]]:
    """The regions around a loop construct, and its wrappers."""
    team = f"omp.parallel num_threads(%threads{rng.randint(1, 5)} : i32)"
    league = f"omp.teams num_teams(to %threads{rng.randint(1, 5)} : i32)"
    size = f"%threads{rng.randint(1, 5)} : i32"
    kind = rng.choice(SCHEDULES)
    shared = "omp.wsloop " + rng.choice(["", "ordered(0) "])
    shared += rng.choice(["", "schedule(runtime)", f"schedule({kind})", f"schedule({kind} = {size})"])
    spread = "omp.distribute" + rng.choice(["", f" dist_schedule_static dist_schedule_chunk_size({size})"])
    tasks = "omp.taskloop" + rng.choice(["", f" grainsize({size})", f" num_tasks({size})"])
    return rng.choice(
        [
            ([team], [shared]),
            ([team], [shared]),
            ([team], [shared, "omp.simd"]),
            ([], ["omp.simd"]),
            ([league], [spread]),
            ([league, team], [spread, shared]),
            ([team, "omp.single"], [tasks]),
            ([team, "omp.single"], [tasks, "omp.simd"]),
        ]
    )


def signed(value: int) -> int:
    return (value + (1 << 63)) % (1 << 64) - (1 << 63)


def case(rng: random.Random, number: int) -> str:
    ty, inclusive = rng.choice(list(WIDTHS)), rng.random() < 0.5
    loops = [random_loop(rng, WIDTHS[ty]) for _ in range(rng.randint(1, 3))]
    collapsed = rng.randint(1, len(loops))
    tiles = [rng.randint(1, 4) for _ in range(rng.randint(collapsed, len(loops)))] if rng.random() < 0.2 else []
    regions, wrappers = random_wrappers(rng)

    lines = [f"func.func @case{number}() {{", "%sums = memref.alloca() : memref<2xi64>"]
    lines += [f"%threads{count} = arith.constant {count} : i32" for count in range(1, 6)]
    lines += [f"%at{place} = arith.constant {place} : index" for place in range(2)]
    lines += [f"%{name} = arith.constant {value} : i64" for name, value in [("h0", 0), ("one", 1), ("mix", MIX)]]
    lines += [f"memref.store %h0, %sums[%at{place}] : memref<2xi64>" for place in range(2)]
    for level, loop in enumerate(loops):
        for name, value in vars(loop).items():
            if rng.random() < 0.5:
                lines.append(f"%{name}{level} = arith.constant {value} : {ty}")
            else:
                lines.append(f"%known_{name}{level} = arith.constant {value} : {ty}")
                lines.append(f"%{name}{level} = func.call @hide_{ty}(%known_{name}{level}) : ({ty}) -> {ty}")

    def each(name: str) -> str:
        return ", ".join(f"%{name}{level}" for level in range(len(loops)))

    lines += [f"{opening} {{" for opening in regions + wrappers]
    lines.append(
        f"omp.loop_nest ({each('i')}) : {ty} = ({each('lower')}) to ({each('upper')}) {'inclusive ' * inclusive}"
        f"step ({each('step')}) collapse({collapsed}) {f'tiles({str(tiles)[1:-1]})' if tiles else ''} {{"
    )
    for level in range(len(loops)):
        widen = {"i64": "arith.bitcast", "index": "arith.index_cast"}.get(ty, "arith.extsi")
        lines.append(f"%wide{level} = {widen} %i{level} : {ty} to i64")
        lines.append(f"%sum{level} = arith.addi %h{level}, %wide{level} : i64")
        lines.append(f"%odd{level} = arith.addi %sum{level}, %mix : i64")
        lines.append(f"%h{level + 1} = arith.muli %sum{level}, %odd{level} : i64")
    for place, value in enumerate(["%one", f"%h{len(loops)}"]):
        lines.append(f"memref.atomic_rmw addi {value}, %sums[%at{place}] : (i64, memref<2xi64>) -> i64")
    composite = " {omp.composite}" if len(wrappers) > 1 else ""
    lines += ["omp.yield", "}"] + ["}" + composite] * len(wrappers)
    for opening in reversed(regions):
        is_part = opening.startswith("omp.parallel") and wrappers[0].startswith("omp.distribute")
        lines += ["omp.terminator", "}" + (composite if is_part else "")]

    hashes = []
    for point in itertools.product(*(loop.values(inclusive) for loop in loops)):
        mixed = 0
        for value in point:
            mixed = (mixed + value) * (mixed + value + MIX)
        hashes.append(mixed)
    for place, expected in enumerate([len(hashes), signed(sum(hashes))]):
        lines.append(f"%total{place} = memref.load %sums[%at{place}] : memref<2xi64>")
        lines.append(f"vector.print %total{place} : i64")
        lines.append(f"// CHECK{'-NEXT' if number or place else ''}: {{{{^}}}}{expected}{{{{$}}}}")
    return "\n".join([*lines, "return", "}"])


def main(seed: int, count: int) -> None:
    rng = random.Random(seed)
    for ty in WIDTHS:
        print(f'memref.global "private" @cell_{ty} : memref<{ty}> = uninitialized')
        print(f"func.func private @hide_{ty}(%x: {ty}) -> {ty} {{")
        print(f"%cell = memref.get_global @cell_{ty} : memref<{ty}>\nmemref.store %x, %cell[] : memref<{ty}>")
        print(f"omp.flush\n%y = memref.load %cell[] : memref<{ty}>\nreturn %y : {ty}\n}}")
    for number in range(count):
        print(case(rng, number))
    print(
        "func.func @main() {", *(f"call @case{number}() : () -> ()" for number in range(count)), "return\n}", sep="\n"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
