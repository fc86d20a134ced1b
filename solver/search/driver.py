"""The whole search: a greedy start, the reductions, then each connected part in turn."""

from collections import deque
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from eluder.spec import Deadline, Matrix, OutOfTime, Triangle

from .greedy import greedy_triangle
from .native import load_kernels
from .part import Part
from .probe import Allowance
from .reduce import Reduced, spell

MEMO_BYTES = 1 << 30
PROOF_SIZE = 60_000_000


class Proof(NamedTuple):
    """The steps, a line each, that show that no triangle is larger than ``bound``."""

    bound: int
    steps: str


def search_triangle(
    matrix: Matrix, deadline: Deadline, *, at_most: int | None = None, memo_bytes: int = MEMO_BYTES
) -> Triangle:
    """The largest triangle, or the best one found and a proved bound when time runs out.

    ``at_most`` is an upper bound that the caller knows. ``memo_bytes`` affects only the speed.
    """
    return _Search(matrix, deadline, at_most, memo_bytes, 0).triangle()


def prove_triangle(
    matrix: Matrix,
    deadline: Deadline,
    *,
    at_most: int | None = None,
    memo_bytes: int = MEMO_BYTES,
    proof_size: int = PROOF_SIZE,
) -> tuple[Triangle, Proof]:
    """The same with a proof. Its bound is weaker if the steps pass ``proof_size`` characters."""
    search = _Search(matrix, deadline, at_most, memo_bytes, proof_size)
    return search.triangle(), search.proof()


class _Search:
    def __init__(
        self,
        matrix: Matrix,
        deadline: Deadline,
        at_most: int | None,
        memo_bytes: int,
        proof_size: int,
    ) -> None:
        self._greedy = greedy_triangle(matrix, deadline)
        self._ceiling = self._greedy.upper if at_most is None else min(self._greedy.upper, at_most)
        self._reduced: Reduced | None = None
        self._parts: list[Part] = []
        if len(self._greedy.cells) >= self._ceiling:
            return
        with suppress(OutOfTime):
            load_kernels(deadline)
            self._reduced = reduced = Reduced(matrix, deadline)
            allowance = Allowance(memo_bytes)
            self._parts = [Part(block, allowance, proof_size) for block in reduced.parts]
            self._close_parts(len(reduced.first) + len(reduced.last), deadline)

    def _close_parts(self, lower: int, deadline: Deadline) -> None:
        waiting = deque((part, part.turns(deadline)) for part in self._parts)
        while waiting and lower < self._ceiling:
            deadline.check()
            part, turns = waiting.popleft()
            lower -= len(part.cells)
            if next(turns, False) is None:
                waiting.append((part, turns))
            lower += len(part.cells)

    def triangle(self) -> Triangle:
        cells, upper = self._greedy.cells, self._ceiling
        if reduced := self._reduced:
            middle = (cell for part in self._parts for cell in part.cells)
            cells = max(cells, (*reduced.first, *middle, *reduced.last), key=len)
            taken = len(reduced.first) + len(reduced.last)
            upper = min(upper, taken + sum(part.upper for part in self._parts))
        return Triangle(cells, upper, sum(part.nodes for part in self._parts))

    def proof(self) -> Proof:
        if reduced := self._reduced:
            bound = len(reduced.first) + len(reduced.last) + sum(p.proved for p in self._parts)
            if bound < self._greedy.upper:
                steps = [reduced.proof()]
                for part in self._parts:
                    lemma = spell("lemma", np.append(part.proved, part.block.row_names))
                    back = part.proof.count("\n") + 1
                    steps += [lemma, part.proof, f"\ncite {back}"]
                return Proof(bound, "".join([*steps, "\ncount"])[1:])
        return Proof(self._greedy.upper, "count")
