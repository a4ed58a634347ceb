"""wav2vec 2.0 (Baevski and others, 2020), and HuBERT, which has the same architecture."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

import speechecoc as se

from .checkpoints import Checkpoint
from .layers import Block, Layers
from .pretrained import LayerNumbers, Pretrained

FRONT_EPSILON = 1e-5
"""PyTorch's default, which the convolutions' norms keep whatever the configuration says."""
SPEECH_RMS = 0.05
"""The level for a model that was trained on audio as recorded."""
SILENT_SAMPLES = 160
"""A run of this many zeros is digital silence."""
LEAST_VARIANCE = 1e-20


class Wav2Vec2(Pretrained):
    """Hidden states of a wav2vec 2.0 or HuBERT model, every 20 ms, whatever the level."""

    model_types: ClassVar[tuple[str, ...]] = ("wav2vec2", "hubert")
    depth_key: ClassVar[str] = "num_hidden_layers"
    untrained_config: ClassVar[Mapping[str, Any]] = {
        "conv_dim": (8, 8, 8),
        "conv_kernel": (10, 15, 9),
        "conv_stride": (5, 8, 8),
        "hidden_size": 16,
        "num_hidden_layers": 6,
        "num_attention_heads": 2,
        "intermediate_size": 32,
        "num_conv_pos_embeddings": 8,
        "num_conv_pos_embedding_groups": 2,
    }

    model: str = "facebook/wav2vec2-base-960h"
    layers: LayerNumbers = (5,)

    def hop_and_offset(self) -> tuple[int, float]:
        hop, size = _hop_and_size(self.checkpoint().config)
        return hop, size / 2

    def utterance(self, xp: se.Namespace, audio: se.Array, rate: int) -> se.Array:
        _, size = _hop_and_size(self.checkpoint().config)
        # Audio shorter than one frame is continued with zeros.
        samples = xp.frame(audio, 0, xp.maximum(xp.length(audio), size), 1, 1)
        return xp.onnx_output(self.network(build), samples)


def _hop_and_size(config: Mapping[str, Any]) -> tuple[int, int]:
    """Of a frame, in samples."""
    strides = config["conv_stride"]
    spans = [(taps - 1) * math.prod(strides[:i]) for i, taps in enumerate(config["conv_kernel"])]
    return math.prod(strides), 1 + sum(spans)


def build(checkpoint: Checkpoint, numbers: tuple[int, ...], normalize: bool) -> bytes:
    """From ``[samples, 1]`` to the hidden states, as transformers numbers them."""
    config = checkpoint.config
    for key in ("adapter_attn_dim", "conv_pos_batch_norm"):
        if config.get(key):
            raise se.InputError(
                f"{checkpoint.name} sets {key}, which this extractor does not know. "
                "Export it, and use the extractor 'onnx'"
            )
    layers = Layers(checkpoint, config.get("layer_norm_eps", FRONT_EPSILON))
    graph, width, channels = layers.graph, config["hidden_size"], config["conv_dim"][-1]
    x = layers.to_rows(_front(layers))
    if config.get("feat_proj_layer_norm", True):
        x = layers.norm(x, "feature_projection.layer_norm", channels)
    x = layers.linear(x, "feature_projection.projection", channels, width)
    x = graph("Add", x, _positions(layers, x))
    block = Block(
        width=width,
        heads=config["num_attention_heads"],
        inner_width=config["intermediate_size"],
        activation=config.get("hidden_act", "gelu"),
        norm_first=config.get("do_stable_layer_norm", False),
        attention="attention",
        attention_norm="layer_norm",
        widen="feed_forward.intermediate_dense",
        narrow="feed_forward.output_dense",
    )
    if not block.norm_first:
        x = layers.norm(x, "encoder.layer_norm", width)
    states = layers.stack(x, block, max(numbers))
    if block.norm_first and max(numbers) == config["num_hidden_layers"]:
        states[-1] = layers.norm(states[-1], "encoder.layer_norm", width)
    joined = layers.side_by_side([states[number] for number in numbers], width, normalize)
    return graph.finish([1], joined, width * len(numbers))


def _front(layers: Layers) -> str:
    """The convolutions, ``[1, channels, frames]``.

    Means and variances over time leave out digital silence. They would otherwise fall with its
    length, and make the speech beside it louder than any that the model has heard.
    """
    graph, checkpoint, config = layers.graph, layers.checkpoint, layers.checkpoint.config
    audio = layers.to_channels(graph.INPUT)
    sounding = _sounding(layers, audio)
    x = graph("Mul", _standardized(layers, audio, sounding, LEAST_VARIANCE), sounding)
    if not config.get("do_normalize", True):
        x = graph("Mul", x, SPEECH_RMS)
    inputs = 1
    shapes = zip(config["conv_dim"], config["conv_kernel"], config["conv_stride"], strict=True)
    for index, (outputs, taps, stride) in enumerate(shapes):
        name = f"feature_extractor.conv_layers.{index}"
        kernels = checkpoint.tensor(f"{name}.conv.weight", outputs, inputs, taps)
        bias = f"{name}.conv.bias" if config.get("conv_bias") else None
        x = layers.convolution(x, kernels, bias, stride=stride)
        if config.get("feat_extract_norm") == "layer":
            rows = layers.norm(layers.to_rows(x), f"{name}.layer_norm", outputs, FRONT_EPSILON)
            x = layers.to_channels(rows)
        elif index == 0:
            counted = graph("MaxPool", sounding, kernel_shape=[taps], strides=[stride])
            gain, shift = layers.gain_and_bias(f"{name}.layer_norm", outputs)
            x = _standardized(layers, x, counted, FRONT_EPSILON)
            x = graph("Add", graph("Mul", x, gain[:, None]), shift[:, None])
        x = layers.activate(x, config.get("feat_extract_activation", "gelu"))
        inputs = outputs
    return x


def _sounding(layers: Layers, audio: str) -> str:
    """``[1, 1, samples]``: 0 in digital silence, and 1 elsewhere."""
    graph, reach = layers.graph, SILENT_SAMPLES // 2

    def spread(flags: str) -> str:
        return graph("MaxPool", flags, kernel_shape=[2 * reach + 1], pads=[reach, reach])

    nonzero = graph("Cast", graph("Greater", graph("Abs", audio), 0.0), to=TensorProto.FLOAT)
    deep_in_silence = graph("Sub", 1.0, spread(nonzero))
    return graph("Sub", 1.0, spread(deep_in_silence))


def _standardized(layers: Layers, x: str, counted: str, epsilon: float) -> str:
    """Each channel of ``x`` with a mean of 0 and a variance of 1 where ``counted`` is 1."""
    graph = layers.graph
    count = graph("Max", graph("ReduceSum", counted), 1.0)
    shares = graph("Transpose", graph("Div", counted, count), perm=[0, 2, 1])
    centred = graph("Sub", x, graph("MatMul", x, shares))
    variance = graph("MatMul", graph("Mul", centred, centred), shares)
    return graph("Div", centred, graph("Sqrt", graph("Add", variance, epsilon)))


def _positions(layers: Layers, x: str) -> str:
    """The convolution over time that stands in for position embeddings."""
    config, name = layers.checkpoint.config, "encoder.pos_conv_embed.conv"
    width, taps = config["hidden_size"], config["num_conv_pos_embeddings"]
    groups = config["num_conv_pos_embedding_groups"]
    kernels = _weight_normed(layers.checkpoint, name, (width, width // groups, taps))
    pads = (taps // 2, (taps - 1) // 2)
    x = layers.convolution(layers.to_channels(x), kernels, f"{name}.bias", pads=pads, groups=groups)
    return layers.to_rows(layers.activate(x, config.get("feat_extract_activation", "gelu")))


def _weight_normed(
    checkpoint: Checkpoint, name: str, shape: tuple[int, int, int]
) -> NDArray[np.float32]:
    """Kernels that are saved as each tap's length and direction, under either of two names."""
    parts = ["parametrizations.weight.original0", "parametrizations.weight.original1"]
    if checkpoint.has(f"{name}.weight_g"):
        parts = ["weight_g", "weight_v"]
    lengths = checkpoint.tensor(f"{name}.{parts[0]}", 1, 1, shape[2])
    directions = checkpoint.tensor(f"{name}.{parts[1]}", *shape)
    return directions * (lengths / np.linalg.norm(directions, axis=(0, 1), keepdims=True))
