"""Users' own policies and worlds: callables, Gymnasium environments and families of MDPs."""

from .gym_tables import from_gym

__all__ = ["from_gym"]
