import hashlib

import numpy as np
import onnx
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from onnx import TensorProto, helper, numpy_helper

import speechecoc as se

HOP, TAPS, WIDTH = 120, 301, 6
KERNELS = np.random.default_rng(0).normal(size=(WIDTH, 1, TAPS)).astype(np.float32) / TAPS**0.5


def convolved(audio, pad=0):
    return sliding_window_view(np.pad(audio, pad), TAPS)[::HOP] @ KERNELS[:, 0].T


def save(path, *, shape=("b", "n"), order=(0, 2, 1), pad=0, opset=17, extra=(), **metadata):
    """A strided convolution and a tanh. ``extra`` inputs are (name, type, shape)."""
    node = helper.make_node
    nodes = [
        node("Reshape", ["wave", "flat"], ["channel"]),
        node("Conv", ["channel", "kernels"], ["hidden"], strides=[HOP], pads=[pad, pad]),
        node("Tanh", ["hidden"], ["sum0"]),
    ]
    for index, (name, _, _) in enumerate(extra):
        nodes += [
            node("Cast", [name], [f"{name}_float"], to=TensorProto.FLOAT),
            node("ReduceSum", [f"{name}_float"], [f"{name}_total"], keepdims=0),
            node("Add", [f"sum{index}", f"{name}_total"], [f"sum{index + 1}"]),
        ]
    nodes += [
        node("Transpose", [f"sum{len(extra)}"], ["frames"], perm=order),
        node("GlobalAveragePool", ["hidden"], ["embedding"]),
    ]
    inputs = [("wave", TensorProto.FLOAT, shape), *extra]
    constants = {"kernels": KERNELS, "flat": np.array([1, 1, -1])}
    graph = helper.make_graph(
        nodes,
        "encoder",
        [helper.make_tensor_value_info(*each) for each in inputs],
        [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * 3)
            for name in ("frames", "embedding")
        ],
        [numpy_helper.from_array(values, name) for name, values in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8)
    helper.set_model_props(model, metadata)
    onnx.save(model, path)
    return path


@pytest.fixture
def path(tmp_path):
    return tmp_path / "encoder.onnx"


def extractor(path, **options):
    return se.make("extractor", "onnx", path=path, **options)


def assert_frames(plugin, audio, expected):
    for frames in se.testing.both_ways(lambda xp, x: plugin.utterance(xp, x, 16000), audio):
        np.testing.assert_allclose(frames, expected, atol=1e-4)


@pytest.mark.parametrize(
    "layout",
    [
        {"shape": ("n",), "opset": 11},
        {"shape": (1, "n"), "order": (0, 1, 2), "opset": 21},
        {"shape": ("b", 1, "n"), "order": (2, 0, 1), "opset": 22},
    ],
)
def test_any_layout_and_opset_gives_rows_of_frames(path, speech, layout):
    assert_frames(extractor(save(path, **layout)), speech, np.tanh(convolved(speech)))


@pytest.mark.parametrize("pad", [0, 150])
def test_timing_is_measured(path, pad):
    hop, offset, context, _ = extractor(save(path, pad=pad)).timing(16000)
    assert hop == HOP
    assert offset == pytest.approx(TAPS / 2 - pad, abs=HOP / 4)
    assert TAPS // 2 <= context <= TAPS // 2 + HOP / 2


def test_timing_is_measured_through_attention_and_normalisation(path):
    from speechecoc_builtin.extractors.encoders import wav2vec2

    original = se.make("extractor", "wav2vec2", model="untrained")
    model = onnx.load_from_string(wav2vec2.build(original.checkpoint(), (2,), False))
    for node in model.graph.node:
        node.input[:] = ["column" if x == model.graph.input[0].name else x for x in node.input]
    model.graph.node.insert(0, helper.make_node("Transpose", ["wave"], ["column"]))
    model.graph.input[0].CopyFrom(helper.make_tensor_value_info("wave", 1, [1, None]))
    onnx.save(onnx.compose.add_prefix(model, "user/"), path)
    hop, offset, context, _ = extractor(path).timing(16000)
    true = original.timing(16000)
    assert (hop, context) == (true.hop, 16000)
    assert offset == pytest.approx(true.offset, abs=hop / 2)


def test_given_timing_is_used(path):
    given = {"offset_seconds": 0.5, "context_seconds": 0.25, "window_seconds": 3}
    plugin = extractor(save(path), hop_seconds=0.015, sample_rate=8000, **given)
    assert plugin.timing(8000) == (120, 4000, 2000, 24000) and plugin.required_rate == 8000


def test_a_value_inside_the_graph_serves(path, speech):
    assert_frames(extractor(save(path), output="hidden"), speech, convolved(speech))


def test_a_mask_and_a_length_are_supplied(path, speech):
    extra = [("attention_mask", TensorProto.INT64, ("b", "n")), ("lengths", TensorProto.INT32, [1])]
    frames = extractor(save(path, extra=extra), offset_seconds=0, context_seconds=0.1).utterance(
        se.NUMPY, speech[:2000], 16000
    )
    np.testing.assert_allclose(frames - 4000, np.tanh(convolved(speech[:2000])), atol=1e-3)


def test_a_model_of_one_length_gets_padded_audio(path, speech):
    plugin = extractor(save(path, shape=(1, 8000)), hop_seconds=HOP / 16000)
    assert plugin.timing(16000).longest == 8000
    assert_frames(plugin, speech[:3000], np.tanh(convolved(np.pad(speech[:3000], (0, 5000)))))


def test_audio_shorter_than_a_frame_is_continued_with_zeros(path, speech):
    frames = extractor(save(path)).utterance(se.NUMPY, speech[:1], 16000)
    np.testing.assert_allclose(frames[0], np.tanh(speech[0] * KERNELS[:, 0, 0]), atol=1e-6)


def test_provenance_and_rate_come_from_the_file(path):
    plugin = extractor(save(path, license="MIT", sample_rate="8000"))
    sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
    assert plugin.provenance() == {"model": "encoder.onnx", "sha256": sha256, "licence": "MIT"}
    assert plugin.required_rate == 8000
    save(path, pad=3)
    assert plugin.provenance()["sha256"] != sha256


def test_weights_beside_the_file_are_read(path, speech):
    onnx.save(onnx.load(save(path)), path, save_as_external_data=True, location="weights.data")
    assert_frames(extractor(path), speech, np.tanh(convolved(speech)))


def test_a_stored_frame_model_gives_its_log_likelihoods_on_its_own_grid(frame_run, speech):
    plugin = extractor(frame_run / "model.onnx")
    expected = se.Model(frame_run / "model.onnx").classify_frames(speech, 16000)
    assert_frames(plugin, speech, expected["log_likelihood"])
    assert plugin.timing(16000)[:2] == (160, 200)


def test_a_stored_segment_model_is_refused(segment_run):
    with pytest.raises(se.InputError, match="a model of segments"):
        extractor(segment_run / "model.onnx").provenance()


@pytest.mark.parametrize(
    ("layout", "options", "message"),
    [
        ({"shape": ("b", 80, 3000)}, {}, "must take audio as floats"),
        ({"shape": ("b", "n", 80)}, {}, "must take audio as floats"),
        ({"shape": (1, 8000)}, {}, "exactly 8000 samples, so give its hop_seconds"),
        ({"extra": [("speaker", TensorProto.INT64, [1])]}, {}, "needs the input 'speaker'"),
        ({}, {"output": "embedding"}, "no one axis of frames"),
        ({}, {"output": "hiden"}, "no value 'hiden'.*'hidden'"),
        ({}, {"hop_seconds": 0.015}, "a frame every 120 samples"),
    ],
)
def test_an_unfit_model_is_refused_with_its_cause(path, layout, options, message):
    with pytest.raises(se.InputError, match=f"encoder.onnx: .*{message}"):
        extractor(save(path, **layout), **options).timing(16000)


@pytest.mark.parametrize("content", [b"", b"not a model", None])
def test_a_bad_file_is_refused(path, content):
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(se.InputError, match=r"not an ONNX file|no such file"):
        extractor(path).provenance()
