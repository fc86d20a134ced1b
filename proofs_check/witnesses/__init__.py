"""Re-checks the witness of each measure against its definition."""

from .measures import witness_fault

__all__ = ["witness_fault"]
