"""The problems of Szita and Szepesvári, Agnostic KWIK learning: targets and their worlds."""

from .adversaries import CreepingInputs, HypercubeVertices, Target, TwoConstants
from .responses import (
    Constraint,
    ExactLP,
    Pass,
    approximation_error,
    as_amount,
    responses,
    scalar_columns,
)

__all__ = [
    "Constraint",
    "CreepingInputs",
    "ExactLP",
    "HypercubeVertices",
    "Pass",
    "Target",
    "TwoConstants",
    "approximation_error",
    "as_amount",
    "responses",
    "scalar_columns",
]
