"""The learning algorithms, and the loop that runs one and counts its queries."""

# ruff: noqa: F403
from .cal import *
from .kwik import *
from .noisy import *
from .rmax import *
from .runner import *
