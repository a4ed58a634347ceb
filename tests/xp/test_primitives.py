import numpy as np
import onnx
import pytest
import scipy.special

import speechecoc as se
from speechecoc.testing import both_ways
from speechecoc.xp.graph import trace

RNG = np.random.default_rng(0)
AUDIO = RNG.uniform(-1, 1, 1000).astype(np.float32)


def check(function, expected, *arrays, atol=1e-5):
    for result in both_ways(function, *arrays):
        assert result.shape == expected.shape
        np.testing.assert_allclose(result, expected, rtol=1e-5, atol=atol)


@pytest.mark.parametrize("samples", [0, 7, 1000])
def test_windows_are_zero_outside_the_audio(samples):
    starts = np.array([-500, -10, 0, 400, 990, 1400])
    padded = np.pad(AUDIO[:samples], (500, 2000))
    expected = np.stack([padded[500 + start :][:50] for start in starts])
    check(lambda xp, audio, at: xp.windows(audio, at, 50), expected, AUDIO[:samples], starts)


@pytest.mark.parametrize(("start", "size", "hop"), [(0, 400, 160), (-120, 33, 50), (-900, 20, 20)])
def test_frames_are_windows_a_hop_apart(start, size, hop):
    expected = se.NUMPY.windows(AUDIO, start + hop * np.arange(8), size)
    check(lambda xp, audio: xp.frame(audio, start, 8, size, hop), expected, AUDIO)


@pytest.mark.parametrize("size", [25, 50])
def test_power_spectrum_equals_the_fft(size):
    windows, taper = AUDIO.reshape(-1, size), RNG.uniform(size=size)
    expected = np.abs(np.fft.rfft(windows * taper, 64))[:, :20] ** 2
    check(lambda xp, x: xp.power_spectrum(x, taper, 64, 20), expected, windows, atol=1e-4)


def test_atan2_covers_every_quadrant_and_axis():
    y, x = np.mgrid[-1:2, -1:2].reshape(2, -1).astype(np.float32)
    check(lambda xp, y, x: xp.atan2(y, x), np.arctan2(y, x), y, x)


def test_softplus_and_logsumexp_do_not_overflow():
    x = np.array([[-1000, 0, 100, 1000]], np.float32)
    check(lambda xp, x: xp.softplus(x), np.logaddexp(x, 0), x)
    check(lambda xp, x: xp.logsumexp(x), scipy.special.logsumexp(x, axis=1), x)


def test_segment_mean_is_exact_at_the_end_of_an_hour():
    x = RNG.normal(50, 1, (360_000, 2)).astype(np.float32)
    starts, stops = np.array([0, 5, 359_990]), np.array([3, 5, 360_000])
    expected = np.stack([x[:3].mean(axis=0), np.zeros(2), x[-10:].mean(axis=0)])
    check(lambda xp, *arrays: xp.segment_mean(*arrays), expected, x, starts, stops)


@pytest.mark.parametrize("rows", [0, 1, 4, 5, 13])
def test_blocks_give_the_same_as_the_whole(rows):
    x, weights = RNG.normal(size=(rows, 3)), RNG.normal(size=(3, 2))

    def function(xp, x):
        def block(part):
            return xp.matmul(part, weights), xp.argmax(part, axis=1)

        product, best = xp.map_blocks(block, x, rows=4)
        return product + xp.astype(best, product.dtype)[:, None]

    expected = x @ weights + x.argmax(axis=1)[:, None]
    check(function, expected, x)
    np.testing.assert_allclose(function(se.toolkit.NumpyNamespace(jobs=2), x), expected)


def test_repeat_carries_its_state():
    def function(xp, x):
        return xp.repeat(lambda total, term: (total + term, term / 2), (0 * x, x), 4)[0][:, 1:]

    x = AUDIO.reshape(-1, 4)
    check(function, 1.875 * x[:, 1:], x)


def test_a_function_outside_the_subset_is_named():
    with pytest.raises(AttributeError, match=r"xp has no 'cumsum'"):
        se.NUMPY.cumsum(AUDIO)


def test_extremes_pass_on_nan_and_infinity():
    x = np.array([[1, np.nan, 3], [np.inf, 0, -np.inf], [2, 5, 4]], np.float32)
    check(lambda xp, x: xp.max(x, axis=1), x.max(axis=1), x)
    check(lambda xp, x: xp.min(x, axis=-1, keepdims=True), x.min(axis=1, keepdims=True), x)


@pytest.mark.parametrize("count", [3, 300])
def test_gathering_columns_equals_take(count):
    x, indices = AUDIO.reshape(-1, 50), RNG.integers(-50, 50, count)
    check(lambda xp, x: xp.gather(x, indices, axis=1), x[:, indices], x)


def test_what_is_the_same_for_every_block_is_computed_outside_the_loops():
    def function(xp, x, table):
        def block(rows):
            return xp.repeat(lambda total: (total + xp.sum(xp.tanh(table)),), (rows,), 2)[0]

        return xp.map_blocks(block, x, rows=4)

    x = AUDIO.reshape(-1, 4)
    check(function, x + 2 * np.tanh(AUDIO).sum(), x, AUDIO, atol=1e-4)
    signature = {"x": (np.float32, ("n", 4)), "table": (np.float32, ("m",))}
    graph = trace(lambda xp, **inputs: {"y": function(xp, **inputs)}, signature).graph
    assert "Tanh" in [node.op_type for node in graph.node]


@pytest.mark.parametrize("count", [1, 2, 7])
def test_map_range_joins_parts_of_different_lengths(count):
    def prefixes(xp, x):
        return xp.map_range(lambda i: xp.gather(x, xp.arange(i + 1)), xp.length(x))

    x = np.arange(2.0 * count, dtype=np.float32).reshape(-1, 2)
    for result in se.testing.both_ways(prefixes, x):
        np.testing.assert_array_equal(result, np.concatenate([x[: i + 1] for i in range(count)]))


def _projection(matrix, as_constant):
    """A model that multiplies its rows by ``matrix``."""
    weights = onnx.numpy_helper.from_array(matrix, "w")
    nodes = [onnx.helper.make_node("Constant", [], ["w"], value=weights)] if as_constant else []
    graph = onnx.helper.make_graph(
        [*nodes, onnx.helper.make_node("MatMul", ["x", "w"], ["y"])],
        "projection",
        [onnx.helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, ["n", len(matrix)])],
        [onnx.helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, ["n", len(matrix.T)])],
        [] if as_constant else [weights],
    )
    opsets = [onnx.helper.make_opsetid("", 21)]
    return onnx.helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()


@pytest.mark.parametrize("as_constant", [False, True])
def test_an_onnx_model_is_stored_once_though_called_in_and_outside_loops(as_constant):
    matrix = np.random.default_rng(0).normal(size=(200, 100)).astype(np.float32)
    model = _projection(matrix, as_constant)

    def twice(xp, x):
        def row(i):
            one = xp.gather(x, xp.arange(i, i + 1))
            return xp.map_range(lambda _: xp.onnx_output(model, one), xp.length(one))

        return xp.onnx_output(model, x) + xp.map_range(row, xp.length(x))

    x = np.random.default_rng(1).normal(size=(3, 200)).astype(np.float32)
    for result in se.testing.both_ways(twice, x):
        np.testing.assert_allclose(result, 2 * x @ matrix, atol=1e-4)
    graph = trace(lambda xp, x: {"y": twice(xp, x)}, {"x": (np.float32, ("n", 200))})
    assert graph.SerializeToString().count(matrix.tobytes()) == 1
    assert [each.name for each in graph.graph.input] == ["x"]
