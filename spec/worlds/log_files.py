"""A log of states: names or feature rows, in a file or in memory."""

import os
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..classes import PolicyClass
from ..errors import InputError
from ..files import PathLike, about, read_text
from ..formulas import Formula
from ..table import Table
from ..table_files import read_sheet
from ..values import counted, parse_number, quote
from .callables import Callables
from .rows import Row, as_state, each_state

MAX_STEPS = 1_000_000

_STATE_TITLE = re.compile(r"(states?|obs|observations?)([ _-]?(name|id))?", re.IGNORECASE)
_INDEX_TITLES = ("", "#", "unnamed: 0")

_Line = tuple[int, list[str]]
_Found = Iterator[tuple[int, object]]


class Log(NamedTuple):
    states: list[Hashable]
    notes: list[str]


def read_log(
    source: PathLike | Iterable[Any], policy_class: PolicyClass, most: int | None = None
) -> Log:
    """The first ``most`` states of a file or a collection, as ``policy_class`` names them."""
    if not isinstance(source, str | os.PathLike):
        rows = each_state(source, _features(policy_class))
        return Log(_read(enumerate(rows, 1), "state", policy_class, most), [])
    with about(source):
        suffix = Path(source).suffix.lower()
        if suffix == ".npy":
            return read_log(_array(source), policy_class, most)
        if suffix in (".json", ".xlsx", ".xls", ".ods", ".parquet", ".npz"):
            raise InputError("a log is CSV, text or .npy; an environment goes with --env")
        notes: list[str] = []
        found = _from_text(read_text(source), policy_class, notes)
        return Log(_read(found, "line", policy_class, most), notes)


def _read(found: _Found, noun: str, policy_class: PolicyClass, most: int | None) -> list[Hashable]:
    states = []
    for number, name in islice(found, min(most or MAX_STEPS + 1, MAX_STEPS + 1)):
        try:
            states.append(as_state(policy_class.read_state(name)))
        except InputError as error:
            raise InputError(f"{noun} {number}: {error}") from None
    if not states:
        raise InputError("the log holds no states")
    if len(states) > MAX_STEPS:
        raise InputError(f"a log is limited to {MAX_STEPS:,} states; pass --horizon")
    return states


def _array(path: PathLike) -> Any:
    try:
        return np.load(path, allow_pickle=False)
    except (ValueError, EOFError):
        raise InputError("this is not a NumPy array of numbers or text") from None


def _formula(policy_class: PolicyClass) -> Formula | None:
    formula = getattr(policy_class, "formula", policy_class)
    return formula if isinstance(formula, Formula) else None


def _features(policy_class: PolicyClass) -> tuple[str, ...]:
    formula = _formula(policy_class)
    return formula.state.names if formula else getattr(policy_class, "features", ())


def _knows(policy_class: PolicyClass, name: object) -> bool:
    """Whether ``name`` is a state that the class lists or, for a formula, admits."""
    try:
        state = policy_class.read_state(name)
    except InputError:
        return False
    if _formula(policy_class):
        return True
    if isinstance(policy_class, Table):
        return policy_class.position(state) is not None
    return state in getattr(policy_class, "states", ())


def _from_text(text: str, policy_class: PolicyClass, notes: list[str]) -> _Found:
    lines = _split(text, policy_class, notes)
    features = _features(policy_class)
    for place, (_, cells) in enumerate(lines[:10]):
        if _knows(policy_class, ", ".join(cells)):
            break
        if columns := _named_columns(cells, features):
            notes += [f"line {n} ({quote(row[0])}) is read as a title" for n, row in lines[:place]]
            lines = [(n, [row[column] for column in columns]) for n, row in lines[place + 1 :]]
            return _states(lines, policy_class)
        if len(cells) > 1:
            break
    if len(lines[0][1]) > 1 and (_has_header(lines) or _has_index(lines)):
        (number, header), lines = lines[0], lines[1:]
        formula = _formula(policy_class)
        if len(features) > 1 or (formula and not formula.state.variables[0].shape):
            raise InputError(
                f"line {number}: the header must name the columns {quote(', '.join(features))}, "
                f"but it has {quote(', '.join(header))}"
            )
        notes.append(f"line {number} is read as a header")
        if header[0].lower() in _INDEX_TITLES:
            notes.append("the first column is read as row numbers")
            lines = [(n, row[1:]) for n, row in lines]
    elif len(lines) == 1 and not _knows(policy_class, ", ".join(lines[0][1])):
        number, cells = lines[0]
        if any(_knows(policy_class, cell) for cell in cells):  # a sequence typed on one line
            lines = [(number, [cell]) for cell in cells]
    elif isinstance(policy_class, Callables) and _has_header(lines):
        notes.append(f"line {lines.pop(0)[0]} is read as a header")
    elif _counts_columns(lines) and not _knows(policy_class, ", ".join(lines[0][1])):
        raise InputError(
            f"line {lines[0][0]} ({quote(', '.join(lines[0][1]))}) could be a header or a state; "
            "start the file with a header of words, such as x0, x1"
        )
    return _states(lines, policy_class)


def _split(text: str, policy_class: PolicyClass, notes: list[str]) -> list[_Line]:
    """The cells of each line. Spaces part them only if the lines are not names as they stand."""
    text = re.sub(r"(?m)^# .*", "", text)
    sample = [line.strip() for line in text.split("\n", 20)[:20]]
    numeric = any(_number(word) is not None for line in sample for word in line.split())
    known = any(_knows(policy_class, line) for line in sample)
    named = not re.search(r"[,;\t]", text) and (known or not numeric)
    sheet = read_sheet(f"sep=,\n{text}" if named else text)
    notes += sheet.notes
    return [(n - named, sheet.read(row)) for n, row in zip(sheet.lines, sheet.cells, strict=True)]


def _named_columns(header: Sequence[str], features: Sequence[object]) -> list[int]:
    """The columns that a header gives for the class's features, or else for the state."""
    for fold in (str, str.casefold):
        titles, wanted = [fold(cell) for cell in header], [fold(str(name)) for name in features]
        if wanted and all(titles.count(name) == 1 for name in wanted):
            return [titles.index(name) for name in wanted]
    columns = [column for column, cell in enumerate(header) if _STATE_TITLE.fullmatch(cell)]
    return columns if len(columns) == 1 else []


def _number(cell: str) -> int | float | None:
    """A feature as a model takes it, which is not as an exact fraction."""
    text = cell.replace(",", ".", 1).replace("−", "-")
    if re.fullmatch(r"[+-]?\d{1,18}", text):
        return int(text)
    try:
        return None if "_" in text else float(text)
    except ValueError:
        fraction = parse_number(text)
        return None if fraction is None else float(fraction)


def _has_header(lines: Sequence[_Line]) -> bool:
    """Whether the first line is all text, and stands above a number."""
    first, *rest = ([_number(cell) is not None for cell in row] for _, row in lines[:2])
    return not any(first) and any(map(any, rest))


def _has_index(lines: Sequence[_Line]) -> bool:
    return lines[0][1][0].lower() in _INDEX_TITLES and len(lines) > 1


def _counts_columns(lines: Sequence[_Line]) -> bool:
    """Whether the first line is ``0, 1, 2``, as pandas names columns, and unlike the next."""
    first = lines[0][1]
    if len(first) < 2 or first != [str(column) for column in range(len(first))]:
        return False
    return len(first) > 3 or any("." in cell for _, row in lines[1:10] for cell in row)


def _states(lines: Sequence[_Line], policy_class: PolicyClass) -> _Found:
    for number, cells in lines:
        if "" in cells:
            raise InputError(f"line {number}: a cell is empty; fill it in, or remove the line")
    if isinstance(policy_class, Callables):
        yield from _feature_rows(lines, policy_class)
        return
    for number, cells in lines:
        if len(cells) == 1:
            yield number, cells[0]
        elif re.search(r"[=(\[]", cells[0]):  # "x=1, y=2" or "(0, 2)", split at its commas
            yield number, ", ".join(cells)
        else:
            yield number, tuple(c if _number(c) is None else c.replace(",", ".") for c in cells)


def _feature_rows(lines: Sequence[_Line], policy_class: Callables) -> _Found:
    """Rows become arrays, unless the class was given plain tuples."""
    rows = [[_number(cell) for cell in cells] for _, cells in lines]
    given: Sequence[Any] = getattr(policy_class, "states", ())
    if not rows or (len(rows[0]) == 1 and given and isinstance(given[0], str)):
        yield from ((number, cells[0]) for number, cells in lines)
        return
    for column, values in enumerate(zip(*rows, strict=True)):
        if 0 < values.count(None) <= len(values) / 2:
            number, cells = lines[values.index(None)]
            raise InputError(
                f"line {number}: {quote(cells[column])} stands in a column of numbers; write a "
                "number, or nan"
            )
    width = len(given[0]) if given and isinstance(given[0], tuple) else None
    if width and width != len(rows[0]) and not isinstance(given[0][0], tuple):
        raise InputError(
            f"the log has {counted(len(rows[0]), 'column')}, but the class's states have {width}; "
            "keep only the features"
        )
    for (number, cells), values in zip(lines, map(tuple, rows), strict=True):
        row = tuple(cell if v is None else v for cell, v in zip(cells, values, strict=True))
        if width is None and len(row) == 1:
            yield number, row[0]
        else:  # the class makes an array of a tuple if its own states are arrays
            yield (
                number,
                row if width else Row.of(np.array(row, object if None in values else None)),
            )
