"""Noisy oracles, and the figures that a check finds under noise."""

from .figures import Interval, NoisyReport
from .oracles import (
    DEFAULT_DELTA,
    is_noisy,
    massart_oracle,
    optimal_policies_in,
    oracle_gap,
    reachable_nodes,
    read_gap,
    with_bounded_noise,
    with_massart,
)

__all__ = [
    "DEFAULT_DELTA",
    "Interval",
    "NoisyReport",
    "is_noisy",
    "massart_oracle",
    "optimal_policies_in",
    "oracle_gap",
    "reachable_nodes",
    "read_gap",
    "with_bounded_noise",
    "with_massart",
]
