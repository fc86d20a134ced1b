"""Finds things: dimensions, certificates and worst-case environments. Z3 terms stay inside."""

# ruff: noqa: F403
from .dynamics import *
from .formulas import *
from .kwik import *
from .measures import *
from .noisy import *
from .orbits import *
from .search import *
from .tables import table_dimension as table_dimension
