"""Times the KWIK learners, their check and KWIK-Rmax: ``python benchmarks/kwik.py``.

Prints Markdown tables. It needs Gymnasium.
"""

import random
import time
from fractions import Fraction
from statistics import mean

import numpy as np

import eluder
from eluder.kwik import Target
from eluder.learners import KwikLinear, KwikPairwise, KwikSequential

SEEDS = 20


def linear() -> None:
    print(
        "| Linear learner, d = 10, 10,000 inputs | Passes | Mistakes | Seconds |\n|---|---|---|---|"
    )
    rng = np.random.default_rng(0)
    theta, inputs = rng.uniform(-1, 1, 10), rng.uniform(-1, 1, (10_000, 10))
    for error, epsilon in ((0.1, 0.1), (0.1, 0.01)):
        targets = inputs @ theta + 0.99 * error * rng.uniform(-1, 1, len(inputs))
        world = Target(dict(zip(map(tuple, inputs.tolist()), targets, strict=True)), inputs)
        learner, start = KwikLinear(10, bound=1, error=error, epsilon=epsilon), time.perf_counter()
        trace = eluder.run(learner, world, error=error, epsilon=epsilon)
        cells = f"{trace.queries} | {trace.mistakes} | {time.perf_counter() - start:.1f}"
        print(f"| D = {error}, ε = {epsilon} | {cells} |", flush=True)


def noisy_passes(inputs: int = 10, steps: int = 20_000, seeds: int = 5) -> None:
    """Values are hundredths from 0 to 1. The target is within D of the first hypothesis."""
    terms = {"error": Fraction(1, 20), "epsilon": Fraction(1, 10), "noise": 0.25, "delta": 0.05}
    print("\n| Hypotheses | Learner | Mean passes | Its bound | Mistakes |\n|---|---|---|---|---|")
    for size in (5, 20, 100):
        for make in (KwikPairwise, KwikSequential):
            passes, bounds, mistakes = [], [], 0
            for seed in range(seeds):
                rng = random.Random(seed)
                rows = [
                    [Fraction(rng.randint(0, 100), 100) for _ in range(inputs)] for _ in range(size)
                ]
                table = eluder.PolicyClass.from_table(rows, states=range(inputs))
                target = {
                    x: y + rng.choice([-1, 1]) * terms["error"] for x, y in enumerate(rows[0])
                }
                world = Target(target, rng.choices(range(inputs), k=steps), noise=terms["noise"])
                learner = make(table, **terms)
                trace = eluder.run(learner, world, seed=seed, **terms)
                passes.append(trace.queries)
                bounds.append(learner.pass_bound())
                mistakes += trace.mistakes
            cells = f"{mean(passes):.0f} | {max(bounds):,} | {mistakes}"
            print(f"| {size} | `{make.__name__}` | {cells} |", flush=True)


def checks() -> None:
    slowest, verdicts = 0.0, set()
    for seed in range(5):
        table = eluder.PolicyClass.from_table(np.random.default_rng(seed).random((10, 5)).round(2))
        start = time.perf_counter()
        report = eluder.check("kwik-generic", table, error=0.1, offsets=5)
        slowest = max(slowest, time.perf_counter() - start)
        verdicts |= {report.reliable.status, report.optimal.status}
    print(f"\ncheck on 10 hypotheses, 5 inputs, 5 offsets: {verdicts}, at most {slowest:.1f} s")


def rmax() -> None:
    print(
        f"\n| Environment | Within 5%, of {SEEDS} seeds | Worst loss | Most seconds |\n|---|---|---|---|"
    )
    for name in ("FrozenLake-v1", "CliffWalking-v1", "Taxi-v4"):
        losses, slowest = [], 0.0
        for seed in range(SEEDS):
            start = time.perf_counter()
            result = eluder.rmax(f"gym:{name}", seed=seed)
            slowest = max(slowest, time.perf_counter() - start)
            losses.append(max(0, result.optimal_value - result.value) / abs(result.optimal_value))
        good = sum(loss <= 0.05 for loss in losses)
        print(f"| {name} | {good} | {max(losses):.1%} | {slowest:.1f} |", flush=True)


if __name__ == "__main__":
    linear()
    noisy_passes()
    checks()
    rmax()
