"""The learners of Szita and Szepesvári, Agnostic KWIK learning, and a sequential one.

Each is accurate to 2D + epsilon on any target within D of its class, and has a ``pass_bound()``.
One that finds the answers to contradict D raises ``Contradiction``, and never predicts again.
"""

from .covering import KwikCovering
from .generic import KwikGeneric
from .linear import KwikLinear
from .pairwise import KwikPairwise
from .sequential import KwikSequential

__all__ = ["KwikCovering", "KwikGeneric", "KwikLinear", "KwikPairwise", "KwikSequential"]
