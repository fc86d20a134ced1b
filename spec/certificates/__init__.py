"""Certificates of a dimension, and the verdict on one."""

from .certificate import Certificate
from .verification import Verification

__all__ = ["Certificate", "Verification"]
