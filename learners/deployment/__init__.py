"""Wrappers that make any learner fit for use: they keep its answers, and check on it."""

from .saving import SavedAnswers
from .spot_checks import SpotChecks

__all__ = ["SavedAnswers", "SpotChecks"]
