"""The rules for codes and readers, which never run at prediction time."""

from collections.abc import Iterator

import numpy as np

from ..base.errors import InputError
from ..base.scratch import scratch_folder
from ..ecoc.matrix import build_code
from ..host.protocols import Code, GivenCode, Reader
from ..host.records import Corpus, Table
from . import toy
from .diagnosis import describe_error

REFUSED = "it refuses all toy data ({}); give it trial_options that suit them"


def code_problems(plugin: Code) -> Iterator[tuple[str, str]]:
    refusals = []
    counts = range(len(toy.CLASSES), 1, -1)
    for count in counts:
        classes, examples = toy.CLASSES[:count], toy.examples(8, count)
        try:
            first, *again = (plugin.matrix(classes, examples) for _ in range(3))
        except InputError as error:
            refusals.append(str(error))
            continue
        try:
            build_code(GivenCode(rows=first), classes, examples)
        except InputError as error:
            yield "shape", f"matrix, with {count} classes: {error}"
        if not all(np.array_equal(first, other) for other in again):
            yield "determinism", "matrix: it differs from call to call; draw from a seed option"
    if len(refusals) == len(counts):
        yield "runs", REFUSED.format(refusals[0])


def reader_problems(plugin: Reader) -> Iterator[tuple[str, str]]:
    with scratch_folder() as folder:
        empty, blank, junk = folder / "empty", folder / "empty.txt", folder / "noise.bin"
        empty.mkdir()
        blank.touch()
        junk.write_bytes(np.random.default_rng(0).bytes(500))
        cases = {"an empty folder": empty, "an empty file": blank, "random bytes": junk}
        for case, path in cases.items():
            try:
                if plugin.recognises(path) and path == junk:
                    yield "recognition", f"recognises: it claims {case}; look at name or content"
            except Exception as error:
                cause = describe_error(plugin, error)
                yield "recognition", f"recognises: on {case} return False, not an error ({cause})"
        for case, path in ({"a new folder": folder / "new"} if plugin.generates else cases).items():
            try:
                if not isinstance(plugin.read(path), Corpus | Table):
                    yield "shape", f"read: on {case} return a Corpus or Table, or raise InputError"
            except (InputError, OSError):  # The command line reports both without a traceback.
                pass
            except Exception as error:
                cause = describe_error(plugin, error)
                yield "refusal", f"read: on {case} raise InputError, naming the file ({cause})"
