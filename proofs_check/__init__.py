"""Distrusts the solver and the learners: verifies certificates and model-checks learners."""

from .certificates import Invalid, check_certificate
from .kwik import check_kwik_claim, forces_passes
from .mistakes import MistakeCounter
from .noise_free import check_claim, realizable_claim
from .noisy import check_environment, check_massart, least_margin_constant, wald_bound
from .sequences import is_eluder_sequence
from .witnesses import witness_fault

__all__ = [
    "Invalid",
    "MistakeCounter",
    "check_certificate",
    "check_claim",
    "check_environment",
    "check_kwik_claim",
    "check_massart",
    "forces_passes",
    "is_eluder_sequence",
    "least_margin_constant",
    "realizable_claim",
    "wald_bound",
    "witness_fault",
]
