"""The learning algorithms, and the loop that runs one and counts its queries."""

from .cal import CAL, AlwaysAsk
from .deployment import SavedAnswers, SpotChecks
from .kwik import KwikCovering, KwikGeneric, KwikLinear, KwikPairwise, KwikSequential
from .noisy import ReliableApprentice, Sequential
from .rmax import AveragingModel, FiniteModel, Setting, Transition, expected_transitions, kwik_rmax
from .runner import interact

__all__ = [
    "CAL",
    "AlwaysAsk",
    "AveragingModel",
    "FiniteModel",
    "KwikCovering",
    "KwikGeneric",
    "KwikLinear",
    "KwikPairwise",
    "KwikSequential",
    "ReliableApprentice",
    "SavedAnswers",
    "Sequential",
    "Setting",
    "SpotChecks",
    "Transition",
    "expected_transitions",
    "interact",
    "kwik_rmax",
]
