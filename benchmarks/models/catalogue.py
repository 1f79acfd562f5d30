"""The models that are timed, and the small ones of the test."""

from collections.abc import Callable

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from .language import Shape, decoder_step, encoder_of_any_length, nucleus, speech_encoder
from .network import Model, Network
from .vision import Stage, mobilenet, resnet

TOKENS = 128
RESNET_18 = [Stage(64, 2, 1), Stage(128, 2, 2), Stage(256, 2, 2), Stage(512, 2, 2)]
MOBILENET_V2 = [
    Stage(16, 1, 1),
    Stage(24, 2, 2, expansion=6),
    Stage(32, 3, 2, expansion=6),
    Stage(64, 4, 2, expansion=6),
    Stage(96, 3, 1, expansion=6),
    Stage(160, 3, 2, expansion=6),
    Stage(320, 1, 1, expansion=6),
]


def trained(repository: str) -> Network:
    return Network(load_file(hf_hub_download(repository, "model.safetensors")))


def minilm(file: str, *, is_static: bool = True) -> Model:
    """As its publisher exported it. torch-mlir knows some of the operators only in a later opset."""
    proto = onnx.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{file}"))
    proto = onnx.version_converter.convert_version(proto, 17)
    proto.graph.name = "main_graph"
    proto.graph.ClearField("value_info")
    if is_static:
        for value in [*proto.graph.input, *proto.graph.output]:
            batch, length = value.type.tensor_type.shape.dim[:2]
            batch.dim_value, length.dim_value = 1, TOKENS
    words = np.random.default_rng(1).integers(2000, 20000, (1, TOKENS))
    shown = np.ones_like(words)
    shown[0, -TOKENS // 8 :] = 0
    return Model(proto, {"input_ids": words, "attention_mask": shown, "token_type_ids": np.zeros_like(words)})


def quantised() -> Model:
    """A convolution and a product of bytes, with zero points from the data and for each column."""
    net = Network()

    def signed_bytes(*shape: int) -> np.typing.NDArray[np.int8]:
        return net.random.integers(-128, 128, shape, np.int8)

    image = net.input(signed_bytes(1, 7, 12, 12).view(np.uint8))
    filters, zero_points = signed_bytes(20, 7, 3, 3).view(np.uint8), [np.array(it, np.uint8) for it in (131, 120)]
    sums = net.op("ConvInteger", image, filters, *zero_points, kernel_shape=[3, 3])
    features = net.op("Reshape", net.op("Relu", net.op("Cast", sums, to=onnx.TensorProto.FLOAT)), [20, 100])
    rows, scale, zero_point = net.several(3, "DynamicQuantizeLinear", net.op("Sub", features, 3e4))
    products = net.op("MatMulInteger", rows, signed_bytes(100, 43), zero_point, signed_bytes(43))
    return net.finish(net.op("Mul", net.op("Cast", products, to=onnx.TensorProto.FLOAT), scale), sums)


def idle() -> Model:
    """Next to nothing: its peak memory is that of the engine itself."""
    net = Network()
    return net.finish(net.op("Relu", net.input(np.ones(1, np.float32))))


PUBLISHED: dict[str, Callable[[], Model]] = {
    "minilm": lambda: minilm("model.onnx"),
    "minilm-dynamic": lambda: minilm("model.onnx", is_static=False),
    "minilm-int8": lambda: minilm("model_quantized.onnx"),
    "whisper-encoder": lambda: speech_encoder(trained("openai/whisper-tiny"), Shape(4, 384, 6, 1500), bands=80),
    "gpt2-step": lambda: decoder_step(trained("distilbert/distilgpt2"), Shape(6, 768, 12, 1024), 50257, TOKENS - 1),
    "resnet-18": lambda: resnet(trained("timm/resnet18.a1_in1k"), 224, RESNET_18, 1000),
    "mobilenet-v2": lambda: mobilenet(trained("timm/mobilenetv2_100.ra_in1k"), 224, MOBILENET_V2, 1280, 1000),
}

# Few of their sizes are multiples of a vector or a tile.
SMALL: dict[str, Callable[[], Model]] = {
    "encoder": lambda: speech_encoder(Network(), Shape(2, 36, 3, 37), bands=10),
    "dynamic-encoder": lambda: encoder_of_any_length(Network(), Shape(1, 36, 3, 37)),
    "decoder-step": lambda: decoder_step(Network(), Shape(2, 40, 2, 32), 301, past=29),
    "residual": lambda: resnet(Network(), 44, [Stage(12, 1, 1), Stage(20, 2, 2)], 10),
    "inverted-bottleneck": lambda: mobilenet(Network(), 30, [Stage(6, 1, 1), Stage(10, 2, 2, expansion=6)], 35, 10),
    "quantised": quantised,
    "sampling": lambda: nucleus(Network(), 501, kept=20),
}
