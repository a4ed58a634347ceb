"""The exact SVM beside scikit-learn, scikit-learn-intelex and skl2onnx, on two cores.

All get the same rows, kernel, C, tolerance and code matrix, and 2 GB for kernel values.
"""

import multiprocessing
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import onnxruntime
import sklearn.svm
from numpy.typing import NDArray
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.multiclass import OneVsRestClassifier, OutputCodeClassifier

import speechecoc as se
from speechecoc.xp.graph import trace
from speechecoc_builtin.learners.svm.rows import Rows

from .svm_tasks import Task, load
from .timing import best_of, print_table, watch

JOBS = 2
CACHE_MB = 2048
DENSE_COLUMNS = 20
TEST_ROWS = 2_000
# Training rows, cut to what the peers can fit in seconds.
ALL_PAIRS = {"vowel": 528, "letter": 16_000, "ISOLET": 6_238, "MNIST": 20_000, "EmoDB": 20_000}
ONE_VS_ALL = {"vowel": 528, "letter": 16_000, "ISOLET": 3_000, "MNIST": 5_000, "EmoDB": 6_000}
DENSE = {"vowel": 528, "letter": 5_000, "ISOLET": 2_000, "MNIST": 3_000, "EmoDB": 4_000}
CALIBRATED = {"vowel": 528, "letter": 5_000, "ISOLET": 3_000, "MNIST": 4_000, "EmoDB": 5_000}

Row = Sequence[object]


def ours(task: Task, code: Any = "all_pairs", calibrate: bool = False) -> se.ECOCClassifier:
    learner = se.make("learner", "svm", memory_mb=CACHE_MB, **task.options)
    return se.ECOCClassifier(learner, code, "hamming", calibrate=calibrate, n_jobs=JOBS)


def peers(task: Task, processes: int = 1) -> list[Any]:
    import sklearnex.svm

    options = task.options | {"cache_size": CACHE_MB // processes}
    return [sklearn.svm.SVC(**options), sklearnex.svm.SVC(**options)]


def fit(model: Any, task: Task) -> float:
    return best_of(lambda: model.fit(task.x, task.y), repeats=5, enough_seconds=2)[0]


def race(seconds: Sequence[float]) -> Row:
    """Our time, then each peer's with how many times as long that is."""
    own, *others = (float(each) for each in seconds)
    return [own, *(f"{float(f'{each:.3g}'):g} ({each / own:.1f}x)" for each in others)]


def objective_gap(model: se.ECOCClassifier, libsvm: Any, task: Task) -> float:
    """The largest relative difference between the dual objectives of any pair of classes."""

    def objective(x: NDArray[Any], beta: NDArray[Any]) -> float:
        return np.abs(beta).sum() - beta @ rbf_kernel(x, gamma=task.options["gamma"]) @ beta / 2

    rows = Rows.of(se.Examples(task.x, task.y), JOBS)
    solutions = model.learner.solve(model.learner.kernel_for(rows), rows, model.code_)
    classes, gaps = task.y[libsvm.support_], []
    for solution, a, b in zip(solutions, *np.triu_indices(len(model.code_), 1), strict=True):
        beta = (classes == a) * libsvm.dual_coef_[b - 1] + (classes == b) * libsvm.dual_coef_[a]
        theirs = objective(libsvm.support_vectors_[beta != 0], beta[beta != 0])
        gaps.append(abs(objective(rows[solution.support], solution.beta) / theirs - 1))
    return max(gaps)


def onnx_seconds(model: se.ECOCClassifier, libsvm: Any, task: Task) -> NDArray[Any]:
    """``[batch or one row, our graph or skl2onnx's]``."""
    from skl2onnx import to_onnx

    def decide(xp: se.Namespace, X: se.Array) -> dict[str, se.Array]:
        label, scores = xp.map_blocks(lambda block: model.model_.decide(xp, block), X)
        return {"label": label, "scores": scores}

    x = task.test_x.astype(np.float32)
    # Pairwise scores are skl2onnx's fastest graph: a single operator.
    libsvm.set_params(decision_function_shape="ovo")
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        theirs = to_onnx(libsvm, x[:1], options={"zipmap": False})
    graphs = trace(decide, {"X": (np.float32, ("rows", x.shape[1]))}), theirs
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = JOBS, 3

    def seconds(graph: Any) -> list[float]:
        run = onnxruntime.InferenceSession(graph.SerializeToString(), options).run
        return [best_of(lambda b=b: run(None, {"X": b}), 50, 0.5)[0] for b in (x, x[:1])]

    return np.transpose([seconds(graph) for graph in graphs])


def all_pairs() -> None:
    fitting, predicting, exported = [], [], []
    for name, rows in ALL_PAIRS.items():
        task = load(name).cut(rows, TEST_ROWS)
        models = model, libsvm, _ = [ours(task), *peers(task)]
        fit_seconds = [fit(each, task) for each in models]
        timed = [best_of(lambda m=m, x=task.test_x: m.predict(x), 5, 1) for m in models]
        seconds, labels = zip(*timed, strict=True)
        same = f"{objective_gap(model, libsvm, task):.0e}", f"{np.mean(labels[0] == labels[1]):.2%}"
        fitting.append([name, rows, *race(fit_seconds), *same])
        predicting.append([name, len(task.test_y), *race(seconds)])
        batch, single = onnx_seconds(model, libsvm, task)
        exported.append([name, *race(1000 * batch), *race(1000 * single)])
    contenders = ["speechecoc, s", "scikit-learn", "intelex"]
    print_table(["all pairs, fit", "rows", *contenders, "objective gap", "same labels"], fitting)
    print_table(["all pairs, predict", "rows", *contenders], predicting)
    print_table(["ONNX", "batch, ms", "skl2onnx", "one row, ms", "skl2onnx"], exported)


def _one_vs_all(task: Task) -> tuple[se.ECOCClassifier, list[Any]]:
    return ours(task, "one_vs_all"), [OneVsRestClassifier(svc) for svc in peers(task, JOBS)]


def _dense(task: Task) -> tuple[se.ECOCClassifier, list[Any]]:
    size = (DENSE_COLUMNS + 0.5) / (task.y.max() + 1)
    wrapped = [OutputCodeClassifier(s, code_size=size, random_state=0) for s in peers(task, JOBS)]
    # scikit-learn takes no matrix, so a few rows of each class show which it will draw.
    few = np.unique(task.y, return_index=True)[1].repeat(3)
    return ours(task, wrapped[0].fit(task.x[few], task.y[few]).code_book_), wrapped


def _full_codes(sizes: dict[str, int], contenders: Any) -> Iterator[Row]:
    for name, rows in sizes.items():
        task = load(name).cut(rows, TEST_ROWS)
        model, (libsvm, intelex) = contenders(task)
        seconds = [fit(model, task), fit(libsvm.set_params(n_jobs=JOBS), task)]
        # intelex has threads of its own, which on some sets beat two processes.
        seconds.append(min(fit(intelex.set_params(n_jobs=jobs), task) for jobs in (1, JOBS)))
        x = task.test_x
        theirs = np.column_stack([each.decision_function(x) for each in libsvm.estimators_])
        labels = [
            (np.sign(scores) @ model.code_.T).argmax(axis=1)
            for scores in (model.binary_scores(x), theirs)
        ]
        yield [name, rows, *race(seconds), f"{np.mean(labels[0] == labels[1]):.2%}"]


def full_codes(title: str, sizes: dict[str, int], contenders: Any) -> None:
    start_workers()
    header = [title, "rows", "speechecoc, s", "scikit-learn", "intelex", "same labels"]
    print_table(header, _full_codes(sizes, contenders))


def calibrated() -> None:
    """Five folds and a final fit, on every side."""

    def row(name: str, rows: int) -> Row:
        task = load(name).cut(rows, TEST_ROWS)
        wrapped = [
            CalibratedClassifierCV(svc, ensemble=False, n_jobs=JOBS) for svc in peers(task, JOBS)
        ]
        return [name, rows, *race([fit(m, task) for m in (ours(task, calibrate=True), *wrapped)])]

    start_workers()
    header = ["all pairs, calibrated fit", "rows", "speechecoc, s", "scikit-learn", "intelex"]
    print_table(header, (row(*size) for size in CALIBRATED.items()))


def _fit_alone(task: Task) -> Row:
    model = ours(task)
    warm_up(model, task)
    seconds, peak_bytes = watch(lambda: model.fit(task.x, task.y))
    error = np.mean(model.predict(task.test_x) != task.test_y)
    return [len(task.y), seconds, peak_bytes / 1e9, f"{error:.1%}"]


def all_frames() -> None:
    """In a process of its own, whose peak memory is then that of this fit."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        row = pool.submit(_fit_alone, load("EmoDB")).result()
    print_table(["all EmoDB frames", "fit, s", "peak memory, GB", "error"], [row])


def warm_up(model: se.ECOCClassifier, task: Task) -> None:
    """Compile the solver, or load it, for both precisions."""
    for rows in (500, 3_000):
        model.fit(task.x[:rows], np.arange(rows) % 3)


def start_workers() -> None:
    """Have the peers' processes start and import, off the clock."""
    task = load("letter").cut(1_000, 0)
    for svc in peers(task):
        OneVsRestClassifier(svc, n_jobs=JOBS).fit(task.x, task.y)


def main() -> None:
    warm_up(ours(load("letter")), load("letter"))
    all_pairs()
    full_codes("one vs all, fit", ONE_VS_ALL, _one_vs_all)
    full_codes(f"{DENSE_COLUMNS} dense columns, fit", DENSE, _dense)
    calibrated()
    all_frames()
