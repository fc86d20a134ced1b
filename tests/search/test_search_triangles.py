from functools import cache

import numpy as np

from eluder.solver import distinct_lines, greedy_triangle, search_triangle
from eluder.spec import Deadline


def largest(matrix):
    columns = {frozenset(np.flatnonzero(column)) for column in matrix.T}

    @cache
    def longest(rows):
        return max((1 + longest(rows - column) for column in columns if column & rows), default=0)

    return longest(frozenset(range(len(matrix))))


def is_triangle(matrix, cells):
    block = matrix[np.ix_([r for r, _ in cells], [c for _, c in cells])]
    return block.diagonal().all() and not np.tril(block, -1).any()


def test_small_matrices_match_the_definition():
    rng = np.random.default_rng(0)
    for _ in range(1500):
        matrix = rng.random(rng.integers(0, 10, 2)) < rng.random()
        size = largest(matrix)
        found, first = search_triangle(matrix, Deadline()), greedy_triangle(matrix, Deadline(0))
        assert len(first.cells) <= len(found.cells) == size == found.upper <= first.upper
        assert is_triangle(matrix, found.cells) and is_triangle(matrix, first.cells)
        assert largest(matrix[np.ix_(*distinct_lines(matrix))]) == size
