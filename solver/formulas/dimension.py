"""A dimension of a formula: from its finite table, an infinite family, or an unrolled sequence."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from eluder.spec import (
    Bounds,
    Deadline,
    Formula,
    Link,
    OutOfTime,
    Point,
    Points,
    Reduction,
    Table,
    Undecided,
    counted,
    listed_reduction,
)

from .families import CONDITIONS, NEW_ACTIONS, Family
from .reducing import Reducer, reduction_smtlib
from .smtlib import Encoding
from .synthesis import family_searches
from .turns import Tasks, rounds
from .unrolling import MAX_LENGTHS, Unrolled

SHOWN_STEPS = 8
_COMPARING = (*MAX_LENGTHS, "littlestone")
"""The measures that only ask whether actions are equal."""

SolveTable = Callable[[Table, Deadline], Bounds]


@dataclass(frozen=True)
class FormulaAnswer:
    """Bounds, and what their upper end or their infinity rests on."""

    bounds: Bounds
    reduction: Reduction | None = None
    family: Family | None = None
    proof: Unrolled | Reducer | None = None

    def smtlib(self) -> str | None:
        """The step that rests on Z3, as a script whose answer is ``unsat``, if there is one."""
        if self.reduction is not None:
            return reduction_smtlib(self.reduction) if self.reduction.by_z3 else None
        proof = self.family or self.proof
        return None if proof is None else proof.smtlib()


class _Finiteness:
    """Looks for the reduction, and for a proof that there is none."""

    def __init__(self, encoding: Encoding, deadline: Deadline) -> None:
        self.reducer = Reducer(encoding, deadline)
        self.reducing = Tasks([self.reducer.complete])
        kinds = ["eluder", *[NEW_ACTIONS] * _numeric(encoding)]
        self._refuting = Tasks(s for kind in kinds for s in family_searches(encoding, kind, None))
        self.endless: Family | None = None

    def refute(self, seconds: float, deadline: Deadline) -> None:
        if self.reducing and (family := self._refuting.attempt(seconds, deadline)):
            self.endless = family
            self.reducing.cancel()


def _numeric(encoding: Encoding) -> bool:
    return any(sort != "bool" for sort in encoding.sorts)


def reduce_formula(formula: Formula, deadline: Deadline) -> Reduction:
    """The finite table of a formula. Raises ``Undecided`` if it has none, or not in time."""
    if (known := _known_reduction(formula, deadline)) is not None:
        return known
    search = _Finiteness(Encoding(formula), deadline)
    for seconds in rounds(deadline):
        if reduction := search.reducing.attempt(seconds, deadline):
            formula.known_reduction = reduction
            return reduction
        if not search.reducing:
            raise Undecided(f"no finite table was found for the formula: {search.reducing.failure}")
        search.refute(seconds, deadline)
        if search.endless:
            many = "actions" if search.endless.shape.measure == NEW_ACTIONS else "policies"
            raise Undecided(f"the class has infinitely many {many}, so it has no finite table")
    raise OutOfTime("no finite table was found for the formula in time")


def _known_reduction(formula: Formula, deadline: Deadline) -> Reduction | None:
    if not isinstance(formula.known_reduction, Reduction):
        formula.known_reduction = listed_reduction(formula, deadline)
    return formula.known_reduction


def family_sequence(family: Family, length: int) -> Bounds:
    """An infinite dimension, with the family's sequence of that length as the witness."""
    formula = family.shape.encoding.formula
    steps = (family.points(step, length) for step in range(1, length + 1))
    return Bounds(
        lower=length,
        upper=None,
        infinite=True,
        measure=family.shape.measure,
        center=formula.params.record(family.points(1, max(1, length))[0]),
        witness=tuple(Link(formula.state.record(s), formula.params.record(p)) for _, p, s in steps),
        engine="z3",
        notes=family.lines,
        details={"family": family.data},
    )


def solve_formula(
    formula: Formula,
    measure: str,
    center: Point | None,
    solve: SolveTable,
    deadline: Deadline,
    enough: int | None = None,
) -> FormulaAnswer:
    """``solve`` measures a table at ``center``. A witness of length ``enough`` ends the search."""
    search = _Search(formula, measure, center, solve, deadline)
    with suppress(OutOfTime):
        if answer := search.run(enough):
            return answer
    return search.undecided()


class _Search:
    def __init__(
        self,
        formula: Formula,
        measure: str,
        center: Point | None,
        solve: SolveTable,
        deadline: Deadline,
    ) -> None:
        self.formula, self.measure, self.center = formula, measure, center
        self.solve, self.deadline = solve, deadline
        named = None if center is None else formula.params.record(center)
        self.best = Bounds(lower=0, upper=None, measure=measure, center=named, engine="z3")
        self.causes: list[str] = []
        self._measured: tuple[int, int] | None = None

    @cached_property
    def encoding(self) -> Encoding:
        return Encoding(self.formula)

    def run(self, enough: int | None) -> FormulaAnswer | None:
        deadline, measure = self.deadline, self.measure
        if reduction := _known_reduction(self.formula, deadline):
            return self._reduced(reduction)
        finite = _Finiteness(self.encoding, deadline)
        grouping = finite.reducer.rows.listed and _numeric(self.encoding) and measure in _COMPARING
        patterns = Tasks([self._by_patterns] * grouping)
        unrolling = Tasks([self._unroll] * (measure in MAX_LENGTHS))
        # With two actions, halving a threshold sequence gives mistake trees of every depth.
        kind = (
            "threshold" if (measure, self.encoding.sorts) == ("littlestone", ["bool"]) else measure
        )
        families = Tasks(
            family_searches(self.encoding, kind, self.center) if kind in CONDITIONS else []
        )
        for seconds in rounds(deadline):
            if reduction := finite.reducing.attempt(seconds, deadline):
                self.formula.known_reduction = reduction
                return self._reduced(reduction)
            if family := families.attempt(seconds, deadline):
                return self._infinite(family)
            if answer := patterns.attempt(seconds, deadline) or unrolling.attempt(
                seconds, deadline
            ):
                return answer
            finite.refute(seconds, deadline)
            sampled = self._sample(finite.reducer, deadline.within(seconds))
            tasks = (finite.reducing, families, patterns, unrolling)
            self.causes = [str(t.failure) for t in (finite.reducing, unrolling) if t.failure]
            if finite.endless:
                self.causes.insert(0, "the class has no finite table")
            if self.best.lower in (self._upper, enough) or self.best.lower > (
                enough or self.best.lower
            ):
                break
            if sampled and not any(tasks):
                break
        return None

    @property
    def _upper(self) -> int | None:
        """No state appears twice in a witness and, but for pairs of them, no policy does."""
        policies, states = self.formula.params.count, self.formula.state.count
        limits = [states, policies - 1 if policies and self.measure != "russo-van-roy" else None]
        return min((limit for limit in limits if limit is not None), default=None)

    def undecided(self) -> FormulaAnswer:
        bounds = replace(self.best, upper=self._upper)
        causes = [f"not settled: {cause}" for cause in dict.fromkeys(self.causes)]
        return FormulaAnswer(replace(bounds, notes=causes if bounds.status == "bounds" else ()))

    def _reduced(self, reduction: Reduction) -> FormulaAnswer:
        bounds = self.solve(reduction, self.deadline)
        how = "Z3 proved that the class reduces to" if reduction.by_z3 else "its table has"
        sizes = {name: len(getattr(reduction, name)) for name in ("policies", "states", "actions")}
        notes = (f"{how} {reduction.summary}", *bounds.notes)
        return FormulaAnswer(replace(bounds, notes=notes, **sizes), reduction=reduction)  # type: ignore[arg-type]

    def _infinite(self, family: Family) -> FormulaAnswer:
        bounds = family_sequence(family, SHOWN_STEPS)
        if self.measure != bounds.measure:
            steps = [family.points(step, SHOWN_STEPS) for step in range(1, SHOWN_STEPS + 1)]
            self._improve([steps[0][0], *(s[1] for s in steps)], [s[2] for s in steps], Deadline())
            notes = [*bounds.notes, "halving such a sequence gives mistake trees of every depth"]
            details = {**self.best.details, **bounds.details}
            bounds = replace(self.best, infinite=True, notes=notes, details=details)
        return FormulaAnswer(bounds, family=family)

    def _improve(
        self, policies: Sequence[Point], states: Sequence[Point], deadline: Deadline
    ) -> Bounds:
        """Measure a part of the class. Its witness is one for the whole."""
        formula = self.formula
        policies = [*([] if self.center is None else [self.center]), *policies]
        sides = Points.of(policies, len(policies[0])), Points.of(states, len(states[0]))
        bounds = self.solve(Reduction(formula, *sides, deadline, representative=True), deadline)
        if bounds.lower >= self.best.lower:
            self.best = replace(
                bounds, upper=None, notes=(), policies=None, states=None, actions=None
            )
        return bounds

    def _sample(self, reducer: Reducer, deadline: Deadline) -> bool:
        """Measure what the reducer has found. Says whether that is finished."""
        policies, states = reducer.rows.points, reducer.columns.points
        size = len(policies), len(states)
        if all(size) and size != self._measured:
            with suppress(OutOfTime):
                if self._improve(policies, states, deadline).status == "exact":
                    self._measured = size
        return not all(size) or size == self._measured

    @cached_property
    def _grouper(self) -> Reducer:
        return Reducer(self.encoding, self.deadline, patterns=True)

    def _by_patterns(self, deadline: Deadline) -> FormulaAnswer:
        table = self._grouper.complete(deadline)
        bounds = self.solve(table, self.deadline)
        ways = counted(len(table.states), "way")
        note = f"Z3 proved that the states group the policies in {ways} and no others"
        unknown = replace(
            bounds, notes=(note,), policies=len(table.policies), states=None, actions=None
        )
        return FormulaAnswer(unknown, proof=self._grouper)

    def _unroll(self, deadline: Deadline) -> FormulaAnswer:
        while (length := self.best.lower + 1) <= MAX_LENGTHS[self.measure]:
            unrolled = Unrolled(self.encoding, self.measure, self.center, length)
            found = unrolled.solve(deadline)
            if found is None:
                note = f"Z3 proved that there is no witness of length {length}"
                exact = replace(self.best, upper=length - 1, engine="z3", notes=(note,))
                return FormulaAnswer(exact, proof=unrolled)
            sides = zip((self.formula.params, self.formula.state), found, strict=True)
            if not all(self.formula.admits(side, p) for side, points in sides for p in points):
                raise Undecided("Z3 and the exact evaluator disagree")
            if self._improve(*found, self.deadline).lower < length:
                self.deadline.check()
                raise Undecided("Z3 and the exact evaluator disagree")
        raise Undecided("the witness is too long to unroll further")
