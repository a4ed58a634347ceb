"""The encoder of Whisper (Radford and others, 2023)."""

from collections.abc import Mapping
from typing import Any, ClassVar

import speechecoc as se

from ..mel import filter_bank, hann
from .checkpoints import Checkpoint
from .layers import Block, Layers
from .pretrained import RATE, LayerNumbers, Pretrained

WINDOW, MEL_HOP, HOP = 400, 160, 320
RANGE_DECADES = 8.0
"""Whisper floors its bands this far below the strongest."""
LEVEL = 20.0
"""The mel power of a loud frame, to which all audio is scaled: about that of speech at -20 dB."""
LEAST_POWER = 1e-20
MARGIN_FRAMES = 15
"""Silence put on each side. Without it, closely trimmed words are classified less well."""


class Whisper(Pretrained):
    """Hidden states of Whisper's encoder, every 20 ms, whatever the recording's level."""

    model_types: ClassVar[tuple[str, ...]] = ("whisper",)
    depth_key: ClassVar[str] = "encoder_layers"
    untrained_config: ClassVar[Mapping[str, Any]] = {
        "num_mel_bins": 80,
        "d_model": 16,
        "encoder_layers": 6,
        "encoder_attention_heads": 2,
        "encoder_ffn_dim": 32,
        "max_source_positions": 1500,
        "activation_function": "gelu",
    }

    model: str = "openai/whisper-base"
    layers: LayerNumbers = (4,)

    def hop_and_offset(self) -> tuple[int, float]:
        return HOP, 0.0

    def utterance(self, xp: se.Namespace, audio: se.Array, rate: int) -> se.Array:
        frames = xp.length(audio) // HOP + 1
        bands = self.checkpoint().config["num_mel_bins"]
        spectra = log_mel(xp, audio, frames + 2 * MARGIN_FRAMES, bands)
        states = xp.onnx_output(self.network(build), spectra)
        return xp.gather(states, MARGIN_FRAMES + xp.arange(frames))


def log_mel(xp: se.Namespace, audio: se.Array, frames: se.Array, bands: int) -> se.Array:
    """``[2 * frames, bands]``: Whisper's input for the audio at a fixed level."""
    start = -MARGIN_FRAMES * HOP - WINDOW // 2
    windows = xp.frame(audio, start, frames * (HOP // MEL_HOP), WINDOW, MEL_HOP)
    bank = filter_bank(RATE, WINDOW, bands, 0.0, RATE / 2, "slaney")
    power = xp.matmul(xp.power_spectrum(windows, hann(WINDOW), WINDOW), bank)
    # Each frame counts by its own power, so that pauses of any length leave the level as it is.
    totals = xp.sum(power, axis=1)
    level = xp.sum(totals * (totals / (xp.sum(totals) + LEAST_POWER))) + LEAST_POWER
    decades = xp.log10(xp.maximum(power * (LEVEL / level), 1e-10))
    floor = xp.max(xp.max(decades, axis=1), axis=0) - RANGE_DECADES
    return (xp.maximum(decades, floor) + 4.0) / 4.0


def build(checkpoint: Checkpoint, numbers: tuple[int, ...], normalize: bool) -> bytes:
    """From ``log_mel`` to the hidden states, as transformers numbers them."""
    config, layers = checkpoint.config, Layers(checkpoint, epsilon=1e-5)
    graph, width, bands = layers.graph, config["d_model"], config["num_mel_bins"]
    x = layers.to_channels(graph.INPUT)
    for name, inputs, stride in (("encoder.conv1", bands, 1), ("encoder.conv2", width, 2)):
        kernels = checkpoint.tensor(f"{name}.weight", width, inputs, 3)
        x = layers.convolution(x, kernels, f"{name}.bias", stride=stride, pads=(1, 1))
        x = layers.activate(x, "gelu")
    x = layers.to_rows(x)
    table = checkpoint.tensor(
        "encoder.embed_positions.weight", config["max_source_positions"], width
    )
    positions = graph("Slice", graph.weight(table), [0], graph("Shape", x, end=1), [0])
    block = Block(
        width=width,
        heads=config["encoder_attention_heads"],
        inner_width=config["encoder_ffn_dim"],
        activation=config["activation_function"],
        norm_first=True,
        attention="self_attn",
        attention_norm="self_attn_layer_norm",
        widen="fc1",
        narrow="fc2",
    )
    states = layers.stack(graph("Add", x, positions), block, max(numbers))
    if max(numbers) == config["encoder_layers"]:
        states[-1] = layers.norm(states[-1], "encoder.layer_norm", width)
    joined = layers.side_by_side([states[number] for number in numbers], width, normalize)
    return graph.finish([bands], joined, width * len(numbers))
