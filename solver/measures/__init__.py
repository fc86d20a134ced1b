"""The dimensions that are compared with the eluder dimension, each exact and with a witness."""

from .tables import measure_table

__all__ = ["measure_table"]
