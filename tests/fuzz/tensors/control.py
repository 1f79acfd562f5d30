"""Steps that pass values through calls, loops, conditions and branches."""

from collections.abc import Callable, Sequence

import numpy as np

from .builder import Builder, Step, Unfit
from .elements import I32, INDEX, Array, require
from .program import Block, Function, Machine, Type, Value, names, parameters, scalar, typed, types
from .values import updated

Run = Callable[[Machine], Sequence[Array]]


def some_values(b: Builder) -> list[Value]:
    """Mostly tensors, often of one type so that they can change places, and perhaps one twice."""
    values = [b.any_tensor()]
    for _ in range(b.random.choice([0, 0, 1, 1, 2])):
        other = b.known(lambda it: it.type.kind != "tensor", 0.2)
        values.append(other or (b.exactly(values[0].type) if b.chance(0.6) else b.any_tensor()))
    return values


def types_of(values: Sequence[Value]) -> list[Type]:
    return [value.type for value in values]


def fill(b: Builder, block: Block, like: Sequence[Value]) -> None:
    """Gives the open block some ops, and results like these values."""
    b.grow(b.random.choice([0, 1, 1, 2, 2, 3]))
    block.results = [b.exactly(value.type, 0.95) for value in like]


def body(b: Builder, arguments: Sequence[Value], like: Sequence[Value], may_branch: bool = False) -> Block:
    with b.block(arguments, may_branch) as block:
        fill(b, block, like)
    return block


def counter(b: Builder) -> Value:
    """One like a loop's counter."""
    return b.value(scalar(INDEX), np.array(0))


def bindings(arguments: Sequence[Value], values: Sequence[object]) -> str:
    return names([f"{argument} = {value}" for argument, value in zip(arguments, values, strict=True)])


def looping(block: Block, start: Sequence[Value], end: Value, first: int = 0, step: int = 1) -> Run:
    def run(machine: Machine) -> Sequence[Array]:
        carried = machine.read(start)
        for count in range(first, int(machine[end]), step):
            carried = machine.run(block, [np.array(count), *carried])
        return carried

    return run


def trips(b: Builder) -> Value:
    return b.position(4) if b.chance(0.3) else b.index(b.random.choice([0, 1, 2, 3, 3, 4, 5]))


def call(b: Builder) -> None:
    known = [function for scope in b.scopes for function in scope.functions]
    if known and b.chance(0.5):
        function = b.random.choice(known)
        operands = [b.exactly(argument.type) for argument in function.body.arguments]
    else:
        operands = some_values(b)
        with b.block(operands, may_branch=True) as block:
            b.grow(b.random.randint(0, 3))
            block.results = some_values(b)
        attributes = " attributes {no_inline}" * b.chance(0.5)
        function = Function(b.symbol("function"), block, "private " * b.chance(0.7), attributes)
        b.scopes[-1].functions.append(function)
    op = b.compound("", types_of(function.body.results), lambda it: it.run(function.body, it.read(operands)))
    op.callee, op.call_arguments = function, operands


def for_loop(b: Builder) -> None:
    start, end, first, step = some_values(b), trips(b), b.random.choice([0, 0, 1]), b.random.choice([1, 1, 2])
    bounds = f"{b.index(first)} to {end} step {b.index(step)}"
    block = body(b, [counter(b), *start], start)
    text = (
        f"$R = scf.for {block.arguments[0]} = {bounds} iter_args({bindings(block.arguments[1:], start)})"
        f" -> ({types(start)}) {{\n$0\n  scf.yield {typed(block.results)}\n}}"
    )
    b.compound(text, types_of(start), looping(block, start, end, first, step), block)


def affine_loop(b: Builder) -> None:
    start, count = some_values(b), b.random.randint(0, 4)
    block = body(b, [counter(b), *start], start)
    text = (
        f"$R = affine.for {block.arguments[0]} = 0 to {count} iter_args({bindings(block.arguments[1:], start)})"
        f" -> ({types(start)}) {{\n$0\n  affine.yield {typed(block.results)}\n}}"
    )
    b.compound(text, types_of(start), looping(block, start, b.value(scalar(INDEX), np.array(count))), block)


def two_part_loop(test: Block, rest: Block, start: Sequence[Value], end: Value) -> Run:
    """`test` runs once more than `rest`, and gives the loop's results."""

    def run(machine: Machine) -> Sequence[Array]:
        carried = machine.run(test, [np.array(0), *machine.read(start)])
        for count in range(int(machine[end])):
            carried = machine.run(test, [np.array(count + 1), *machine.run(rest, [np.array(count), *carried])])
        return carried

    return run


def while_loop(b: Builder) -> None:
    start, end, zero, one = some_values(b), trips(b), b.index(0), b.index(1)
    passed = start if b.chance(0.6) else some_values(b)
    test = body(b, [counter(b), *start], passed)
    rest = body(b, [counter(b), *passed], start)
    more, following = b.fresh("%more"), b.fresh("%next")
    text = (
        f"{b.fresh('%count')}, $R = scf.while ({bindings(test.arguments, [zero, *start])})"
        f" : ({types(test.arguments)}) -> ({types(rest.arguments)}) {{\n$0\n"
        f"  {more} = arith.cmpi slt, {test.arguments[0]}, {end} : index\n"
        f"  scf.condition({more}) {typed([test.arguments[0], *test.results])}\n"
        f"}} do {{\n^bb0({parameters(rest.arguments)}):\n$1\n"
        f"  {following} = arith.addi {rest.arguments[0]}, {one} : index\n"
        f"  scf.yield {following}, {names(rest.results)} : {types(test.arguments)}\n}}"
    )
    b.compound(text, types_of(passed), two_part_loop(test, rest, start, end), test, rest)


def growing_loop(b: Builder) -> None:
    """The carried tensor has another size in each round."""
    piece, count = b.any_tensor(ranks=(1, 2)), b.random.randint(0, 3)
    open_type = Type(piece.element, piece.shape, piece.type.dynamic | {0})
    start, carried, longer = b.cast(piece, open_type), b.fresh("%t"), b.fresh("%t")
    piece = b.tensor(piece.element, piece.shape)
    text = (
        f"scf.for {b.fresh('%i')} = {b.index(0)} to {b.index(count)} step {b.index(1)}"
        f" iter_args({carried} = {start}) -> ({open_type}) {{\n"
        f"  {longer} = tensor.concat dim(0) {piece}, {carried} : ({piece.type}, {open_type}) -> {open_type}\n"
        f"  scf.yield {longer} : {open_type}\n}}"
    )
    result = Type(piece.element, ((count + 1) * piece.shape[0], *piece.shape[1:]), open_type.dynamic)
    b.op(text, result, lambda piece, start: np.concatenate([piece] * count + [start]), piece, start)


def forall(b: Builder) -> None:
    """Each iteration takes its own row of the shared tensor, and writes it back."""
    whole = b.any_tensor(ranks=(2, 3), least=1)
    rows = b.random.randint(max(min(whole.shape[0], 4) - 1, 0), min(whole.shape[0], 4))
    row_type, shared, end = Type(whole.element, whole.shape[1:]), b.fresh("%shared"), b.index(rows)
    first_row = b.value(row_type, whole.sample[0])
    block = body(b, [counter(b), first_row], [first_row])
    (index, row), zeros = block.arguments, whole.rank - 1
    at = f"[{names([index] + [0] * zeros)}] [{names([1, *row_type.shape])}] [{names([1] * whole.rank)}]"
    text = (
        f"$R = scf.forall ({index}) in ({end}) shared_outs({shared} = {whole}) -> ({whole.type}) {{\n"
        f"  {row} = tensor.extract_slice {shared}{at} : {whole.type} to {row_type}\n$0\n  scf.forall.in_parallel {{\n"
        f"    tensor.parallel_insert_slice {block.results[0]} into {shared}{at} : {row_type} into {whole.type}\n"
        "  }\n}"
    )

    def run(machine: Machine) -> Sequence[Array]:
        result, stores = machine[whole], machine.stores
        for number in range(rows):
            result = updated(result, (number,), machine.run(block, [np.array(number), result[number]])[0])
        # Iterations run in any order, so a store to a global would be a race.
        require(machine.stores == stores)
        return [result]

    b.compound(text, [whole.type], run, block)


def if_else(b: Builder) -> None:
    like, condition = some_values(b), b.condition()
    then, otherwise = body(b, [], like), body(b, [], like)
    text = (
        f"$R = scf.if {condition} -> ({types(like)}) {{\n$0\n  scf.yield {typed(then.results)}\n"
        f"}} else {{\n$1\n  scf.yield {typed(otherwise.results)}\n}}"
    )
    b.compound(text, types_of(like), lambda it: it.run(then if it[condition] else otherwise), then, otherwise)


def index_switch(b: Builder) -> None:
    like, choice = some_values(b), b.position(3)
    blocks = [body(b, [], like) for _ in range(3)]
    text = f"$R = scf.index_switch {choice} -> {types(like)}"
    for number, label in enumerate(["case 0", "case 1", "default"]):
        text += f"\n{label} {{\n${number}\n  scf.yield {typed(blocks[number].results)}\n}}"
    b.compound(text, types_of(like), lambda it: it.run(blocks[int(it[choice])]), *blocks)


def execute_region(b: Builder) -> None:
    like = some_values(b)
    block = body(b, [], like, may_branch=True)
    text = f"$R = scf.execute_region -> ({types(like)}) {{\n$0\n  scf.yield {typed(block.results)}\n}}"
    b.compound(text, types_of(like), lambda it: it.run(block), block)


def target(label: str, values: Sequence[Value]) -> str:
    return f"{label}({typed(values)})" if values else label


def heading(label: str, block: Block) -> str:
    return f"{label}({parameters(block.arguments)}):" if block.arguments else f"{label}:"


def branch(b: Builder) -> None:
    """Two or three ways that join again. One may lead straight to the join."""
    if not b.scopes[-1].may_branch:
        raise Unfit
    like, join, count = some_values(b), b.fresh("^join"), b.random.choice([2, 2, 3])
    choice = b.condition() if count == 2 else b.between(scalar(I32), 0, 2)
    passed: list[list[Value]] = []
    blocks, targets, rest = [], [], ""
    for number in range(count):
        if b.chance(0.25):
            passed.append([])
            blocks.append(Block(results=[b.exactly(value.type) for value in like]))
            targets.append(target(join, blocks[-1].results))
        else:
            label = b.fresh("^way")
            passed.append(some_values(b) if b.chance(0.5) else [])
            blocks.append(body(b, passed[-1], like, may_branch=True))
            targets.append(target(label, passed[-1]))
            rest += f"{heading(label, blocks[-1])}\n${number}\n  cf.br {target(join, blocks[-1].results)}\n"
    if count == 2:
        text = f"cf.cond_br {choice}, {targets[1]}, {targets[0]}"
    else:
        text = f"cf.switch {choice} : i32, [default: {targets[2]}, 0: {targets[0]}, 1: {targets[1]}]"

    def run(machine: Machine) -> Sequence[Array]:
        way = int(machine[choice])
        return machine.run(blocks[way], machine.read(passed[way]))

    b.compound(f"{text}\n{rest}{join}($P):", types_of(like), run, *blocks)


def branch_loop(b: Builder) -> None:
    if not b.scopes[-1].may_branch:
        raise Unfit
    start, end, zero, one = some_values(b), trips(b), b.index(0), b.index(1)
    test = body(b, [counter(b), *start], start, may_branch=True)
    rest = body(b, [counter(b), *start], start, may_branch=True)
    top, again, done, more, following = map(b.fresh, ["^top", "^again", "^done", "%more", "%next"])
    text = (
        f"cf.br {target(top, [zero, *start])}\n{heading(top, test)}\n$0\n"
        f"  {more} = arith.cmpi slt, {test.arguments[0]}, {end} : index\n"
        f"  cf.cond_br {more}, {target(again, [test.arguments[0], *test.results])}, {target(done, test.results)}\n"
        f"{heading(again, rest)}\n$1\n  {following} = arith.addi {rest.arguments[0]}, {one} : index\n"
        f"  cf.br {top}({following}, {names(rest.results)} : {types(test.arguments)})\n{done}($P):"
    )
    b.compound(text, types_of(start), two_part_loop(test, rest, start, end), test, rest)


def recursion(b: Builder) -> None:
    """A function that swaps two tensors and changes one, at each level."""
    first = b.any_tensor(ranks=(1,), least=1)
    second, item, depth = b.exactly(first.type), b.exactly(scalar(first.element)), b.position(min(first.shape[0], 4))
    name, type = b.symbol("recursive"), first.type
    signature = f"({type}, {type}, {item.type}, index) -> {type}"
    declaration = f"""func.func private @{name}(%a: {type}, %b: {type}, %x: {item.type}, %n: index) -> {type} {{
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %done = arith.cmpi eq, %n, %zero : index
  %r = scf.if %done -> {type} {{
    scf.yield %a : {type}
  }} else {{
    %less = arith.subi %n, %one : index
    %changed = tensor.insert %x into %a[%n] : {type}
    %deeper = func.call @{name}(%b, %changed, %x, %less) : {signature}
    %old = tensor.extract %a[%n] : {type}
    %both = tensor.insert %old into %deeper[%less] : {type}
    scf.yield %both : {type}
  }}
  return %r : {type}
}}"""

    def meaning(left: Array, right: Array, item: Array, level: int) -> Array:
        if level == 0:
            return left
        return updated(meaning(right, updated(left, (level,), item), item, level - 1), (level - 1,), left[level])

    text = f"func.call @{name}({first}, {second}, {item}, {depth}) : {signature}"
    b.op(text, type, meaning, first, second, item, depth, declarations=declaration)


def two_returns(b: Builder) -> None:
    """A function that leaves early with its arguments, or late with a new tensor."""
    first = b.any_tensor(ranks=(1,), least=1)
    second, item, early = b.exactly(first.type), b.exactly(scalar(first.element)), b.condition()
    name, type, operands = b.symbol("returns"), first.type, [first, second, item, early]
    declaration = f"""func.func private @{name}(%a: {type}, %b: {type}, %x: {item.type}, %c: i1) -> ({type}, {type}) {{
  %zero = arith.constant 0 : index
  %changed = tensor.insert %x into %a[%zero] : {type}
  cf.cond_br %c, ^early, ^late
^early:
  return %b, %a : {type}, {type}
^late:
  return %changed, %changed : {type}, {type}
}}"""

    def run(machine: Machine) -> Sequence[Array]:
        return machine.read([second, first]) if machine[early] else [updated(machine[first], (0,), machine[item])] * 2

    text = f"$R = func.call @{name}({names(operands)}) : ({types(operands)}) -> ({type}, {type})"
    b.compound(text, [type, type], run).declarations = declaration


STEPS: list[Step] = [
    *[call, call, call, call, for_loop, for_loop, for_loop, if_else, if_else, if_else, while_loop, branch, branch],
    *[affine_loop, growing_loop, forall, index_switch, execute_region, branch_loop, recursion, two_returns],
]
SIMPLE: list[Step] = [call, for_loop, for_loop, if_else]
