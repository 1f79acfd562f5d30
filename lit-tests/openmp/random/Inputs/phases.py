"""Prints a program of random parallel regions in serial loops, with CHECK lines that a serial run worked out.

A step reads one array backwards and adds it to another, so a thread needs what others wrote in earlier steps.
"""

import random
import sys

LENGTH, ARRAYS, MODULUS = 23, 4, 10007
ARRAY = f"memref<{LENGTH}xindex>"


def step(rng: random.Random, done: list[tuple[int, int]]) -> list[str]:
    source, target = rng.sample(range(ARRAYS), 2)
    done.append((source, target))
    body = [
        "%back = arith.subi %last, %i : index",
        f"%x = memref.load %{rng.choice(['array', 'array', 'hidden'])}{source}[%back] : {ARRAY}",
        f"%y = memref.load %array{target}[%i] : {ARRAY}",
        "%tripled = arith.muli %y, %c3 : index",
        "%sum = arith.addi %x, %tripled : index",
        "%new = arith.remui %sum, %modulus : index",
        f"memref.store %new, %array{target}[%i] : {ARRAY}",
    ]
    if rng.random() < 0.2:
        return ["omp.single {", "scf.for %i = %c0 to %length step %c1 {", *body, "}", "omp.terminator", "}"]
    nowait = rng.choice(["", "nowait"])
    opening = f"omp.wsloop {nowait} {rng.choice(['', 'schedule(dynamic)'])} {{"
    nest = "omp.loop_nest (%i) : index = (%c0) to (%length) step (%c1) {"
    return [opening, nest, *body, "omp.yield", "}", "}"] + ["omp.barrier"] * (bool(nowait) + (rng.random() < 0.2))


def serial(rng: random.Random, depth: int, done: list[tuple[int, int]]) -> list[str]:
    lines = []
    for _ in range(rng.randint(1, 3)):
        if depth < 2 and rng.random() < 0.4:
            times, once = rng.choice([0, 1, 3]), []
            lines += [f"scf.for %t{depth} = %c0 to %c{times} step %c1 {{", *serial(rng, depth + 1, once), "}"]
            done += once * times
        else:
            lines.append(f"omp.parallel num_threads(%{rng.choice(['five'] * 6 + ['two'])} : i32) {{")
            for _ in range(rng.randint(1, 3)):
                lines += step(rng, done)
            lines += ["omp.terminator", "}"]
    return lines


def case(rng: random.Random, number: int) -> str:
    constants = {"c0": 0, "c1": 1, "c3": 3, "length": LENGTH, "last": LENGTH - 1, "modulus": MODULUS}
    lines = [f"func.func @case{number}(%always: i1) {{"]
    lines += [f"%{name} = arith.constant {value} : index" for name, value in constants.items()]
    lines += ["%two = arith.constant 2 : i32", "%five = arith.constant 5 : i32"]
    for array in range(ARRAYS):
        lines.append(f"%array{array} = memref.alloca() : {ARRAY}")
        lines.append(f"%hidden{array} = arith.select %always, %array{array}, %array0 : {ARRAY}")
        lines.append(f"scf.for %i = %c0 to %length step %c1 {{\nmemref.store %i, %array{array}[%i] : {ARRAY}\n}}")
    done: list[tuple[int, int]] = []
    lines += serial(rng, 0, done)

    arrays = [list(range(LENGTH)) for _ in range(ARRAYS)]
    for source, target in done:
        arrays[target] = [(x + 3 * y) % MODULUS for x, y in zip(reversed(arrays[source]), arrays[target], strict=True)]
    for array, values in enumerate(arrays):
        lines.append(f"call @print_sum(%array{array}) : ({ARRAY}) -> ()")
        expected = sum(place * value for place, value in enumerate(values, 1))
        lines.append(f"// CHECK{'-NEXT' if number or array else ''}: {{{{^}}}}{expected}{{{{$}}}}")
    return "\n".join([*lines, "return", "}"])


def main(seed: int, count: int) -> None:
    rng = random.Random(seed)
    print(f"""func.func @print_sum(%a: {ARRAY}) {{
      %c0 = arith.constant 0 : index
      %total = affine.for %i = 1 to {LENGTH + 1} iter_args(%sum = %c0) -> index {{
        %x = affine.load %a[%i - 1] : {ARRAY}
        %weighted = arith.muli %x, %i : index
        %next = arith.addi %sum, %weighted : index
        affine.yield %next : index
      }}
      vector.print %total : index
      return
    }}""")
    for number in range(count):
        print(case(rng, number))
    calls = (f"call @case{number}(%true) : (i1) -> ()" for number in range(count))
    print("func.func @main() {\n%true = arith.constant true", *calls, "return\n}", sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
