"""The exact number of passes in agnostic KWIK learning, and exact linear programs."""

from .linear_programs import exact_lp
from .passes import kwik_dimension

__all__ = ["exact_lp", "kwik_dimension"]
