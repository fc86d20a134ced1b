"""Times the checker, the claims and the census: ``python benchmarks/checks.py [--five-states]``."""

import sys
import time
from collections.abc import Callable

import numpy as np

import eluder


def row(name: str, work: Callable[[], object]) -> None:
    start = time.perf_counter()
    print(f"| {name} | {work()} | {time.perf_counter() - start:.1f} |", flush=True)


def check(actions: int) -> str:
    cells = np.random.default_rng(0).integers(0, actions, (100, 12))
    report = eluder.check("cal", eluder.PolicyClass.from_table(cells))
    return f"{report.optimal.status}; {report.scope['learner_states']:,} learner states"


def claims() -> str:
    result = eluder.claims()
    return f"{len(result.findings)} rows, exit code {result.exit_code}"


def census(states: int) -> str:
    result = eluder.census(states, jobs=2)
    counts = sorted(result.distributions["eluder"].items())
    return f"{result.surveyed:,} classes; " + ", ".join(f"e = {e}: {n:,}" for e, n in counts)


if __name__ == "__main__":
    print("| Job | Result | Seconds |\n|---|---|---|")
    row("`check` CAL, random 100 × 12, 2 actions", lambda: check(2))
    row("`check` CAL, random 100 × 12, 3 actions", lambda: check(3))
    row("`claims`", claims)
    row("`census --states 4 --jobs 2`", lambda: census(4))
    if "--five-states" in sys.argv:
        row("`census --states 5 --jobs 2`", lambda: census(5))
