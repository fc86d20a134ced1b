"""The states and policies that the lower bounds under noise are built from."""

from .rivalry import Rivalry, find_rivalry

__all__ = ["Rivalry", "find_rivalry"]
