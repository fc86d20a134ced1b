"""The rows and columns of a matrix, with NumPy alone."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from eluder.spec import Deadline, Matrix

Indices = NDArray[np.intp]

_CELLS_PER_SLAB = 1 << 21


def slabs(matrix: Matrix, deadline: Deadline | None) -> Iterator[Matrix]:
    """The rows in groups that take milliseconds, with a look at the deadline between them."""
    height = max(1, _CELLS_PER_SLAB // max(1, matrix.shape[1]))
    for top in range(0, len(matrix), height):
        if top and deadline:
            deadline.check()
        yield matrix[top : top + height]


def distinct_lines(matrix: Matrix, deadline: Deadline | None = None) -> tuple[Indices, Indices]:
    """The rows and the columns that are not zero and repeat no earlier one.

    ``matrix[np.ix_(rows, columns)]`` has a triangle as large as any in ``matrix``.
    On a large matrix this raises ``OutOfTime`` once the deadline has passed.
    """
    return _distinct_rows(matrix, deadline), _distinct_rows(matrix.T, deadline)


def _distinct_rows(matrix: Matrix, deadline: Deadline | None) -> Indices:
    first = {bytes((matrix.shape[1] + 7) // 8): -1}
    rows = (row for slab in slabs(matrix, deadline) for row in np.packbits(slab, axis=1))
    for index, row in enumerate(rows):
        first.setdefault(row.tobytes(), index)
    return np.array(list(first.values())[1:], np.intp)
