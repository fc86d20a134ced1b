"""The largest triangle of a 0/1 matrix, by branch and bound."""

from .driver import search_triangle
from .greedy import greedy_triangle
from .lines import distinct_lines

__all__ = ["distinct_lines", "greedy_triangle", "search_triangle"]
