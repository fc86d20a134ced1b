"""KWIK-Rmax (Algorithm 5 of Agnostic KWIK learning): a loop around a replaceable model learner."""

from .agent import Epoch, kwik_rmax
from .models import AveragingModel, FiniteModel, Setting, Transition, expected_transitions

__all__ = [
    "AveragingModel",
    "Epoch",
    "FiniteModel",
    "Setting",
    "Transition",
    "expected_transitions",
    "kwik_rmax",
]
