"""What ``run`` and ``evaluate`` return, and the files that they write."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.columns import Block, blocks_of, data_frame, named, write_csv
from ..base.errors import InputError
from ..base.outputs import write_text
from ..base.staging import Staging, result_folder
from ..tasks.rows import Tested
from .page import Section, write_page
from .summary import summary_section
from .suspects import suspects_table

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

TEST_FILES = ("metrics.json", "predictions.csv", "suspects.csv", "report.html")
RUN_FILES = (*TEST_FILES, "recipe.toml", "model.onnx")
FOLDERS = ("figures", "report-audio")


@dataclass(kw_only=True)
class Result(ABC):
    """Figures and the model file are made when they are first asked for."""

    title: str
    metrics: dict[str, Any]
    inputs: list[Path] = field(default_factory=list)
    """The files that it was made from, which saving never replaces."""
    folder: Path | None = None
    """Where it was last saved."""

    @property
    @abstractmethod
    def sections(self) -> list[Section]:
        """The report."""

    @property
    def summary(self) -> Section:
        """The result in words and small tables."""
        return self.sections[0]

    @property
    def figures(self) -> dict[str, "Figure"]:
        """Every plot of the report, by caption."""
        return {name: figure for part in self.sections for name, figure in part.figures.items()}

    @property
    def predictions(self) -> "pandas.DataFrame":
        """A row for each tested segment, table row or frame."""
        raise InputError(f"{self.title} has tables and metrics, but no predictions")

    @property
    def model(self) -> bytes | None:
        """The ONNX file, or ``None`` if none was trained or it cannot be exported."""
        return None

    def save(self, out: str | PathLike[str], overwrite: bool = False) -> None:
        """Write all of its files into this folder, or none."""
        save_result(
            lambda staging: self,
            Path(out),
            files=self.files,
            inputs=self.inputs,
            overwrite=overwrite,
        )

    @property
    def files(self) -> tuple[str, ...]:
        """All that a result of this kind may have."""
        return RUN_FILES

    def _write(self, folder: Path) -> list[Exception]:
        """Returns what went wrong with the model or the report, which must not cost the metrics."""
        with _surviving() as failures:
            self._write_own(folder)
        for error in failures:
            self.metrics.setdefault("notes", []).append(f"There is no model file: {error}")
        text = json.dumps(self.metrics, indent=1, ensure_ascii=False)
        write_text(folder / "metrics.json", text + "\n")
        with _surviving() as more:
            write_page(folder / "report.html", self.title, self.sections, folder / "figures")
        return failures + more

    @abstractmethod
    def _write_own(self, folder: Path) -> None: ...


def save_result(
    make: Callable[[Staging], Result],
    out: Path | None,
    *,
    name: str = "",
    files: Sequence[str],
    folders: Sequence[str] = (),
    inputs: Sequence[Path],
    overwrite: bool,
) -> Result:
    """Hold the folder, and only then ``make`` the result. Without ``out`` it is ``runs/NAME``."""
    with result_folder(
        out,
        name=name,
        files=files,
        folders=(*FOLDERS, *folders),
        inputs=inputs,
        overwrite=overwrite,
    ) as staging:
        result = make(staging)
        failures = result._write(staging.folder)
    result.folder = staging.out
    if failures:
        raise failures[0]
    return result


@contextmanager
def _surviving() -> Iterator[list[Exception]]:
    """Collects any error but the disk's, after which the old result had better stay."""
    failures: list[Exception] = []
    try:
        yield failures
    except OSError:
        raise
    except Exception as error:
        failures.append(error)


@dataclass(kw_only=True)
class TestResult(Result):
    """A model's answers on labelled rows."""

    tested: Tested
    jobs: int | None

    @property
    def files(self) -> tuple[str, ...]:
        return TEST_FILES

    @property
    def summary(self) -> Section:
        return summary_section(self.metrics, self.tested.corpus.unit)

    @cached_property
    def sections(self) -> list[Section]:
        from .sections import sections_of_test  # It imports Matplotlib, which takes half a second.

        return sections_of_test(self.tested, self.metrics, self.jobs, self._own_sections())

    @cached_property
    def predictions(self) -> "pandas.DataFrame":
        return data_frame(*self._table())

    def _own_sections(self) -> list[Section]:
        return []

    def _write_own(self, folder: Path) -> None:
        write_csv(folder / "predictions.csv", *self._table())
        write_csv(folder / "suspects.csv", *suspects_table(self.tested))

    def _table(self) -> tuple[list[str], Iterator[Block]]:
        tested, corpus = self.tested, self.tested.corpus
        names, shares = corpus.probability_columns(tested.probabilities)

        def block(part: slice) -> Block:
            rows = tested.rows[part]
            return [
                *corpus.places(rows),
                named(corpus.classes, corpus.y[rows]),
                named(corpus.classes, tested.predicted[part]),
                named(corpus.items.speakers, corpus.item[rows]),
                named(tested.fold_names, tested.fold[part]),
                shares[part].astype(float).round(6),
                *([] if tested.known is None else [tested.known[part].astype(float).round(6)]),
            ]

        header = [*corpus.place_header, "label", "predicted", "speaker", "fold", *names]
        header += [] if tested.known is None else ["known"]
        return header, map(block, blocks_of(len(tested.rows)))
