"""A user's ONNX file as a model from ``[samples]`` to ``[frames, features]``."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnx.inliner
import onnx.version_converter
import onnxruntime
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, ValueInfoProto

import speechecoc as se

from .graphs import OPSET, Graph
from .measuring import noise

FLOATS = (TensorProto.FLOAT, TensorProto.FLOAT16, TensorProto.DOUBLE)
# Two lengths of audio, in seconds, which tell the axis of time from that of the features.
PROBE_SECONDS = (1.0, 1.5)


def load(path: Path) -> tuple[ModelProto, list[Path]]:
    """The model with all its weights, in the opset of a model file, and the files that hold it."""
    try:
        model = onnx.load(path, load_external_data=False)
        entries = (entry for each in model.graph.initializer for entry in each.external_data)
        beside = sorted({path.parent / each.value for each in entries if each.key == "location"})
        onnx.load_external_data_for_model(model, str(path.parent))
    except Exception as error:  # protobuf's and onnx's errors share no base class.
        raise se.InputError(f"it is damaged, incomplete or not an ONNX file: {error}") from None
    if not model.graph.output:
        raise se.InputError("it is empty, or not an ONNX file")
    if model.functions:
        model = onnx.inliner.inline_local_functions(model)
    versions = [each.version for each in model.opset_import if each.domain in ("", "ai.onnx")]
    if versions != [OPSET]:
        try:
            model = onnx.version_converter.convert_version(model, OPSET)
        except Exception as error:
            raise se.InputError(
                f"it cannot be converted to opset {OPSET} ({error}). Export it with that opset"
            ) from None
    return model, [path, *beside]


def fixed_length(model: ModelProto) -> int | None:
    """The number of samples, if the model takes only one."""
    return _axes(_audio_input(model))[-1] or None


def adapt(model: ModelProto, output: str, rate: int) -> bytes:
    """``output`` may be any value in the graph. What it does not depend on is left out."""
    graph = Graph()
    nodes = _needed(model.graph, output)
    read = {name for node in nodes for name in _reads(node)}
    _feed(graph, model, read)
    graph.model.graph.node.extend(nodes)
    graph.model.graph.initializer.extend(t for t in model.graph.initializer if t.name in read)
    graph.model.opset_import.extend(
        each for each in model.opset_import if each.domain not in ("", "ai.onnx")
    )
    x = graph("Cast", output, to=TensorProto.FLOAT)
    length = fixed_length(model)
    lengths = [length] if length else [round(seconds * rate) for seconds in PROBE_SECONDS]
    shapes = _shapes(graph, x, lengths)
    if length:
        # By the usual convention, frames come before features.
        time = [axis for axis, size in enumerate(shapes[0]) if size > 1][:1]
    else:
        time = [axis for axis, (a, b) in enumerate(zip(*shapes, strict=True)) if a != b]
    if len(time) != 1:
        raise se.InputError(
            f"its output '{output}' has the shape {shapes[0]}, with no one axis of frames. "
            "Choose another with the option 'output'"
        )
    others = [axis for axis in range(len(shapes[0])) if axis not in time]
    width = int(np.prod([shapes[0][axis] for axis in others]))
    rows = graph("Reshape", graph("Transpose", x, perm=time + others), [-1, width])
    return graph.finish([], rows, width)


def _required_inputs(model: ModelProto) -> list[ValueInfoProto]:
    optional = {tensor.name for tensor in model.graph.initializer}
    return [each for each in model.graph.input if each.name not in optional]


def _axes(value: ValueInfoProto) -> list[int]:
    """Their lengths, with 0 for any length."""
    return [max(axis.dim_value, 0) for axis in value.type.tensor_type.shape.dim]


def _audio_input(model: ModelProto) -> ValueInfoProto:
    inputs = _required_inputs(model)
    for each in inputs:
        axes = _axes(each)
        if each.type.tensor_type.elem_type in FLOATS and axes and max(axes[:-1], default=0) <= 1:
            is_features = len(axes) > 2 and axes[-2] != 1
            if not is_features:
                return each
    found = ", ".join(f"{each.name} {[size or '?' for size in _axes(each)]}" for each in inputs)
    raise se.InputError(
        f"it must take audio as floats, [samples] or [batch, samples], but it takes {found}. "
        "Export it with its front end; for Whisper, use the extractor 'whisper'"
    )


def _feed(graph: Graph, model: ModelProto, read: set[str]) -> None:
    """Compute the model's inputs from the audio: itself, a mask of ones, and its length."""
    audio = _audio_input(model)
    for each in _required_inputs(model):
        if each.name not in read:
            continue
        axes = len(_axes(each))
        if each.name == audio.name:
            value = graph.INPUT
        elif "mask" in each.name.lower():
            # fairseq marks the padding, and transformers the audio.
            fill = 0.0 if "pad" in each.name.lower() else 1.0
            value = graph("Expand", fill, graph("Shape", graph.INPUT))
        elif "len" in each.name.lower() and each.type.tensor_type.elem_type not in FLOATS:
            value = graph("Shape", graph.INPUT)
        else:
            raise se.InputError(
                f"it needs the input '{each.name}', and only audio, a mask and a length can be "
                "given. Export it without that input"
            )
        shaped = graph("Reshape", value, [*[1] * (axes - 1), -1] if axes else [])
        graph.model.graph.node.append(
            onnx.helper.make_node("Cast", [shaped], [each.name], to=each.type.tensor_type.elem_type)
        )


def _needed(graph: GraphProto, output: str) -> list[NodeProto]:
    names = [name for node in graph.node for name in node.output]
    if output not in names:
        raise se.InputError(
            f"it has no value '{output}'. {se.toolkit.did_you_mean(output, names)} "
            f"Its outputs are {', '.join(each.name for each in graph.output)}"
        )
    wanted, nodes = {output}, []
    for node in reversed(graph.node):
        if wanted.intersection(node.output):
            nodes.append(node)
            wanted.update(filter(None, _reads(node)))
    return nodes[::-1]


def _reads(node: NodeProto) -> Iterator[str]:
    """Its inputs, and those of the nodes in its branches or loop."""
    yield from node.input
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from _reads(inner)


def _shapes(graph: Graph, value: str, lengths: list[int]) -> list[tuple[int, ...]]:
    """The shape of ``value`` for audio of each length."""
    probe = ModelProto()
    probe.CopyFrom(graph.model)
    describe = onnx.helper.make_tensor_value_info
    probe.graph.input.append(describe(graph.INPUT, TensorProto.FLOAT, [None]))
    probe.graph.output.append(describe(value, TensorProto.FLOAT, None))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        session = onnxruntime.InferenceSession(
            probe.SerializeToString(), options, ["CPUExecutionProvider"]
        )
        return [session.run(None, {graph.INPUT: noise(length)})[0].shape for length in lengths]
    except Exception as error:  # onnxruntime's errors share no base class.
        raise se.InputError(f"onnxruntime cannot run it on audio: {error}") from None
