"""Each measure of a table, at a centre or maximised over centres, with its witness."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import combinations, islice

from eluder.spec import (
    CENTRED_MEASURES,
    REAL_MEASURES,
    Bounds,
    Deadline,
    InputError,
    Link,
    Number,
    OutOfTime,
    PairLink,
    Table,
    exact,
    quote,
    unknown,
)

from .centred import star, threshold
from .longest import Found
from .scales import longest_at_a_scale, scale_of
from .shattering import littlestone, vc

_MAX_GAPS = 5_000_000
_WITH_CENTRE = {"star": star, "threshold": threshold}
_WITHOUT_CENTRE = {"vc": vc, "littlestone": littlestone}


def measure_table(
    table: Table, measure: str, center: Hashable | None, epsilon: object, deadline: Deadline
) -> Bounds:
    """``star``, ``threshold``, ``vc``, ``littlestone``, ``scaled`` or ``russo-van-roy``.

    Only the last two use ``epsilon``. When time runs out, the bounds found so far come back.
    """
    known = (*_WITH_CENTRE, *_WITHOUT_CENTRE, *REAL_MEASURES)
    if measure not in known:
        raise unknown("measure", measure, known)
    if center is not None and measure not in CENTRED_MEASURES:
        raise InputError(f"the {measure} dimension has no centre; leave out --center")
    if measure in _WITHOUT_CENTRE:
        bounds = _WITHOUT_CENTRE[measure](table, deadline)
    elif measure in _WITH_CENTRE:
        codes, search = table.codes, _WITH_CENTRE[measure]
        bounds = _over_centres(
            table, center, deadline, lambda row, floor: search(codes != codes[row], floor, deadline)
        )
    else:
        reals = _Reals(table, measure, epsilon, deadline)
        bounds = reals.centred(center) if measure == "scaled" else reals.paired()
    return replace(bounds, measure=measure)


def _over_centres(
    table: Table, center: Hashable | None, deadline: Deadline, search: Callable[[int, int], Found]
) -> Bounds:
    """``search(row, floor)`` looks at one centre for a witness longer than ``floor``."""
    rows = range(len(table.policies)) if center is None else [table.row(center)]
    ceiling = min(len(table.states), len(table.policies) - 1)
    best_row, best, upper = rows[0], Found((), 0).steps, 0
    for row in rows:
        if len(best) == ceiling:
            break
        try:
            deadline.check()
            found = search(row, len(best))
        except OutOfTime:
            upper = ceiling
            break
        if len(found.steps) > len(best):
            best_row, best = row, found.steps
        upper = max(upper, found.upper)
    return Bounds(
        lower=len(best),
        upper=min(upper, ceiling),
        center=table.policies[best_row] if center is None else center,
        witness=tuple(Link(table.states[c], table.policies[r]) for r, c in best),
    )


class _Reals:
    """A table of numbers and epsilon, all scaled to integers."""

    def __init__(self, table: Table, measure: str, epsilon: object, deadline: Deadline) -> None:
        if epsilon is None:
            raise InputError(f"the {measure} dimension needs a scale, as in --epsilon 0.1")
        self.table, self.deadline, self.epsilon = table, deadline, exact(epsilon, "--epsilon")
        if self.epsilon < 0:
            raise InputError(f"--epsilon cannot be negative, but it is {self.epsilon}")
        for action in table.actions:
            if isinstance(action, str | tuple):
                raise InputError(
                    f"the {measure} dimension needs a number in every cell, not {quote(action)}"
                )
        values = [exact(action, f"for the {measure} dimension, a cell") for action in table.actions]
        unit = math.lcm(self.epsilon.denominator, *(value.denominator for value in values))
        whole = [int(value * unit) for value in values]
        self.margin = int(self.epsilon * unit)
        self.rows = [[whole[code] for code in row] for row in table.codes.tolist()]

    def _search(self, pairs: Sequence[tuple[int, int]], floor: int) -> Found:
        """Steps are (index in ``pairs``, column). Pairs with the same gaps count once."""
        distinct: dict[tuple[int, ...], int] = {}
        for index, (one, other) in enumerate(pairs):
            self.deadline.check()
            gaps = (abs(a - b) for a, b in zip(self.rows[one], self.rows[other], strict=True))
            distinct.setdefault(tuple(gaps), index)
        steps, upper = longest_at_a_scale(list(distinct), self.margin, floor, self.deadline)
        indices = list(distinct.values())
        return Found(tuple((indices[r], c) for r, c in steps), upper)

    def centred(self, center: Hashable | None) -> Bounds:
        def search(row: int, floor: int) -> Found:
            return self._search([(other, row) for other in range(len(self.rows))], floor)

        bounds = _over_centres(self.table, center, self.deadline, search)
        return self._scaled(bounds, [PairLink(s, p, bounds.center) for s, p in bounds.witness])

    def paired(self) -> Bounds:
        table, count = self.table, math.comb(len(self.rows), 2)
        pairs = list(islice(combinations(range(len(self.rows)), 2), _MAX_GAPS // len(table.states)))
        ceiling = min(count, len(table.states))
        try:
            steps, upper = self._search(pairs, 0)
        except OutOfTime:
            steps, upper = (), ceiling
        witness = tuple(
            PairLink(table.states[c], *(table.policies[row] for row in pairs[r])) for r, c in steps
        )
        upper = upper if len(pairs) == count else ceiling
        return self._scaled(Bounds(lower=len(steps), upper=upper, witness=witness), witness)

    def _scaled(self, bounds: Bounds, steps: Sequence[PairLink]) -> Bounds:
        """``bounds`` with a scale at which its witness is valid."""

        def gap(step: PairLink, state: Hashable) -> Number:
            one, other = (exact(self.table.action(p, state)) for p in (step.policy, step.other))
            return max(one - other, other - one)

        sums = [sum(gap(step, s.state) ** 2 for s in steps[:i]) for i, step in enumerate(steps)]
        scale = scale_of(sums, [gap(step, step.state) for step in steps], self.epsilon)
        notes = [f"the witness is valid at the scale ε′ = {scale}"] if steps else []
        return replace(bounds, notes=notes, details={"epsilon": self.epsilon, "scale": scale})
