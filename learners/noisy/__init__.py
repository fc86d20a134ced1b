"""Learners for an expert whose answers are noisy, but favour the optimal action."""

from .apprentice import ReliableApprentice
from .sequential import Sequential

__all__ = ["ReliableApprentice", "Sequential"]
