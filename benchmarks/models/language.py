"""Transformers. Their weights have the names that Hugging Face gives those of Whisper and GPT-2."""

from dataclasses import dataclass

import numpy as np

from .network import Model, Network, Operand


@dataclass(frozen=True)
class Shape:
    layers: int
    width: int
    heads: int
    # The most tokens that it takes.
    positions: int


def normalize(net: Network, tokens: str, name: str, shape: Shape) -> str:
    gain, shift = (net.weight(f"{name}.{part}", shape.width) for part in ("weight", "bias"))
    return net.op("LayerNormalization", tokens, gain, shift, axis=-1)


def split_heads(net: Network, tokens: str, shape: Shape) -> str:
    split = net.op("Reshape", tokens, [1, -1, shape.heads, shape.width // shape.heads])
    return net.op("Transpose", split, perm=[0, 2, 1, 3])


def attend(net: Network, queries: str, keys: str, values: str, shape: Shape) -> str:
    scores = net.op("MatMul", queries, net.op("Transpose", keys, perm=[0, 1, 3, 2]))
    shares = net.op("Softmax", net.op("Mul", scores, (shape.width // shape.heads) ** -0.5), axis=-1)
    mixed = net.op("Transpose", net.op("MatMul", shares, values), perm=[0, 2, 1, 3])
    return net.op("Reshape", mixed, [1, -1, shape.width])


def encoder_layer(net: Network, tokens: str, at: str, shape: Shape) -> str:
    def linear(value: str, name: str, inputs: int = shape.width, outputs: int = shape.width) -> str:
        product = net.op("MatMul", value, net.weight(f"{at}.{name}.weight", outputs, inputs).T)
        return product if name.endswith("k_proj") else net.op("Add", product, net.weight(f"{at}.{name}.bias", outputs))

    normal = normalize(net, tokens, f"{at}.self_attn_layer_norm", shape)
    queries, keys, values = (split_heads(net, linear(normal, f"self_attn.{it}_proj"), shape) for it in "qkv")
    tokens = net.op("Add", tokens, linear(attend(net, queries, keys, values, shape), "self_attn.out_proj"))
    hidden = linear(normalize(net, tokens, f"{at}.final_layer_norm", shape), "fc1", outputs=4 * shape.width)
    return net.op("Add", tokens, linear(net.op("Gelu", hidden), "fc2", inputs=4 * shape.width))


def speech_encoder(net: Network, shape: Shape, bands: int) -> Model:
    value, at = net.input(net.noise(1, bands, 2 * shape.positions)), "model.encoder"
    for stride, channels in ((1, bands), (2, shape.width)):
        filters = net.weight(f"{at}.conv{stride}.weight", shape.width, channels, 3)
        bias = net.weight(f"{at}.conv{stride}.bias", shape.width)
        value = net.op("Gelu", net.op("Conv", value, filters, bias, kernel_shape=[3], strides=[stride], pads=[1, 1]))
    places = net.weight(f"{at}.embed_positions.weight", shape.positions, shape.width)
    tokens = net.op("Add", net.op("Transpose", value, perm=[0, 2, 1]), places)
    for layer in range(shape.layers):
        tokens = encoder_layer(net, tokens, f"{at}.layers.{layer}", shape)
    return net.finish(normalize(net, tokens, f"{at}.layer_norm", shape))


def encoder_of_any_length(net: Network, shape: Shape) -> Model:
    tokens = net.input(net.noise(1, shape.positions, shape.width), dynamic=(1,))
    for layer in range(shape.layers):
        tokens = encoder_layer(net, tokens, f"layers.{layer}", shape)
    return net.finish(tokens)


def decoder_step(net: Network, shape: Shape, vocabulary: int, past: int) -> Model:
    """One token after `past` others. Gives its logits, and the longer keys and values of each layer."""

    def linear(value: str, name: str, inputs: int, outputs: int) -> str:
        product = net.op("MatMul", value, net.weight(f"{name}.weight", inputs, outputs))
        return net.op("Add", product, net.weight(f"{name}.bias", outputs))

    def remember(new: str) -> str:
        cache = net.input(net.noise(1, shape.heads, past, width // shape.heads))
        return net.op("Concat", cache, split_heads(net, new, shape), axis=2)

    def look_up(table: Operand, row: int) -> str:
        return net.op("Gather", table, net.input(np.array([[row]])))

    width, caches = shape.width, []
    words = net.named(net.weight("transformer.wte.weight", vocabulary, width))
    places = net.weight("transformer.wpe.weight", shape.positions, width)
    token = net.op("Add", look_up(words, vocabulary // 3), look_up(places, past))
    for at in (f"transformer.h.{layer}" for layer in range(shape.layers)):
        joined = linear(normalize(net, token, f"{at}.ln_1", shape), f"{at}.attn.c_attn", width, 3 * width)
        query, key, value = net.several(3, "Split", joined, [width] * 3, axis=2)
        caches += [remember(key), remember(value)]
        mixed = attend(net, split_heads(net, query, shape), caches[-2], caches[-1], shape)
        token = net.op("Add", token, linear(mixed, f"{at}.attn.c_proj", width, width))
        hidden = linear(normalize(net, token, f"{at}.ln_2", shape), f"{at}.mlp.c_fc", width, 4 * width)
        hidden = net.op("Gelu", hidden, approximate="tanh")
        token = net.op("Add", token, linear(hidden, f"{at}.mlp.c_proj", 4 * width, width))
    last = net.op("Flatten", normalize(net, token, "transformer.ln_f", shape))
    return net.finish(net.op("Gemm", last, words, transB=1), *caches)


def nucleus(net: Network, vocabulary: int, kept: int) -> Model:
    """The steps of top-p sampling, which torch-mlir writes as a sort, a scan and a scatter."""
    chances = net.op("Softmax", net.input(net.noise(3, vocabulary)), axis=-1)
    best, words = net.several(2, "TopK", chances, [kept], axis=-1)
    totals = net.op("CumSum", best, np.array(1))
    return net.finish(net.op("ScatterElements", chances, words, totals, axis=1), words)
