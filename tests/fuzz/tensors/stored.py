"""Steps for tensors that a module stores: resources and globals."""

from collections.abc import Sequence

from .builder import Builder, Step
from .elements import EVERY, I1, NUMBERS, Array, Element
from .program import Machine, Op, Type, Value


def resource(b: Builder) -> None:
    result, name = Type(b.element((I1, *NUMBERS)), b.shape(least=1)), b.symbol("blob")
    array = result.element.sample(b.random, result.shape)
    # A blob starts with its alignment.
    blob = f"0x08000000{result.element.encode(array).tobytes().hex()}"
    declarations = f'{{-# dialect_resources: {{ builtin: {{ {name}: "{blob}" }} }} #-}}'
    b.op(f"arith.constant dense_resource<{name}> : {result}", result, lambda: array, declarations=declarations)


def state(b: Builder, stem: str, elements: Sequence[Element] = EVERY) -> tuple[str, Value]:
    """The name of a mutable global, and a value that has its type and first content."""
    known = [name for name in b.globals if stem in name]
    if known and b.chance(0.8):
        name = b.random.choice(known)
    else:
        like, name = b.any_tensor(elements, least=1), b.symbol(stem)
        b.globals[name] = b.value(Type(like.element, like.shape), like.element.sample(b.random, like.shape))
    return name, b.globals[name]


def use_state(b: Builder, name: str, first: Value, declaration: str, load: str, store: str) -> None:
    """Loads, stores, or does both with other steps between. `$V` in `store` stands for the value."""
    loads, stores = b.random.choice([(True, False), (False, True), (True, True), (True, True)])
    if loads:
        op = b.compound(f"$R = {load}", [first.type], lambda machine: [machine.globals.get(name, first.sample)])
        op.declarations = declaration
    if loads and stores:
        b.grow(1)
    if stores:
        stored = b.exactly(first.type)

        def run(machine: Machine) -> list[Array]:
            machine.globals[name] = machine[stored]
            machine.stores += 1
            return []

        b.add(Op(store.replace("$V", stored.name), [], run, b.step, declarations=declaration))


def mutable_global(b: Builder) -> None:
    name, first = state(b, "global")
    content = f"{first.element.dense(first.sample)} : {first.type}"
    declaration = f"ml_program.global private mutable @{name}({content}) : {first.type}"
    load = f"ml_program.global_load @{name} : {first.type}"
    use_state(b, name, first, declaration, load, f"ml_program.global_store @{name} = $V : {first.type}")


def constant_global(b: Builder) -> None:
    result, name = Type(b.element(), b.shape(least=1)), b.symbol("weights")
    array = result.element.sample(b.random, result.shape)
    declaration = f"ml_program.global private @{name}({result.element.dense(array)} : {result}) : {result}"
    b.op(f"ml_program.global_load_const @{name} : {result}", result, lambda: array, declarations=declaration)


STEPS: list[Step] = [resource, mutable_global, mutable_global, constant_global]
