"""Distrusts the solver and the learners: verifies certificates and model-checks learners."""

# ruff: noqa: F403
from .black_box import *
from .certificates import *
from .games import *
from .kwik import *
from .mistakes import *
from .noise_free import *
from .noisy import *
from .sequences import *
from .witnesses import *
