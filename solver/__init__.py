"""Finds things: dimensions, certificates and worst-case environments. Z3 terms stay inside."""

# ruff: noqa: F403
from .formulas import *
from .measures import *
from .search import *
