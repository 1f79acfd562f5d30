"""Convolutional networks. Their weights have the names that timm gives them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .network import Model, Network


@dataclass(frozen=True)
class Image:
    value: str
    channels: int


@dataclass(frozen=True)
class Stage:
    channels: int
    blocks: int
    stride: int
    expansion: int = 1


def convolve(
    net: Network, image: Image, name: str, norm: str, channels: int, *, size: int, stride: int = 1, groups: int = 1
) -> Image:
    """A convolution with the batch norm after it folded in, as exporters write it."""
    gain, shift, mean, variance = (
        net.weight(f"{norm}.{part}", channels) for part in ("weight", "bias", "running_mean", "running_var")
    )
    gain = gain / np.sqrt(variance + np.float32(1e-5))
    filters = net.weight(f"{name}.weight", channels, image.channels // groups, size, size) * gain.reshape(-1, 1, 1, 1)
    window = {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": [size // 2] * 4}
    return Image(net.op("Conv", image.value, filters, shift - mean * gain, group=groups, **window), channels)


def rectify(net: Network, image: Image, limit: float | None = None) -> Image:
    value = net.op("Relu", image.value) if limit is None else net.op("Clip", image.value, 0.0, limit)
    return Image(value, image.channels)


def classify(net: Network, image: Image, name: str, classes: int) -> Model:
    features = net.op("Flatten", net.op("GlobalAveragePool", image.value))
    weights = net.weight(f"{name}.weight", classes, image.channels)
    return net.finish(net.op("Gemm", features, weights, net.weight(f"{name}.bias", classes), transB=1))


def resnet(net: Network, side: int, stages: Sequence[Stage], classes: int) -> Model:
    image = Image(net.input(net.noise(1, 3, side, side)), 3)
    image = rectify(net, convolve(net, image, "conv1", "bn1", stages[0].channels, size=7, stride=2))
    image = Image(net.op("MaxPool", image.value, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4), image.channels)
    for number, stage in enumerate(stages, 1):
        for block in range(stage.blocks):
            at, stride, channels = f"layer{number}.{block}", 1 if block else stage.stride, stage.channels
            inner = rectify(net, convolve(net, image, f"{at}.conv1", f"{at}.bn1", channels, size=3, stride=stride))
            inner = convolve(net, inner, f"{at}.conv2", f"{at}.bn2", channels, size=3)
            if stride > 1:
                image = convolve(
                    net, image, f"{at}.downsample.0", f"{at}.downsample.1", channels, size=1, stride=stride
                )
            image = rectify(net, Image(net.op("Add", inner.value, image.value), channels))
    return classify(net, image, "fc", classes)


def inverted_bottleneck(net: Network, image: Image, at: str, stage: Stage, stride: int) -> Image:
    inner, wide, norms = image, image.channels * stage.expansion, (f"{at}.bn{number}" for number in (1, 2, 3))
    if stage.expansion > 1:
        inner = rectify(net, convolve(net, inner, f"{at}.conv_pw", next(norms), wide, size=1), 6.0)
    inner = convolve(net, inner, f"{at}.conv_dw", next(norms), wide, size=3, stride=stride, groups=wide)
    projection = f"{at}.conv_pwl" if stage.expansion > 1 else f"{at}.conv_pw"
    inner = convolve(net, rectify(net, inner, 6.0), projection, next(norms), stage.channels, size=1)
    if stride > 1 or image.channels != stage.channels:
        return inner
    return Image(net.op("Add", inner.value, image.value), stage.channels)


def mobilenet(net: Network, side: int, stages: Sequence[Stage], features: int, classes: int) -> Model:
    image = Image(net.input(net.noise(1, 3, side, side)), 3)
    image = rectify(net, convolve(net, image, "conv_stem", "bn1", 2 * stages[0].channels, size=3, stride=2), 6.0)
    for number, stage in enumerate(stages):
        for block in range(stage.blocks):
            image = inverted_bottleneck(net, image, f"blocks.{number}.{block}", stage, 1 if block else stage.stride)
    image = rectify(net, convolve(net, image, "conv_head", "bn2", features, size=1), 6.0)
    return classify(net, image, "classifier", classes)
