"""Steps for the named ops of `linalg` that compute: elementwise ones, contractions, convolutions and pooling."""

from collections.abc import Sequence

import numpy as np

from .arithmetic import binary_ops, erf, quotient, tolerance
from .builder import Builder, Meaning, Step
from .elements import BF16, F16, F32, F64, FLOATS, I1, I8, I16, I32, I64, INTEGERS, NUMBERS, Array, Element
from .program import Value, scalar, typed
from .structured import Access, Nest, Point, Subscript, plain

EXACT: dict[str, Meaning] = {
    "abs": np.abs,
    "ceil": np.ceil,
    "floor": np.floor,
    "negf": np.negative,
    "reciprocal": lambda x: 1 / x,
    "round": lambda x: np.where(np.abs(x - np.trunc(x)) >= 0.5, np.trunc(x) + np.sign(x), np.trunc(x)),
    "sqrt": np.sqrt,
    "square": np.square,
}
INEXACT: dict[str, Meaning] = {
    "exp": np.exp,
    "log": np.log,
    "tanh": np.tanh,
    "erf": erf,
    "rsqrt": lambda x: 1 / np.sqrt(x),
}
# The counters of the two inputs and of the output.
CONTRACTIONS = {
    "dot": "k k ",
    "matvec": "mk k m",
    "vecmat": "k kn n",
    "matmul": "mk kn mn",
    "batch_matvec": "bmk bk bm",
    "batch_vecmat": "bk bkn bn",
    "batch_matmul": "bmk bkn bmn",
    "quantized_matmul": "mk kn mn",
    "quantized_batch_matmul": "bmk bkn bmn",
}
# Likewise. The input's d, h and w slide, by the window's D, H and W. These have several reduction loops.
WINDOWS = {
    "batch_reduce_matmul": "bmk bkn mn",
    "mmt4d": "mkil nkjl mnij",
    "batch_mmt4d": "bmkil bnkjl bmnij",
    "conv_1d": "w W w",
    "conv_2d": "hw HW hw",
    "conv_3d": "dhw DHW dhw",
    "conv_1d_ncw_fcw": "ncw fcW nfw",
    "conv_1d_nwc_wcf": "nwc Wcf nwf",
    "conv_2d_nchw_fchw": "nchw fcHW nfhw",
    "conv_2d_nchw_fchw_q": "nchw fcHW nfhw",
    "conv_2d_nhwc_fhwc": "nhwc fHWc nhwf",
    "conv_2d_nhwc_fhwc_q": "nhwc fHWc nhwf",
    "conv_2d_nhwc_hwcf": "nhwc HWcf nhwf",
    "conv_2d_nhwc_hwcf_q": "nhwc HWcf nhwf",
    "conv_2d_ngchw_fgchw": "ngchw fgcHW ngfhw",
    "conv_2d_ngchw_gfchw": "ngchw gfcHW ngfhw",
    "conv_2d_nhwgc_gfhwc": "nhwgc gfHWc nhwgf",
    "conv_3d_ncdhw_fcdhw": "ncdhw fcDHW nfdhw",
    "conv_3d_ndhwc_dhwcf": "ndhwc DHWcf ndhwf",
    "depthwise_conv_1d_ncw_cw": "ncw cW ncw",
    "depthwise_conv_1d_nwc_wc": "nwc Wc nwc",
    "depthwise_conv_1d_nwc_wcm": "nwc Wcm nwcm",
    "depthwise_conv_2d_nchw_chw": "nchw cHW nchw",
    "depthwise_conv_2d_nhwc_hwc": "nhwc HWc nhwc",
    "depthwise_conv_2d_nhwc_hwc_q": "nhwc HWc nhwc",
    "depthwise_conv_2d_nhwc_hwcm": "nhwc HWcm nhwcm",
    "depthwise_conv_3d_ndhwc_dhwc": "ndhwc DHWc ndhwc",
}
POOLINGS = {
    "ncw": ("sum", "max"),
    "nchw": ("sum", "max"),
    "nwc": ("sum", "max", "min", "max_unsigned", "min_unsigned"),
    "nhwc": ("sum", "max", "min", "max_unsigned", "min_unsigned"),
    "ndhwc": ("sum", "max", "min"),
}
WIDER = {I8: I32, I16: I32, I32: I64, F16: F32, BF16: F32, F32: F64}


def operands_text(inputs: Sequence[Value], outputs: Sequence[Value]) -> str:
    return f"ins({typed(inputs)}) outs({typed(outputs)})"


def named_binary_ops(element: Element) -> dict[str, Meaning]:
    ops = binary_ops(element)
    if element.kind == "float":
        spelled = {"add": "addf", "sub": "subf", "mul": "mulf", "div": "divf", "max": "maximumf", "min": "minimumf"}
        return {name: ops[f"arith.{op}"] for name, op in spelled.items()}
    spelled = {"add": "addi", "sub": "subi", "mul": "muli", "max": "maxsi", "min": "minsi"}
    return {name: ops[f"arith.{op}"] for name, op in spelled.items()} | {"div": lambda a, b: quotient(element, a, b)}


def named_elementwise(b: Builder) -> None:
    first = b.any_tensor(NUMBERS)
    element, inputs = first.element, [first]
    if element in FLOATS and b.chance(0.4):
        name, meaning = b.random.choice(list((EXACT | INEXACT).items()))
    elif b.chance(0.15):
        name, meaning = "select", np.where
        inputs = [b.tensor(I1, first.shape), first, b.tensor(element, first.shape)]
    else:
        name, meaning = b.random.choice(list(named_binary_ops(element).items()))
        inputs.append(b.tensor(element, first.shape))
    allowed = tolerance(element) if name in INEXACT else None
    if b.chance(0.25):
        signed = {"max": "max_signed", "min": "min_signed"}
        name = f"elementwise kind=#linalg.elementwise_kind<{signed.get(name, name)}>"
    target = b.destination(element, first.shape)
    text = f"linalg.{name} {operands_text(inputs, [target])} -> {target.type}"
    b.op(text, target.type, meaning, *inputs, tolerance=allowed)


def multiply_and_add(b: Builder, heading: str, nest: Nest, element: Element, is_ordered: bool) -> None:
    """Unless the order of the sum is known, floats are small whole numbers, which no order rounds."""
    is_quantized = "quantized" in heading or "_q " in heading
    element = I8 if is_quantized else element
    wide = WIDER.get(element, element) if is_quantized or b.chance(0.3) else element
    shapes = [nest.shape(access) for access in (*nest.inputs, *nest.outputs)]
    left, right, target = (
        b.tensor(it, shape) if is_ordered or it in INTEGERS else b.between(b.type(it, shape), -3, 3)
        for it, shape in zip([element, element, wide], shapes, strict=True)
    )
    zero_points = [b.between(scalar(I32), -128, 127) for _ in range(2 * is_quantized)]

    def meaning(left: Array, right: Array, target: Array, *zeros: Array) -> Array:
        def body(held: Sequence[Array], _: Point) -> list[Array]:
            return [wide.fit(held[2] + wide.fit(held[0] * held[1]))]

        return nest.run(body, [left - zeros[0], right - zeros[1], target] if zeros else [left, right, target])[0]

    text = f"linalg.{heading} {operands_text([left, right, *zero_points], [target])} -> {target.type}"
    b.op(text, target.type, meaning, left, right, target, *zero_points)


def contraction(b: Builder) -> None:
    name, layout = b.random.choice([*CONTRACTIONS.items(), ("matmul", "mk kn mn"), ("contract", "bmk bkn bmn")])
    left, right, result = (list(counters) for counters in layout.split(" "))
    loops = {counter: min(b.size(), 3 if counter == "b" else b.longest) for counter in [*result, "k"]}
    has_maps = name == "contract" or (name == "matmul" and b.chance(0.5))
    if has_maps:
        b.random.shuffle(left)
        b.random.shuffle(right)
    nest = Nest(loops, [plain(left), plain(right)], [plain(result)])
    heading = f"{name} indexing_maps = {nest.maps()}" if has_maps else name
    multiply_and_add(b, heading, nest, b.element(NUMBERS), is_ordered=True)


def sliding(b: Builder, layout: str, has_attributes: bool) -> tuple[Nest, str]:
    source, window, result = layout.split(" ")
    loops = {counter: b.random.choice([1, 2, 2, 3]) for counter in dict.fromkeys(result + window)}
    loops[result[-1]] = min(b.size(1), 9)
    spatial = [counter for counter in source if counter in "dhw"]
    strides, dilations = ({it: b.random.choice([1, 1, 2]) if has_attributes else 1 for it in spatial} for _ in range(2))
    access: Access = [
        Subscript({it: strides[it], it.upper(): dilations[it]} if it in spatial else {it: 1}) for it in source
    ]
    type = f"tensor<{len(spatial)}xi64>"
    text = f"{{strides = dense<{[*strides.values()]}> : {type}, dilations = dense<{[*dilations.values()]}> : {type}}}"
    return Nest(loops, [access, plain(window)], [plain(result)]), text * has_attributes


def convolution(b: Builder) -> None:
    name, layout = b.random.choice(list(WINDOWS.items()))
    nest, attributes = sliding(b, layout, has_attributes="d_n" in name)
    multiply_and_add(b, f"{name} {attributes}", nest, b.element((*INTEGERS, F16, F32, F64)), is_ordered=False)


def pooling(b: Builder) -> None:
    layout = b.random.choice(list(POOLINGS))
    kind = b.random.choice(POOLINGS[layout])
    element = b.element(INTEGERS if "unsigned" in kind else NUMBERS)
    window = "".join(counter.upper() for counter in layout if counter in "dhw")
    nest, attributes = sliding(b, f"{layout} {window} {layout}", has_attributes=True)
    if "unsigned" in kind:
        combine = binary_ops(element)[f"arith.{kind[:3]}ui"]
    else:
        combine = named_binary_ops(element)["add" if kind == "sum" else kind]
    source, target = (b.tensor(element, nest.shape(access)) for access in (nest.inputs[0], nest.outputs[0]))
    # Only the window's shape matters.
    extent = b.empty(b.type(element, nest.shape(nest.inputs[1])))

    def meaning(*operands: Array) -> Array:
        return nest.run(lambda held, _: [element.fit(combine(held[2], held[0]))], operands)[0]

    text = f"linalg.pooling_{layout}_{kind} {attributes} {operands_text([source, extent], [target])} -> {target.type}"
    b.op(text, target.type, meaning, source, extent, target)


STEPS: list[Step] = [*[named_elementwise] * 4, *[contraction] * 3, convolution, convolution, pooling]
