"""Writes a program that runs seeded random kernels on sparse tensors and on dense ones, and counts the differences.

Usage: sparse_kernels.py SEED COUNT. The program goes after heap.mlir.
"""

import random
import sys

SIZE = 4
FORMATS = {
    0: [],
    1: ["(i) -> (i : compressed)", "(i) -> (i : dense)"],
    2: [
        "(i, j) -> (i : dense, j : compressed)",
        "(i, j) -> (j : dense, i : compressed)",
        "(i, j) -> (i : compressed, j : compressed)",
        "(i, j) -> (i : compressed, j : dense)",
        "(i, j) -> (i : compressed(nonunique), j : singleton)",
        "(i, j) -> (i floordiv 2 : dense, j floordiv 2 : compressed, i mod 2 : dense, j mod 2 : dense)",
    ],
}
# The loops that index each input, and then the output.
NESTS = [
    "i i",
    "i i i",
    "i .",
    "i i .",
    "ij ij",
    "ij ij ij",
    "ij ji ij",
    "ij i",
    "ij j i",
    "ij .",
    "i j ij",
    "ik kj ij",
]
OPS = {
    "i32": ["addi", "subi", "muli", "addi", "subi", "muli", "maxsi", "minsi", "andi", "ori", "xori"],
    "f64": ["addf", "subf", "mulf", "addf", "subf", "mulf", "maximumf", "minimumf"],
}


def number(value: int, element: str) -> str:
    return str(value if element == "i32" else float(value))


def tensor_type(rank: int, element: str, format: str | None = None) -> str:
    encoding = f", #sparse_tensor.encoding<{{map = {format}}}>" if format else ""
    return f"tensor<{f'{SIZE}x' * rank}{element}{encoding}>"


def elements(rng: random.Random, rank: int, element: str) -> str:
    if rank == 0:
        return number(rng.choice([0, 0, 0, -3, -1, 1, 2]), element)
    return f"[{', '.join(elements(rng, rank - 1, element) for _ in range(SIZE))}]"


def body(rng: random.Random, inputs: int, element: str) -> str:
    lines = [f"%constant = arith.constant {number(rng.choice([0, 0, 2, -1]), element)} : {element}"]
    values = [f"%x{index}" for index in range(inputs)]

    def combine(lhs: str, rhs: str) -> str:
        result = f"%y{len(lines)}"
        if rng.random() < 0.1:
            compare = "arith.cmpi s" if element == "i32" else "arith.cmpf o"
            widen = "arith.extui" if element == "i32" else "arith.uitofp"
            lines.append(f"{result}_is = {compare}{rng.choice(['lt', 'le', 'gt', 'ge'])}, {lhs}, {rhs} : {element}")
            lines.append(f"{result} = {widen} {result}_is : i1 to {element}")
        else:
            lines.append(f"{result} = arith.{rng.choice(OPS[element])} {lhs}, {rhs} : {element}")
        return result

    term = values[0]
    for other in values[1:] + rng.choices([*values, "%constant"], k=rng.randrange(3)):
        term = combine(*rng.sample([term, other], 2))
    if rng.random() < 0.3:
        lines.append(f"%sum = arith.{OPS[element][0]} %old, {term} : {element}")
        term = "%sum"
    elif rng.random() < 0.4:
        term = combine(*rng.sample([term, "%old"], 2))
    arguments = ", ".join(f"{value}: {element}" for value in [*values, "%old"])
    return "\n".join([f"^bb0({arguments}):", *lines, f"linalg.yield {term} : {element}"])


def kernel(seed: int) -> str:
    rng = random.Random(seed)
    element, indices = rng.choice(list(OPS)), [word.strip(".") for word in rng.choice(NESTS).split()]
    loops, last = sorted(set("".join(indices))), len(indices) - 1
    is_sparse = [place == 0 or rng.random() < 0.4 for place in range(last + 1)]
    formats = [
        rng.choice(FORMATS[len(it)]) if it and sparse else None for it, sparse in zip(indices, is_sparse, strict=True)
    ]
    dense = [tensor_type(len(it), element) for it in indices]
    sparse = [tensor_type(len(it), element, format) for it, format in zip(indices, formats, strict=True)]
    lines = [f"func.func private @kernel{seed}() {{"]
    for place, index in enumerate(indices):
        is_blank = place == last and rng.random() < 0.4
        value = number(0, element) if is_blank else elements(rng, len(index), element)
        lines.append(f"%dense{place} = arith.constant dense<{value}> : {dense[place]}")
        made = f"sparse_tensor.convert %dense{place} : {dense[place]} to"
        lines.append(f"%sparse{place} = {'tensor.empty() :' if is_blank and formats[place] else made} {sparse[place]}")
    maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(index)})>" for index in indices)
    kinds = ", ".join('"parallel"' if loop in indices[last] else '"reduction"' for loop in loops)
    region = body(rng, last, element)
    for name, types in [("dense", dense), ("sparse", sparse)]:
        inputs = ", ".join(f"%{name}{place}" for place in range(last))
        lines.append(
            f"%{name} = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} "
            f"ins({inputs} : {', '.join(types[:last])}) outs(%{name}{last} : {types[last]}) "
            f"{{\n{region}\n}} -> {types[last]}"
        )
    rank = len(indices[last])
    differs = "arith.cmpi ne" if element == "i32" else "arith.cmpf une"
    return (
        "\n".join(lines)
        + f"""
%result = sparse_tensor.convert %sparse : {sparse[last]} to {dense[last]}
%wrong = {differs}, %result, %dense : {dense[last]}
%none = arith.constant dense<false> : tensor<i1>
%any = linalg.reduce {{ arith.ori }} ins(%wrong : {tensor_type(rank, "i1")}) outs(%none : tensor<i1>)
  dimensions = {list(range(rank))}
%differs = tensor.extract %any[] : tensor<i1>
scf.if %differs {{ vector.print str "kernel {seed} differs\\n" }} else {{ vector.print str "same\\n" }}
return
}}"""
    )


def main() -> None:
    first, count = map(int, sys.argv[1:])
    seeds = range(first, first + count)
    print("\n".join(map(kernel, seeds)))
    print("func.func private @test() {", *(f"call @kernel{seed}() : () -> ()" for seed in seeds), "return }", sep="\n")


if __name__ == "__main__":
    main()
