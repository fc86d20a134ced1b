"""One measure of one class: solved, re-checked against its definition, and labelled."""

import tempfile
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from eluder.proofs_check import is_eluder_sequence, witness_fault
from eluder.spec import (
    CENTRED_MEASURES,
    DISCRETE_MEASURES,
    REAL_MEASURES,
    Bounds,
    Deadline,
    Formula,
    InputError,
    Number,
    PathLike,
    PolicyClass,
    Table,
    read_text,
    unknown,
    write_file,
)

from .blueprints import Real, amount, stated
from .finite import table_of

if TYPE_CHECKING:
    from eluder.solver import FormulaAnswer

ENGINES = ("auto", "z3", "search")
MEASURES = (*DISCRETE_MEASURES, *REAL_MEASURES)

_EVALUATED_STEPS = 150


def questions(
    measures: Iterable[str], center: Hashable | None, epsilon: Real | None, engine: str
) -> list["Question"]:
    """One for each measure, with ``all`` spelled out. A flag that none of them uses is refused."""
    scale = amount(epsilon, "--epsilon")
    applying = DISCRETE_MEASURES if scale is None else MEASURES
    names = [name for given in measures for name in (applying if given == "all" else [given])]
    if engine not in ENGINES:
        raise unknown("engine", engine, ENGINES)
    for name in names:
        if name not in MEASURES:
            raise unknown("measure", name, [*MEASURES, "all"])
        if name in REAL_MEASURES and scale is None:
            raise InputError(f"--measure {name} needs a scale, as in --epsilon 0.1")
    for flag, used, users in (
        ("--center", center is not None, CENTRED_MEASURES),
        ("--epsilon", scale is not None, REAL_MEASURES),
        ("--engine z3", engine == "z3", ["eluder"]),
    ):
        if used and set(users).isdisjoint(names):
            raise InputError(f"{flag} goes with --measure {' or '.join(users)}")
    return [
        Question(name, center if name in CENTRED_MEASURES else None, scale, engine)
        for name in dict.fromkeys(names)
    ]


@dataclass(frozen=True)
class Question:
    """One measure, with what it depends on."""

    measure: str
    center: Hashable | None
    epsilon: Number | None
    engine: str

    def answer(
        self,
        policies: PolicyClass,
        deadline: Deadline,
        smtlib: PathLike | None = None,
        length: int | None = None,
    ) -> Bounds:
        from eluder import solver  # noqa: F401  # importing it is no part of solving

        clock = Deadline()
        if isinstance(policies, Formula):
            bounds, table = self._of_formula(policies, deadline, smtlib, length)
        else:
            table = table_of(policies, deadline)
            bounds = replace(
                self._of_table(table, deadline, smtlib),
                policies=len(table.policies),
                states=len(table.states),
                actions=len(table.actions),
            )
        bounds = replace(bounds, class_hash=policies.class_hash, solve_seconds=clock.elapsed)
        if table is not None:
            _recheck(table, bounds)
        if isinstance(policies, Formula):  # by the plain evaluator too, where that is quick
            shortened = bounds.lower > _EVALUATED_STEPS and (table or bounds.infinite)
            start = replace(
                bounds,
                lower=min(bounds.lower, _EVALUATED_STEPS),
                witness=bounds.witness[:_EVALUATED_STEPS],
            )
            _recheck(policies, start if shortened else bounds)
        return replace(bounds, parameters=stated(center=self.center))

    def _of_table(self, table: Table, deadline: Deadline, smtlib: PathLike | None = None) -> Bounds:
        from eluder import solver

        if self.measure == "eluder":
            return solver.table_dimension(table, self.center, self.engine, deadline, smtlib)
        return solver.measure_table(table, self.measure, self.center, self.epsilon, deadline)

    def _of_formula(
        self, formula: Formula, deadline: Deadline, smtlib: PathLike | None, length: int | None
    ) -> tuple[Bounds, Table | None]:
        from eluder import solver

        def solve(table: Table, time: Deadline) -> Bounds:
            if length is not None:  # a long enough sequence is easier to find than the longest
                quick = self._of_table(table, time.within(2))
                if quick.lower >= length or quick.status == "exact" or time.expired:
                    return quick
            return self._of_table(table, time)

        center = None if self.center is None else formula.point(formula.params, self.center)
        found = solver.solve_formula(formula, self.measure, center, solve, deadline, length)
        bounds = found.bounds
        if smtlib is not None:
            bounds = replace(bounds, notes=[*bounds.notes, self._export(found, smtlib, deadline)])
        if length is not None and found.family is not None:
            bounds = solver.family_sequence(found.family, length)
        elif length is not None and bounds.lower >= length:
            bounds = replace(bounds, lower=length, upper=length, witness=bounds.witness[:length])
        return bounds, found.table

    def _export(self, found: "FormulaAnswer", path: PathLike, deadline: Deadline) -> str:
        """Write a script for each step that Z3 can decide, and say what was written."""
        scripts = [] if found.smtlib is None else [found.smtlib()]
        if found.table is not None and self.measure == "eluder":
            with tempfile.TemporaryDirectory() as folder:
                part = Path(folder, "table.smt2")
                if self._of_table(found.table, deadline, part).status == "exact":
                    scripts.append(read_text(part))
        if not scripts:
            return f"Z3 decided no step of this, so {path} was not written"
        write_file(path, "(reset)\n".join(scripts))
        return f"wrote {path}; a solver should answer unsat to each query in it"


def _recheck(policies: PolicyClass, bounds: Bounds) -> None:
    if bounds.measure != "eluder":
        fault = witness_fault(policies, bounds)
    elif len(bounds.witness) != bounds.lower:
        fault = "its length is not the lower bound"
    else:
        valid = not bounds.lower or is_eluder_sequence(policies, bounds.center, bounds.witness)
        fault = None if valid else "it is not an eluder sequence"
    if fault is not None:
        raise AssertionError(f"the solver's witness is wrong: {fault}")
