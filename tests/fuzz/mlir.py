"""Writes kernels as one MLIR program, which prints each kernel's seed and then checksums of all that it may change."""

import re
from collections.abc import Sequence

from .exactness import LARGEST_DATUM
from .layout import Layout, Placement
from .mlir_body import Body, memref_type
from .mlir_parallel import REDUCTIONS, ParallelBody
from .program import BYTES, Kernel, Record, integer_spread, is_float, statements

# By name, so that a program holds only those that it needs.
HELPERS = {
    **REDUCTIONS,
    "omp_set_num_threads": "func.func private @omp_set_num_threads(i32)",
    "zero": "memref.global @zero : memref<index> = dense<0>",
    "opaque": """\
func.func private @opaque(%value: index) -> index attributes {no_inline} {
  %cell = memref.get_global @zero : memref<index>
  %zero = memref.load %cell[] : memref<index>
  %sum = arith.addi %value, %zero : index
  return %sum : index
}""",
    "recorded": "memref.global @recorded : memref<i64> = dense<0>",
    "record": """\
func.func private @record(%value: i64) {
  %cell = memref.get_global @recorded : memref<i64>
  %old = memref.load %cell[] : memref<i64>
  %new = func.call @mix(%old, %value) : (i64, i64) -> i64
  memref.store %new, %cell[] : memref<i64>
  return
}""",
    "mix": """\
func.func private @mix(%hash: i64, %value: i64) -> i64 {
  %factor = arith.constant 6364136223846793005 : i64
  %half = arith.constant 29 : i64
  %sum = arith.addi %hash, %value : i64
  %product = arith.muli %sum, %factor : i64
  %high = arith.shrui %product, %half : i64
  %mixed = arith.xori %product, %high : i64
  return %mixed : i64
}""",
}


def data_kind(type: str, is_exact: bool) -> str:
    return f"whole_{type}" if is_exact and is_float(type) else type


def typed_helpers(type: str, is_exact: bool) -> dict[str, str]:
    bits, kind = f"i{8 * BYTES[type]}", data_kind(type, is_exact)
    if kind != type:
        spread = LARGEST_DATUM + 1
        make = f"%value = arith.sitofp %small : i64 to {type}"
        # In integers, as fast-math would drop a float op whose only effect is on the sign of zero.
        read = f"""%signed = arith.bitcast %value : {type} to {bits}
  %zero = arith.constant 0 : {bits}
  %magnitude = arith.addi %signed, %signed : {bits}
  %is_zero = arith.cmpi eq, %magnitude, %zero : {bits}
  %bits = arith.select %is_zero, %zero, %signed : {bits}"""
    elif is_float(type):
        spread = 1000
        make = f"""%whole = arith.sitofp %small : i64 to {type}
    %scale = arith.constant 0.001 : {type}
    %value = arith.mulf %whole, %scale : {type}"""
        # A NaN's sign and payload are not promised.
        read = f"""%nan = arith.cmpf uno, %value, %value : {type}
  %mark = arith.constant 77.0 : {type}
  %plain = arith.select %nan, %mark, %value : {type}
  %bits = arith.bitcast %plain : {type} to {bits}"""
    else:
        spread = integer_spread(type)
        make = f"%value = arith.{'bitcast' if type == 'i64' else 'trunci'} %small : i64 to {type}"
        read = f"%bits = arith.bitcast %value : {type} to {type}"
    return {
        f"twice_{type}": f"""\
func.func private @twice_{type}(%value: {type}) -> {type} {{
  %sum = arith.add{type[0]} %value, %value : {type}
  return %sum : {type}
}}""",
        f"bits_{kind}": f"""\
func.func private @bits_{kind}(%value: {type}) -> i64 {{
  {read}
  %wide = arith.{"bitcast" if bits == "i64" else "extui"} %bits : {bits} to i64
  return %wide : i64
}}""",
        f"fill_{kind}": f"""\
func.func private @fill_{kind}(%pool: memref<?xi8>, %length: index, %seed: i64) attributes {{no_inline}} {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %spread = arith.constant {spread} : i64
  %all = memref.view %pool[%c0][%length] : memref<?xi8> to memref<?x{type}>
  scf.for %i = %c0 to %length step %c1 iter_args(%state = %seed) -> i64 {{
    %next = func.call @mix(%state, %seed) : (i64, i64) -> i64
    %small = arith.remsi %next, %spread : i64
    {make}
    memref.store %value, %all[%i] : memref<?x{type}>
    scf.yield %next : i64
  }}
  return
}}""",
        f"print_{kind}": f"""\
func.func private @print_{kind}(%pool: memref<?xi8>, %length: index) attributes {{no_inline}} {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seed = arith.constant 1 : i64
  %all = memref.view %pool[%c0][%length] : memref<?xi8> to memref<?x{type}>
  %checksum = scf.for %i = %c0 to %length step %c1 iter_args(%hash = %seed) -> i64 {{
    %value = memref.load %all[%i] : memref<?x{type}>
    %bits = func.call @bits_{kind}(%value) : ({type}) -> i64
    %next = func.call @mix(%hash, %bits) : (i64, i64) -> i64
    scf.yield %next : i64
  }}
  vector.print %checksum : i64
  memref.dealloc %pool : memref<?xi8>
  return
}}""",
    }


for _type in BYTES:
    HELPERS.update(typed_helpers(_type, False) | typed_helpers(_type, True))


def opaque(body: Body, number: int) -> str:
    return body.emit(f"func.call @opaque({body.constant(number, 'index')}) : (index) -> index")


def view(body: Body, place: Placement, name: str) -> None:
    flat, type = f"memref<?x{place.array.type}>", memref_type(place)
    start, span = body.constant(place.start * BYTES[place.array.type], "index"), body.constant(place.span, "index")
    elements = body.emit(f"memref.view %pool_{place.pool}[{start}][{span}] : memref<?xi8> to {flat}")
    is_static, is_dense = "?" not in type, "strided" not in type
    sizes = [str(size) if is_static else opaque(body, size) for size in place.sizes]
    strides = [str(stride) if is_static else opaque(body, stride) for stride in place.strides]
    if is_dense and strides:
        strides[-1] = "1"
    offset = place.offset if is_static or is_dense else opaque(body, place.offset)
    shape = f"offset: [{offset}], sizes: [{', '.join(sizes)}], strides: [{', '.join(strides)}]"
    body.line(f"{name} = memref.reinterpret_cast {elements} to {shape} : {flat} to {type}")


def function(header: str, body: Body) -> str:
    return "\n".join([f"func.func {header} {{", *body.constants.values(), *body.lines, "  return", "}"])


def kernel_function(kernel: Kernel, layout: Layout, signature: dict[str, str], serial: bool) -> str:
    body = (Body if serial else ParallelBody)(kernel, layout)
    for parameter in kernel.parameters:
        value = body.constant(parameter.value, kernel.index_type) if parameter.known else f"%{parameter.name}"
        body.scope[parameter.name] = value, kernel.index_type
        if kernel.index_type == "index":
            body.affine[parameter.name] = "s"
    copies = []
    for name, place in layout.places.items():
        if kernel.makes_views:
            view(body, place, f"%{given_name(place)}")
        if place.array.storage == "local":
            type = memref_type(place)
            body.line(f"%{name} = memref.alloc() : {type}")
            body.line(f"memref.copy %{given_name(place)}, %{name} : {type} to {type}")
            copies += [
                f"memref.copy %{name}, %{given_name(place)} : {type} to {type}",
                f"memref.dealloc %{name} : {type}",
            ]
    parameters = set(body.scope)
    body.whole()
    for line in copies:
        body.line(line)
    for name, (value, type) in body.scope.items():
        if name not in parameters and type != "index":
            bits = body.emit(f"func.call @bits_{data_kind(type, kernel.is_exact)}({value}) : ({type}) -> i64")
            body.line(f"vector.print {bits} : i64")
    arguments = ", ".join(f"{name}: {type}" for name, type in signature.items())
    return function(f"@kernel{kernel.seed}({arguments})", body)


def given_name(place: Placement) -> str:
    return f"given_{place.array.name}" if place.array.storage == "local" else place.array.name


def functions(kernel: Kernel, serial: bool) -> str:
    """The kernel, and a function that sets up its arguments, calls it and prints the checksums."""
    layout = Layout(kernel)
    body = Body(kernel, layout)
    body.line(f'vector.print str "kernel {kernel.seed}\\n"')
    signature, passed, checks = {}, {}, []
    for parameter in kernel.parameters:
        if not parameter.known:
            passed[f"%{parameter.name}"] = body.convert(opaque(body, parameter.value), "index", kernel.index_type)
            signature[f"%{parameter.name}"] = kernel.index_type
    for number, (name, length) in enumerate(layout.pools.items(), 1):
        type = layout.places[name].array.type
        body.line(f"%pool_{name} = memref.alloc({body.constant(length * BYTES[type], 'index')}) : memref<?xi8>")
        kind, pool = data_kind(type, kernel.is_exact), f"%pool_{name}, {body.constant(length, 'index')}"
        seed = body.constant(16 * length + number, "i64")
        body.line(f"func.call @fill_{kind}({pool}, {seed}) : (memref<?xi8>, index, i64) -> ()")
        checks.append(f"func.call @print_{kind}({pool}) : (memref<?xi8>, index) -> ()")
    if kernel.makes_views:
        signature.update({f"%pool_{name}": "memref<?xi8>" for name in layout.pools})
    else:
        for place in layout.places.values():
            view(body, place, f"%{given_name(place)}")
            signature[f"%{given_name(place)}"] = memref_type(place)
    values = ", ".join(passed.get(name, name) for name in signature)
    body.line(f"func.call @kernel{kernel.seed}({values}) : ({', '.join(signature.values())}) -> ()")
    for check in checks:
        body.line(check)
    if any(isinstance(statement, Record) for statement in statements(kernel.body)):
        cell = body.emit("memref.get_global @recorded : memref<i64>")
        body.line(f"vector.print {body.emit(f'memref.load {cell}[] : memref<i64>')} : i64")
        body.line(f"memref.store {body.constant(0, 'i64')}, {cell}[] : memref<i64>")
    return kernel_function(kernel, layout, signature, serial) + "\n" + function(f"@run{kernel.seed}()", body)


def program(kernels: Sequence[Kernel], teams: Sequence[int] = (), is_oracle: bool = False) -> str:
    """Runs the kernels on each number of threads in `teams`, or once.

    For the oracle, no loop is a parallel one, and `main` gives an exit status.
    """
    once = "".join(f"  func.call @run{kernel.seed}() : () -> ()\n" for kernel in kernels)
    choose = "  %team{0} = arith.constant {0} : i32\n  func.call @omp_set_num_threads(%team{0}) : (i32) -> ()\n"
    calls = "".join(choose.format(team) + once for team in teams) or once
    result, end = (
        (" -> i32", "%status = arith.constant 0 : i32\n  return %status : i32") if is_oracle else ("", "return")
    )
    main = f"func.func @main(){result} {{\n{calls}  {end}\n}}"
    text = "\n".join([*(functions(kernel, is_oracle) for kernel in kernels), main])
    missing = dict(HELPERS)
    while needed := sorted(missing.keys() & set(re.findall(r"@(\w+)", text))):
        text += "".join("\n" + missing.pop(name) for name in needed)
    return text + "\n"
