"""Tables of ready-made features: delimited text, with or without a header, and ARFF."""

from collections import Counter
from dataclasses import field, replace
from itertools import chain
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, StrictInt

import speechecoc as se

from .arff import is_arff, read_arff
from .delimited import Sheet, column_key, peek_header, read_delimited
from .numerals import MISSING, DecimalMark, is_number
from .table_leaks import as_codes, leaks
from .table_roles import (
    SPLITS,
    USUAL_NAMES,
    Columns,
    counts_rows,
    mostly_text,
    names_rows,
)
from .table_tokens import bookkeeping, is_measured, token_names

Column = StrictInt | str
SUFFIXES = {".csv", ".tsv", ".tab", ".data", ".train", ".test", ".tra", ".tes", ".trn", ".tst"}
# What phonetic tables say about a token or its speaker, beside the measurements.
ANNOTATIONS = (
    *("id", "index", "file", "filename", "token", "token_id", "repetition", "word", "start", "end"),
    *("sex", "gender", "group", "unanimous"),
)


class TableReader(se.Reader):
    """A table of features: CSV and its relatives, headerless files, or ARFF; any may be gzipped.

    A column is given by its name, or by its position: 1 is the first and -1 the last.
    """

    last_resort: ClassVar[bool] = True

    label: Column | None = None
    """By default the column called label, class, vowel or the like, else the only one of text."""
    speaker: Column | Literal[False] | None = None
    """By default the column called speaker, talker or the like; false for none."""
    split: Column | Literal[False] | None = None
    """By default the column that holds train and test; false for none."""
    fold: Column | Literal[False] | None = None
    """By default the column called fold; false for none."""
    columns: list[Column] | None = None
    """The features, in order. By default every other column, except annotations such as sex."""
    ignore: list[Column] = field(default_factory=list)
    """Columns that are not features."""
    nominal: list[Column] = field(default_factory=list)
    """Columns that are nominal features, whatever they look like."""
    categories: dict[str, list[str]] | None = None
    """The values of every nominal feature, in order. Any other value counts as missing."""
    train_rows: Annotated[int, Field(gt=0)] | None = None
    """This many leading rows are for training, and the rest for testing."""
    test_file: str | None = None
    """A second table to test on, relative to the first one's folder."""
    header: bool | None = None
    """Whether the first row names the columns; by default judged from the cells."""
    decimal: DecimalMark | None = None
    """The decimal mark, for files in which it is ambiguous."""
    unlabelled: bool = False
    """Read for prediction: keep every row, and do without a label column."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        if is_arff(path):
            return True
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        keys = peek_header(path) if suffix in {*SUFFIXES, ".txt", ".dat"} else None
        if keys is None or "audio" in keys:
            return False
        # Label files are often .txt too, but have no header.
        return suffix in SUFFIXES or bool(keys)

    def read(self, path: Path) -> se.Table:
        if self.train_rows and self.test_file:
            raise se.InputError("give train_rows or test_file, not both")
        if path.is_dir():
            raise se.InputError(f"{path} is a folder; a table is one file")
        source = self._open(path)
        roles = self._roles(source)
        table = self._table(source, roles)
        if self.test_file is None or self.unlabelled:
            return table
        same = {role: source.names[roles[role]] if role in roles else False for role in USUAL_NAMES}
        options = {"columns": table.columns, "categories": table.categories, "test_file": None}
        second = replace(self, **(same | options)).read(path.parent / self.test_file)  # type: ignore[arg-type]
        return _joined(table, second)

    def _open(self, path: Path) -> Columns:
        if is_arff(path):
            return Columns(*read_arff(path))
        given = [self.label, self.speaker, *(self.columns or ())]
        names = ["label", "class", *(name for name in given if isinstance(name, str))]
        header = self.header
        if self.unlabelled and header is None:
            # A file to predict may have too few rows to judge by, but its header is known.
            keys = peek_header(path, names) or []
            named = set(keys) & set(map(column_key, names))
            if not named and any(key.replace("_", "").isdecimal() for key in keys):
                header = False
        sheet = read_delimited(path, header=header, names=names, decimal=self.decimal)
        if header is None and _header_may_be_data(sheet, names):
            raise se.InputError(
                f"{path}: the first row is mostly numbers, but not where the others are. Correct "
                "it, or say whether it names the columns with the reader's option 'header'."
            )
        is_manifest = sheet.find("audio") and not is_measured(sheet)
        if is_manifest and self.columns is None and "audio" not in self.ignore:
            raise se.InputError(
                f"{path} has an audio column, so it is a manifest of recordings. To read it as a "
                "table, list the features in the reader's option 'columns'."
            )
        if self.unlabelled and sheet.header is None and sheet.width == len(self.columns or ()):
            sheet.header = [str(name) for name in self.columns or ()]
            sheet.notes.append(f"{path.name}: the columns are taken to be in the model's order.")
        return Columns(sheet, {})

    def _roles(self, source: Columns) -> dict[str, int]:
        """The index of each column that has a role."""
        roles: dict[str, int] = {}
        options = {role: getattr(self, role) for role in ("split", "speaker", "fold", "label")}
        if self.unlabelled:
            options = {"speaker": None, "label": self.label if self.label in source.names else None}
        for role, column in options.items():
            if column is not None and column is not False:
                index = source.locate(column, role)
                if index in roles.values():
                    raise se.InputError(f"{source.sheet.path}: '{column}' is given two roles")
                roles[role] = index
        taken = {*self._located(source, "columns"), *self._located(source, "ignore")}
        taken |= {*self._located(source, "nominal")}
        for role in [role for role, column in options.items() if column is None]:
            free = sorted(set(range(source.sheet.width)) - taken - set(roles.values()))
            if (found := source.usual(role, free)) is not None:
                # Where no speaker is known, a program may still write the column.
                if role == "label" or set(source.sheet.text(found)) - {"", "NA"}:
                    roles[role] = found
            elif role == "label" and not self.unlabelled:
                roles[role] = source.sole_label(free)
            elif role == "label" and len(free) == 1 and not source.sheet.header:
                roles[role] = free[0]
        return roles

    def _located(self, source: Columns, option: str) -> list[int]:
        if self.unlabelled and option != "columns":
            return []
        return [source.locate(column, option) for column in getattr(self, option) or ()]

    def _table(self, source: Columns, roles: dict[str, int]) -> se.Table:
        sheet = source.sheet
        cells = {role: sheet.text(index) for role, index in roles.items()}
        if self.train_rows and not self.unlabelled:
            if self.train_rows >= len(sheet):
                raise se.InputError(
                    f"{sheet.path}: train_rows = {self.train_rows} leaves none of its "
                    f"{len(sheet)} rows to test on"
                )
            # A malformed row among the leading ones would move the boundary unnoticed.
            if sheet.skipped:
                cause = sheet.skipped[0].cause
                raise se.InputError(f"{sheet.path}, {cause}, so train_rows cannot be counted")
            cells["split"] = ["train"] * self.train_rows + ["test"] * (len(sheet) - self.train_rows)
        if not self.unlabelled:
            cells = _drop_incomplete(source, cells)
        tokens = None if self.unlabelled else token_names(sheet, cells)
        features = self._candidates(source, roles)
        x, is_text = sheet.numbers(features)
        nominal = self._nominal(source, features, mostly_text(x, is_text))
        used = self._screen(source, features, x, nominal, cells, tokens)
        if not used:
            raise se.InputError(f"{sheet.path}: no column is left to be a feature")
        names = [source.names[features[k]] for k in used]
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise se.InputError(f"{sheet.path}: two columns are called '{twice}'")
        categories = {}
        for k, name in zip(used, names, strict=True):
            if nominal[k]:
                known = self._given_values(k, name) or source.declared.get(name)
                x[:, k], categories[name] = _code(source, features[k], known)
            elif is_text[:, k].any():
                row = int(is_text[:, k].argmax())
                raise se.InputError(
                    f"{sheet.path}, line {sheet.lines[row]}: '{sheet.text(features[k])[row]}' in "
                    f"the column '{name}' is not a number. Correct it, or leave the cell empty."
                )
        unused = set(range(sheet.width)) - {features[k] for k in used} - set(roles.values())
        said = [f"the {role} is '{source.names[index]}'" for role, index in roles.items()]
        if tokens:
            said.append(f"its {len(tokens):,} rows describe {len(set(tokens)):,} tokens")
        if unused and self.columns is None:
            said.append("not features: " + ", ".join(source.names[i] for i in sorted(unused)))
        notes = sheet.notes + ([f"{sheet.path.name}: {'; '.join(said)}."] if said else [])
        return se.Table(
            x[:, used] if len(used) < len(features) else x,
            names,
            cells.get("label"),
            categories,
            cells.get("speaker"),
            cells.get("fold"),
            [SPLITS[cell.lower()] for cell in cells["split"]] if "split" in cells else None,
            sheet.skipped,
            notes,
            tokens,
        )

    def _candidates(self, source: Columns, roles: dict[str, int]) -> list[int]:
        """The columns that may be features."""
        sheet = source.sheet
        if self.columns is not None:
            listed = self._located(source, "columns")
            if both := [role for role, index in roles.items() if index in listed]:
                raise se.InputError(f"{sheet.path}: the {both[0]} cannot also be a feature")
            return listed
        # A role that is switched off does not make its column a feature.
        off = [n for role in ("speaker", "split", "fold") for n in USUAL_NAMES[role][0]]
        left_out = {*sheet.find(*ANNOTATIONS, *off), *roles.values(), *bookkeeping(sheet)}
        left_out |= {i for i, name in enumerate(sheet.header or ()) if not name}
        left_out |= set(source.splits(range(sheet.width)))
        left_out -= set(self._located(source, "nominal")) - set(roles.values())
        return sorted(set(range(sheet.width)) - left_out - set(self._located(source, "ignore")))

    def _nominal(
        self, source: Columns, features: list[int], worded: NDArray[np.bool_]
    ) -> list[bool]:
        names = [source.names[index] for index in features]
        if self.categories is not None:
            return [self._given_values(k, name) is not None for k, name in enumerate(names)]
        listed = self._located(source, "nominal")
        return [
            bool(worded[k]) or index in listed or names[k] in source.declared
            for k, index in enumerate(features)
        ]

    def _given_values(self, position: int, name: str) -> list[str] | None:
        """A feature's entry in ``categories``, which spells its name as ``columns`` does."""
        asked = self.columns[position] if self.columns else name
        return (self.categories or {}).get(asked if isinstance(asked, str) else name)

    def _screen(
        self,
        source: Columns,
        features: list[int],
        x: NDArray[np.float64],
        nominal: list[bool],
        cells: dict[str, list[str]],
        tokens: list[str] | None,
    ) -> list[int]:
        """The positions in ``features`` to keep. Stops at a column that may leak."""
        if self.columns is not None or self.unlabelled:
            return list(range(len(features)))
        used, columns = [], {}
        listed = self._located(source, "nominal")
        for k, index in enumerate(features):
            if index not in listed:
                text = source.sheet.text(index) if nominal[k] else []
                if names_rows(text) if nominal[k] else counts_rows(x[:, k]):
                    continue
                values = as_codes(text).astype(np.float64) if nominal[k] else x[:, k]
                columns[source.names[index]] = values, nominal[k]
            used.append(k)
        if doubts := leaks(columns, cells["label"], cells.get("speaker"), tokens):
            raise se.InputError(
                f"{source.sheet.path}: {'; '.join(doubts)}. Name each such column in the reader's "
                "option ignore, or speaker if it is that. To use it as a feature all the same, "
                "name it in nominal, or list all the features in columns."
            )
        return used


def _header_may_be_data(sheet: Sheet, names: list[str]) -> bool:
    numbers = [name for name in sheet.header or () if is_number(name)]
    counted = numbers == [str(position) for position in range(len(numbers))]
    known = sheet.find(*names, *chain(*USUAL_NAMES["label"]))
    return 2 * len(numbers) >= sheet.width and not (counted or known)


def _drop_incomplete(source: Columns, cells: dict[str, list[str]]) -> dict[str, list[str]]:
    """Take the rows that lack a label or another role out of the sheet, and list them."""
    sheet, kept = source.sheet, []
    for row, line in enumerate(sheet.lines):
        # A question mark is a phone in SAMPA, so only R's spelling marks a gap here.
        causes = [f"no {role}" for role, column in cells.items() if column[row] in ("", "NA")]
        if not causes and "split" in cells and cells["split"][row].lower() not in SPLITS:
            causes = [f"the split '{cells['split'][row]}' is neither train nor test"]
        if causes:
            sheet.skipped.append(se.Skipped(sheet.path.name, f"line {line}: {', '.join(causes)}"))
        else:
            kept.append(row)
    if not kept:
        raise se.InputError(f"{sheet.path}: no row is usable ({sheet.skipped[-1].cause})")
    sheet.records = [sheet.records[row] for row in kept]
    sheet.lines = [sheet.lines[row] for row in kept]
    return {role: [column[row] for row in kept] for role, column in cells.items()}


def _code(source: Columns, column: int, known: list[str] | None) -> tuple[list[float], list[str]]:
    """Each cell's index among the column's values, and those values."""
    sheet = source.sheet
    cells = sheet.text(column)
    if respelled := _usual_case(cells, known or []):
        cells = [respelled.get(cell, cell) for cell in cells]
        changes = ", ".join(f"{old} as {new}" for old, new in sorted(respelled.items())[:10])
        sheet.notes.append(f"{sheet.path.name}: '{source.names[column]}' is read with {changes}.")
    present = {cell for cell in set(cells) if cell.lower() not in MISSING}
    values = sorted(present) if known is None else known
    if len(values) > se.toolkit.MAX_NOMINAL_VALUES:
        raise se.InputError(
            f"{sheet.path}: the column '{source.names[column]}' has {len(values):,} different "
            f"values; the limit for a nominal feature is {se.toolkit.MAX_NOMINAL_VALUES:,}"
        )
    if unknown := sorted(present - set(values)):
        sheet.notes.append(
            f"{sheet.path.name}: values of '{source.names[column]}' that training did not have "
            f"count as missing: {', '.join(unknown[:10])}."
        )
    index = {value: float(position) for position, value in enumerate(values)}
    return [index.get(cell, np.nan) for cell in cells], values


def _usual_case(cells: list[str], known: list[str]) -> dict[str, str]:
    """The known or commonest spelling of each word that is also written with other capitals."""
    usual: dict[str, str] = {}
    respelled, settled = {}, set(known)
    for word in [*known, *(cell for cell, _ in Counter(cells).most_common())]:
        # In a phone such as SAMPA's E or dZ, and in hId, a capital is another sound.
        if len(word) > 2 and (word.islower() or word.istitle() or word.isupper()):
            first = usual.setdefault(word.lower(), word)
            if first != word and word not in settled:
                respelled[word] = first
    return respelled


def _joined(train: se.Table, test: se.Table) -> se.Table:
    lists = {
        name: getattr(train, name) + getattr(test, name)
        for name in ("labels", "speakers", "folds", "skipped", "notes")
        if getattr(train, name) is not None
    }
    splits = ["train"] * len(train.x) + ["test"] * len(test.x)
    tokens = None
    if train.tokens or test.tokens:
        names = chain(*(part.tokens or range(len(part.x)) for part in (train, test)))
        tokens = [f"{split}:{name}" for split, name in zip(splits, names, strict=True)]
    x = np.concatenate([train.x, test.x])
    return replace(train, x=x, splits=splits, tokens=tokens, **lists)
