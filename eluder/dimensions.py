"""``dim``: a dimension, with a witness that is re-checked before anyone sees it."""

from collections.abc import Hashable
from dataclasses import replace

from eluder.proofs_check import is_eluder_sequence
from eluder.spec import (
    DEFAULT_TIMEOUT,
    Bounds,
    Deadline,
    InputError,
    PathLike,
    PolicyClass,
    Table,
    unknown,
)

from .blueprints import stated
from .loading import ClassLike, load

ENGINES = ("auto", "z3", "search")


def dimension(
    policy_class: ClassLike,
    *,
    center: object = None,
    engine: str = "auto",
    smtlib: PathLike | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Bounds:
    """The eluder dimension at ``center``, or the maximum over centres.

    On a time-out or Ctrl-C the result holds true bounds and the best witness so far.
    """
    policies = load(policy_class)
    if smtlib is not None and engine == "search":
        raise InputError("--smtlib writes Z3's query, so it needs --engine z3")
    with Deadline(timeout) as deadline:
        chosen = None if center is None else policies.read_policy(center)
        bounds = eluder_dimension(policies, chosen, engine, deadline, smtlib)
    parameters = stated(measure="eluder", center=chosen, engine=engine, timeout=timeout)
    return replace(bounds, parameters=parameters)


def eluder_dimension(
    policies: PolicyClass,
    center: Hashable | None,
    engine: str,
    deadline: Deadline,
    smtlib: PathLike | None = None,
) -> Bounds:
    """Solve, re-check the witness against Definition 1, and say which class it was."""
    from eluder import solver

    if engine not in ENGINES:
        raise unknown("engine", engine, ENGINES)
    assert isinstance(policies, Table)
    clock = Deadline()
    bounds = solver.table_dimension(policies, center, engine, deadline, smtlib)
    seconds = clock.elapsed
    if len(bounds.witness) != bounds.lower or not is_eluder_sequence(
        policies, bounds.center, bounds.witness
    ):
        raise AssertionError("the solver's witness is not an eluder sequence")
    return replace(
        bounds,
        class_hash=policies.class_hash,
        solve_seconds=seconds,
        policies=len(policies.policies),
        states=len(policies.states),
        actions=len(policies.actions),
    )
