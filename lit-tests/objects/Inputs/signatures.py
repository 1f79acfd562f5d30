"""signatures.py SEED COUNT: writes a C file for check-beside-gcc, with COUNT functions of random signatures.

Each side calls the other's copy of every function. A callee checks each argument, and a caller checks the result.
"""

import random
import sys
from dataclasses import dataclass

SCALARS = ["signed char", "unsigned short", "int", "long", "float", "double", "float", "double"]


@dataclass
class CType:
    name: str
    # How to reach each number in a value of the type.
    leaves: list[str]
    is_promoted: bool = False


def make_types(rng: random.Random) -> list[CType]:
    types = [CType(name, [""], name not in ("int", "long", "double")) for name in SCALARS]
    types.append(CType("__int128", [""]))
    print("typedef float Four __attribute__((vector_size(16)));")
    types.append(CType("Four", [f"[{lane}]" for lane in range(4)]))
    for number in range(16):
        count = rng.randint(1, 5)
        fields = [rng.choice(SCALARS)] * count if rng.random() < 0.5 else rng.choices(SCALARS, k=count)
        body = " ".join(f"{field} f{index};" for index, field in enumerate(fields))
        print(f"typedef struct {{ {body} }} S{number};")
        types.append(CType(f"S{number}", [f".f{index}" for index in range(count)]))
    return types


def fill(ty: CType, name: str, start: int) -> str:
    return f"{ty.name} {name}; " + " ".join(f"{name}{leaf} = {start + at};" for at, leaf in enumerate(ty.leaves))


def check(ty: CType, name: str, start: int) -> str:
    return " ".join(f"CHECKED({name}{leaf} == {start + at});" for at, leaf in enumerate(ty.leaves))


def write_function(rng: random.Random, types: list[CType], number: int) -> None:
    result, named = rng.choice(types), rng.choices(types, k=rng.randint(1, 14))
    unpromoted = [ty for ty in types if not ty.is_promoted and ty.name != "__int128"]
    further = rng.choices(unpromoted, k=rng.randint(1, 8)) if not named[-1].is_promoted and rng.random() < 0.4 else []
    parameters = [f"{ty.name} a{index}" for index, ty in enumerate(named)] + ["..."] * bool(further)
    print(f"static {result.name} f{number}({', '.join(parameters)}) {{")
    if further:
        print(f"  va_list list; va_start(list, a{len(named) - 1});")
    for index, ty in enumerate(further, len(named)):
        print(f"  {ty.name} a{index} = va_arg(list, {ty.name});")
    arguments = list(enumerate(named + further))
    for index, ty in arguments:
        print(" ", check(ty, f"a{index}", 5 * index + 1))
    print(f"  {fill(result, 'result', 120)} return result;\n}}")
    print(f"static void call{number}(void *other) {{")
    for index, ty in arguments:
        print(" ", fill(ty, f"a{index}", 5 * index + 1))
    passed = ", ".join(f"a{index}" for index, _ in arguments)
    print(f"  {result.name} result = ((typeof(f{number}) *)other)({passed}); {check(result, 'result', 120)}\n}}")


def main() -> None:
    rng, count = random.Random(int(sys.argv[1])), int(sys.argv[2])
    print("#include <stdarg.h>\nint printf(const char *, ...);")
    print('#define CHECKED(holds) if (!(holds)) printf("wrong at line %d\\n", __LINE__)')
    types = make_types(rng)
    for number in range(count):
        write_function(rng, types, number)
    print(f"static void *own[] = {{{', '.join(f'f{number}' for number in range(count))}}};")
    print(f"static void call(void **other) {{ {' '.join(f'call{n}(other[{n}]);' for n in range(count))} }}")
    print("#ifdef PEER\nvoid **exchange(void **other) { call(other); return own; }\n#else")
    print('void **exchange(void **);\nint main(void) { call(exchange(own)); printf("done\\n"); }\n#endif')
    print("// CHECK-NOT: wrong\n// CHECK: done")


main()
