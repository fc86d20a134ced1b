"""Exact eluder dimensions, worst-case environments and verified learners that know when to ask."""

from pathlib import Path

_here = Path(__file__).parent
if not (_here / "spec").is_dir():  # in a checkout the four folders sit beside this one
    __path__.append(str(_here.parent))

from eluder.spec import (
    VERSION,
    Bounds,
    Contradiction,
    Environment,
    InputError,
    LearnerError,
    PolicyClass,
    Report,
    Rng,
    Undecided,
    Verdict,
)

from .adversaries import worst_case
from .catalogue import examples
from .censuses import census
from .certificates import verify
from .checks import check
from .dimensions import dimension
from .inspection import inspect
from .loading import load
from .reinforcement import rmax
from .reports import report
from .runs import run
from .statements import claims
from .sweeps import sweep

__version__ = VERSION
__all__ = [
    "Bounds",
    "Contradiction",
    "Environment",
    "InputError",
    "LearnerError",
    "PolicyClass",
    "Report",
    "Rng",
    "Undecided",
    "Verdict",
    "census",
    "check",
    "claims",
    "dimension",
    "examples",
    "inspect",
    "load",
    "report",
    "rmax",
    "run",
    "sweep",
    "verify",
    "worst_case",
]
