"""Times the learners and the exact checks under noise, and prints the figures as Markdown.

Run it with ``python benchmarks/noise.py``, or name some of its parts: ``speed``, ``comparison``,
``exact``, ``worst``, ``cells`` and ``claims``. Commands are timed whole, start-up included.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from itertools import product
from pathlib import Path
from typing import Any

LEARNERS = {
    "proved": "reliable-apprentice",
    "printed": "reliable-apprentice --option rule=printed",
    "sequential": "sequential",
}
BOTH = ("reliable-apprentice", "sequential")
TIMES = ("CPU s", "Wall s")


def eluder(line: str) -> tuple[dict[str, Any], str]:
    """A command's JSON, and its times as two cells."""
    wall, before = time.perf_counter(), sum(os.times()[2:4])
    command = [sys.executable, "-m", "eluder", *line.split(), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if not done.stdout:
        sys.exit(f"eluder {line}\n{done.stderr}")
    seconds = f"{sum(os.times()[2:4]) - before:.1f} | {time.perf_counter() - wall:.1f}"
    return json.loads(done.stdout), seconds


def header(*titles: str) -> None:
    print("", "| " + " | ".join(titles) + " |", "|---" * len(titles) + "|", sep="\n")


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def shown(figure: Any, form: str) -> str:
    """Each end is rounded to the nearest, and they are shown once if they then agree."""
    ends = (figure["lower"], figure["upper"]) if isinstance(figure, dict) else (figure,)
    return " to ".join(dict.fromkeys(format(float(Fraction(end)), form) for end in ends))


def figures(report: dict[str, Any], form: str = ".1f") -> tuple[str, str, str]:
    failure, queries = report["failure_probability"], report["expected_queries"]
    return report["reliable"], shown(failure, ".4g"), shown(queries, form)


def thresholds(policies: int) -> str:
    return f"thresholds --set n={policies - 1}"


def uniform(policies: int) -> str:
    """An environment that draws each state afresh, all equally likely."""
    chances = {f"x{x}": f"1/{policies - 1}" for x in range(policies - 1)}
    nodes = {name: {"next": chances} for name in chances}
    Path("uniform.json").write_text(json.dumps({"start": chances, "nodes": nodes}))
    return f"{thresholds(policies)} --env uniform.json"


def repeated(gap: float) -> str:
    eluder(f"adversary {thresholds(2)} --kind massart --gap {gap} -o repeated.json")
    return f"{thresholds(2)} --env repeated.json"


def speed() -> None:
    header("Learner", "Expert", "Queries", "Wrong actions", *TIMES)
    world = uniform(1000)
    for learner, expert in product(BOTH, ("t0", "t500")):
        options = f"--learner {learner} --expert {expert} --gap 0.1 --horizon 100000"
        trace, seconds = eluder(f"run {world} {options}")
        row(learner, expert, f"{trace['queries']:,}", trace["mistakes"], seconds)


def comparison() -> None:
    header("Expert", "Horizon", *BOTH, "Ratio", "Failed runs")
    world = uniform(16)
    for expert, horizon in [("t0", 20_000), ("t4", 20_000), ("t8", 20_000), ("t8", 2000)]:
        options = f"--expert {expert} --gap 0.4 --delta 0.05 --horizon {horizon} --runs 100"
        found = [
            eluder(f"run {world} --learner {each} {options} --timeout inf")[0] for each in BOTH
        ]
        counts = [runs["queries_by_run"] for runs in found]
        means = [statistics.mean(each) for each in counts]
        errors = [statistics.stdev(each) / len(each) ** 0.5 for each in counts]
        cells = (f"{mean:.0f} ± {error:.0f}" for mean, error in zip(means, errors, strict=True))
        failures = " and ".join(str(runs["failures"]) for runs in found)
        row(expert, f"{horizon:,}", *cells, f"{means[1] / means[0]:.3f}", failures)


def exact() -> None:
    header("States", "Learner", "Verdict", "Failure", "Expected queries", "Exact", *TIMES)
    Path("pair.csv").write_text("policy,x0,x1\nfirst,go,go\nsecond,go,stop\n")
    uniform(3)
    worlds = {
        "one, repeated": repeated(0.1),
        "two, one disputed": "pair.csv --env uniform.json --expert first --gap 0.1",
    }
    for (name, world), learner in product(worlds.items(), BOTH):
        report, seconds = eluder(f"check {world} --learner {learner} --delta 0.05 --horizon 300")
        found = report["failure_probability"], report["expected_queries"]
        bounds = any(isinstance(figure, dict) for figure in found)
        row(name, learner, *figures(report), "no" if bounds else "yes", seconds)


def worst() -> None:
    header(
        "Policies", "Horizon", "Learner", "Gap", "Verdict", "Failure", "Expected queries", *TIMES
    )
    for (policies, horizon), learner in product([(2, 300), (3, 30)], (*BOTH, "cal")):
        for gap in (0.1, 0.5):
            options = f"--learner {learner} --gap {gap} --delta 0.05 --horizon {horizon}"
            report, seconds = eluder(f"check {thresholds(policies)} {options}")
            row(policies, horizon, learner, gap, *figures(report), seconds)


def cells() -> None:
    header("Rule", "Gap", "Verdict", "Failure", "Expected queries", "Wald's bound", *TIMES)
    for (rule, learner), gap in product(LEARNERS.items(), (0.1, 0.2, 0.5, 1)):
        options = f"--learner {learner} --delta 0.05 --horizon 20000 --timeout inf"
        report, seconds = eluder(f"check {repeated(gap)} {options}")
        wald = shown(report["wald_bound"], ".1f") if report["wald_bound"] else ""
        row(rule, gap, *figures(report, ".2f"), wald, seconds)


def claims() -> None:
    header("Statements", "Hold", "Hold as corrected", *TIMES)
    report, seconds = eluder("claims")
    outcomes = [claim["outcome"] for claim in report["claims"]]
    row(len(outcomes), outcomes.count("holds"), outcomes.count("corrected"), seconds)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, comparison, exact, worst, cells, claims)}
    home = Path.cwd()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in sys.argv[1:] or parts:
            parts[name]()
        os.chdir(home)
