"""Distrusts the solver and the learners: verifies certificates and model-checks learners."""

# ruff: noqa: F403
from .certificates import *
from .witnesses import *
