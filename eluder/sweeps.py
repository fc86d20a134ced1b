"""``sweep``: dimensions as constants vary."""

import csv
import io
import json
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from itertools import islice, product
from pathlib import Path
from typing import Any

from eluder.spec import (
    ANSWERED,
    BAD_INPUT,
    DEFAULT_TIMEOUT,
    UNDECIDED,
    Block,
    Bounds,
    Deadline,
    Grid,
    InputError,
    PathLike,
    PolicyClass,
    Result,
    about,
    counted,
    exact,
    hashable,
    label,
    parse_number,
    quote,
    show,
    write_file,
)

from .blueprints import Real, stated
from .loading import _call, load
from .questions import Question, questions

MAX_ROWS = 10_000
_ALWAYS_SAVED = 200

Source = PathLike | Callable[..., PolicyClass]

_COLUMNS = "measure status dimension lower upper center policies states actions solve_seconds"


@dataclass(frozen=True)
class Row:
    """One setting of the constants: the bounds on each measure, or why there is no such class."""

    constants: Mapping[str, object]
    measures: Mapping[str, Bounds] = field(default_factory=dict)
    problem: str | None = None


def sweep_row(
    source: Source, constants: Mapping[str, object], asked: Sequence[Question], timeout: float
) -> Row:
    """One row. Its arguments and its result pickle. Each measure gets ``timeout`` seconds."""
    measures = {}
    try:
        if callable(source):
            policies = _call(_name(source), source, dict(constants))
        else:
            policies = load(source, set=constants)
        for question in asked:
            center = None if question.center is None else policies.read_policy(question.center)
            with Deadline(timeout) as deadline:
                measures[question.measure] = replace(question, center=center).answer(
                    policies, deadline
                )
            if deadline.interrupted:
                break
    except InputError as error:
        return Row(constants, measures, str(error))
    return Row(constants, measures)


@dataclass(frozen=True, kw_only=True, repr=False)
class Sweep(Result):
    """The finished ``rows``, out of ``planned``."""

    rows: Sequence[Row]
    measures: Sequence[str]
    planned: int

    @property
    def exit_code(self) -> int:
        if any(row.problem for row in self.rows):
            return BAD_INPUT
        settled = [b for row in self.rows for b in row.measures.values() if b.status != "bounds"]
        return ANSWERED if len(settled) == self.planned * len(self.measures) else UNDECIDED

    def _records(self) -> Iterator[tuple[Row, dict[str, object]]]:
        """A record for each measure of each row. Only a proved value fills ``dimension``."""
        for row in self.rows:
            for measure in self.measures:
                record: dict[str, object] = dict.fromkeys([*_COLUMNS.split(), "class_hash"])
                if bounds := row.measures.get(measure):
                    record = {key: getattr(bounds, key, None) for key in record}
                    record["solve_seconds"] = round(bounds.solve_seconds, 4)
                    if bounds.status != "bounds":
                        record["dimension"] = "infinite" if bounds.infinite else bounds.lower
                    yield row, record | {"problem": None}
                elif row.problem:
                    yield (
                        row,
                        record | {"measure": measure, "status": "error", "problem": row.problem},
                    )

    def _facts(self) -> Mapping[str, object]:
        rows = [{"set": row.constants, **record} for row, record in self._records()]
        return {"rows": rows, "complete": len(rows) == self.planned * len(self.measures)}

    def to_csv(self) -> str:
        """A line for each measure of each row."""
        text, keys = io.StringIO(), [*_COLUMNS.split(), "class_hash", "problem"]
        writer = csv.writer(text, lineterminator="\n")
        names = self.rows[0].constants if self.rows else ()
        writer.writerow([_cell(f"set.{name}" if name in keys else name) for name in names] + keys)
        for row, record in self._records():
            writer.writerow(map(_cell, [*row.constants.values(), *record.values()]))
        return text.getvalue()

    def _blocks(self) -> Iterable[Block]:
        lines = []
        for row in self.rows:
            found = list(row.measures.values())
            sizes = [found[0].policies, found[0].states] if found else [None, None]
            values = [_entry(row.measures.get(measure)) for measure in self.measures]
            lines.append([*row.constants.values(), *(size or "-" for size in sizes), *values])
        if self.rows:
            yield Grid([*self.rows[0].constants, "policies", "states", *self.measures], lines, None)
        for row in self.rows:
            if row.problem:
                yield f"error at {_setting(row)}: {row.problem}"
        if len(self.rows) < self.planned:
            yield f"interrupted after {len(self.rows)} of {counted(self.planned, 'row')}"
        if output := self.parameters.get("output"):
            yield f"wrote {output}" if self.rows else f"{output} was not written"


def _setting(row: Row) -> str:
    return ", ".join(f"{name}={label(value)}" for name, value in row.constants.items())


def _entry(bounds: Bounds | None) -> str:
    if bounds is None or bounds.status != "bounds":
        return bounds.statement if bounds else "-"
    span = (
        f"at least {bounds.lower}" if bounds.upper is None else f"{bounds.lower} to {bounds.upper}"
    )
    return f"{span} (bounds)"


def _cell(value: object) -> str:
    """A CSV cell that a spreadsheet takes neither for a formula nor for a date."""
    if value is None or isinstance(value, int | float):
        return "" if value is None else str(value)
    if isinstance(value, Fraction):
        decimal = Decimal(value.numerator) / value.denominator
        return f"{decimal:f}" if decimal == value else f"'{value}"
    text = show(value)
    return f"'{text}" if text.lstrip()[:1] in ("=", "+", "-", "@") else text


def sweep(
    policy_class: Source,
    *,
    set: Mapping[str, object],
    measure: str | Sequence[str] = "eluder",
    center: Any = None,
    epsilon: Real | None = None,
    error: Real | None = None,
    engine: str = "auto",
    output: PathLike | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Callable[[Sweep], object] | None = None,
) -> Sweep:
    """One or more measures for every combination of the values in ``set``.

    Each entry of ``set`` is one value, an iterable of values, or text such as ``"2..12"``. Every
    dimension gets ``timeout`` seconds. As rows finish, ``output`` (.csv or .json) is saved and
    ``progress`` is called. Ctrl-C gives the rows so far.
    """
    if not (callable(policy_class) or isinstance(policy_class, str | os.PathLike)):
        raise InputError(
            "sweep builds the class anew for each row: pass a file, a name or a function"
        )
    if output is not None and Path(output).suffix.lower() not in (".csv", ".json"):
        raise InputError(f"{output}: a sweep is saved as .csv or .json; name the file so")
    names = [name.strip() for name in measure.split(",")] if isinstance(measure, str) else measure
    asked = questions(names or ["eluder"], center, epsilon, engine, error)
    values = _all_values(set)
    parameters = stated(
        center=center, epsilon=asked[0].epsilon, error=asked[0].error, output=output
    )
    result = Sweep(
        rows=(),
        measures=[question.measure for question in asked],
        planned=math.prod(map(len, values.values())),
        parameters={"class": _name(policy_class), "set": values, "measure": names, **parameters}
        | {"engine": engine, "timeout": timeout},
    )
    saving = Deadline(0)
    with suppress(KeyboardInterrupt), Deadline() as whole_sweep:
        for setting in product(*values.values()):
            row = sweep_row(policy_class, dict(zip(values, setting, strict=True)), asked, timeout)
            result = replace(result, rows=(*result.rows, row))
            if saving.expired:
                clock = Deadline()
                _save(result, output)
                # Rewriting a long file after every quick row would take most of the time.
                saving = Deadline(clock.elapsed * 5 if len(result.rows) > _ALWAYS_SAVED else 0)
            if progress is not None:
                progress(result)
            if whole_sweep.interrupted:
                break
    if result.rows and not any(row.measures for row in result.rows):
        raise InputError(result.rows[0].problem)
    _save(result, output)
    return result


def _save(result: Sweep, output: PathLike | None) -> None:
    if output is not None and any(row.measures for row in result.rows):
        as_json = Path(output).suffix.lower() == ".json"
        write_file(output, json.dumps(result.to_json()) if as_json else result.to_csv())


def _name(source: Source) -> str:
    return getattr(source, "__name__", "the function") if callable(source) else os.fspath(source)


def _all_values(settings: Mapping[str, object]) -> dict[str, list[object]]:
    if not settings:
        raise InputError("name a constant to vary, as in --set n=2..12")
    values = {}
    for name, given in settings.items():
        with about(f"--set {name}"):
            values[name] = list(islice(_values(given), MAX_ROWS + 1))
            if not values[name]:
                raise InputError("there are no values")
    if math.prod(map(len, values.values())) > MAX_ROWS:
        raise InputError(f"the sweep passes the limit of {MAX_ROWS:,} rows")
    return values


def _values(given: object) -> Iterator[object]:
    """Text may list values and ranges, as in ``1,2..5,10..50:10``."""
    if not isinstance(given, str):
        yield from map(hashable, given) if isinstance(given, Iterable) else [given]
        return
    for part in map(str.strip, given.split(",")):
        if ".." in part:
            yield from _range(part)
        elif part:
            number = parse_number(part)
            yield (
                {"true": True, "false": False}.get(part.lower(), part) if number is None else number
            )


def _range(text: str) -> Iterator[object]:
    ends, _, stride = text.partition(":")
    first, _, last = ends.partition("..")
    start, stop, step = map(parse_number, (first, last, stride or "1"))
    if start is None or stop is None or not step or "..." in text:
        raise InputError(f"{quote(text)} is not a range such as 2..12, or 0..1:0.25 with a step")
    if (stop - start) * step < 0:
        raise InputError(f"{quote(text)} is empty; to count down, write {ends}:{-step}")
    return (exact(start + k * step) for k in range((stop - start) // step + 1))
