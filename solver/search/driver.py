"""Branch and bound over the sets of rows that the columns taken so far leave."""

from collections.abc import Generator
from contextlib import suppress

import numpy as np

from eluder.spec import Deadline, Matrix, OutOfTime, Triangle

from .greedy import greedy_triangle
from .lines import distinct_lines

Cells = list[tuple[int, int]]
Cuts = dict[int, int]


def search_triangle(matrix: Matrix, deadline: Deadline) -> Triangle:
    """The largest triangle, or the best one found and a proved bound when time runs out."""
    first = greedy_triangle(matrix, deadline)
    cells, upper = first.cells, first.upper
    if len(cells) == upper:
        return first
    with suppress(OutOfTime):
        turned = matrix.shape[0] > matrix.shape[1]
        wide = matrix.T if turned else matrix
        cuts = {
            int.from_bytes(np.packbits(wide[:, c], bitorder="little").tobytes(), "little"): int(c)
            for c in distinct_lines(wide, deadline)[1]
        }
        known: dict[int, int] = {}
        while len(cells) < upper:
            stack, found = [_reaches(cuts, len(cells) + 1, known)], None
            while stack:
                deadline.check()
                try:
                    stack.append(_reaches(*stack[-1].send(found), known))
                    found = None
                except StopIteration as stop:
                    stack.pop()
                    found = stop.value
            if found is None:
                upper = len(cells)
            else:
                cells = tuple([(c, r) for r, c in found[::-1]] if turned else found)
    return Triangle(cells, upper)


def _reaches(
    cuts: Cuts, need: int, known: dict[int, int]
) -> Generator[tuple[Cuts, int], Cells | None, Cells | None]:
    if need <= 0:
        return []
    alive = 0
    basis: dict[int, int] = {}
    for cut in cuts:
        alive |= cut
    if known.get(alive, need) < need:
        return None
    for cut in cuts:
        while cut and len(basis) < need:
            if (top := cut.bit_length()) not in basis:
                basis[top] = cut
            cut ^= basis[top]
    tried: list[int] = []
    for cut in sorted(cuts, key=int.bit_count) if len(basis) >= need else ():
        if alive.bit_count() - cut.bit_count() + 1 < need:
            break
        if all(other & ~cut for other in tried):
            tried.append(cut)
            found = yield {c & ~cut: name for c, name in cuts.items() if c & ~cut}, need - 1
            if found is not None:
                return [(cut.bit_length() - 1, cuts[cut]), *found]
            if cut.bit_count() == 1:
                break
    known[alive] = need - 1
    return None
