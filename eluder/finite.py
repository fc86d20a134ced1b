"""The table that stands for a class."""

from eluder.spec import Deadline, InputError, PolicyClass, Table


def table_of(policy_class: PolicyClass, deadline: Deadline) -> Table:
    """A table itself, a formula's finite reduction, or callables on the states given to them."""
    if isinstance(policy_class, Table):
        return policy_class
    if hasattr(policy_class, "table"):
        table: Table = policy_class.table()
        return table
    raise InputError("no table")
