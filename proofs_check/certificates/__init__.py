"""Checks a certificate against its class, with no Z3 and nothing from the solver."""

from .claims import check_certificate
from .triangles import Invalid, check_proof

__all__ = ["Invalid", "check_certificate", "check_proof"]
