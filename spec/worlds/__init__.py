"""Users' own policies and worlds: callables, logs, Gymnasium tables and families of MDPs."""

from .callables import Callables
from .gym_names import gym_actions, gym_state
from .gym_tables import from_gym
from .held_out import HeldOut
from .log_files import Log, read_log
from .optimal import optimal_policies
from .rows import Row, as_state

__all__ = [
    "Callables",
    "HeldOut",
    "Log",
    "Row",
    "as_state",
    "from_gym",
    "gym_actions",
    "gym_state",
    "optimal_policies",
    "read_log",
]
