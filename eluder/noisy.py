"""``check`` under noise: in one environment, or against every Massart oracle."""

from dataclasses import replace

from eluder.learners import ReliableApprentice, Sequential
from eluder.proofs_check import check_environment, check_massart
from eluder.spec import (
    DEFAULT_DELTA,
    Blueprint,
    Deadline,
    Environment,
    InputError,
    NoisyReport,
    Number,
    Rng,
    Table,
    counted,
    exact,
    reachable_nodes,
    read_gap,
)

from .blueprints import Terms
from .noisy_adversaries import noisy_worst_case

__all__ = ["check_in_environment", "check_under_gap", "noisy_worst_case"]

_ASSUMED = f"no --delta was given, so it is {DEFAULT_DELTA}"


def check_in_environment(
    blueprint: Blueprint,
    environment: Environment,
    horizon: int | None,
    terms: Terms,
    relaxed: bool,
    deadline: Deadline,
) -> NoisyReport:
    """Without ``--delta``, a noise-free environment allows no failure at all."""
    horizon = horizon or environment.horizon
    if horizon is None:
        raise InputError("this environment has no end of its own; pass --horizon")
    delta = terms.delta
    notes: list[str] = []
    if delta is None:
        noisy = any(len(environment.answers(name)) > 1 for name in reachable_nodes(environment))
        delta, notes = (exact(DEFAULT_DELTA), [_ASSUMED]) if noisy else (0, [])
    report = check_environment(
        blueprint,
        environment,
        horizon,
        delta,
        deadline,
        accuracy=terms.accuracy,
        max_queries=terms.max_queries,
        relaxed=relaxed,
    )
    return replace(report, notes=[*report.notes, *notes])


def check_under_gap(
    blueprint: Blueprint,
    table: Table,
    gap: Number,
    horizon: int | None,
    terms: Terms,
    deadline: Deadline,
) -> NoisyReport:
    gap = read_gap(gap)
    if horizon is None:
        raise InputError("--gap needs --horizon, the number of steps to check")
    delta = exact(DEFAULT_DELTA) if terms.delta is None else terms.delta
    report = check_massart(blueprint, table, gap, horizon, delta, deadline)
    notes = [*report.notes, *([_ASSUMED] if terms.delta is None else [])]
    if blueprint.factory in (ReliableApprentice, Sequential) and report.reliable != "refuted":
        learner = blueprint.build(Rng())
        assert isinstance(learner, ReliableApprentice | Sequential)
        bound = learner.query_bound(gap=gap, horizon=horizon)
        if bound < horizon:
            notes.append(f"its query bound is {counted(bound, 'query')}, with high probability")
    return replace(report, notes=notes)
