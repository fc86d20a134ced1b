"""The learning algorithms, and the loop that runs one and counts its queries."""

# ruff: noqa: F403
from .cal import *
from .noisy import *
from .runner import *
