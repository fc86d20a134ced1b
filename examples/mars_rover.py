"""The Mars rover of Reliable Active Apprenticeship Learning, section 1, on a map of our own.

The rover drives from its lander to a sample, past cliffs. Earth knows where the soft sand is and
how much the wheels slip. The rover knows only the possibilities, so it calls Earth when unsure.

Run it with ``python examples/mars_rover.py``. It needs Gymnasium. The class also serves the
command line: ``eluder dim examples/mars_rover.py:routes``.
"""

import tempfile
from pathlib import Path

import gymnasium

import eluder
from eluder.gym import Apprentice, frozen_lakes, optimal_policies
from eluder.learners import SavedAnswers

TERRAIN = [  # S is the lander, G the sample, H a cliff and F firm ground
    "SFFFFF",
    "FFFHFF",
    "FHFFFF",
    "FFFFHF",
    "FFHFFF",
    "FFFFFG",
]
SAND = [(0, 2), (1, 1), (2, 3), (2, 5), (3, 0), (3, 3), (4, 4), (5, 2)]
SLIPS = ["1/10", "1/2"]
TRUTH = "hazard=2,5 slip=1/10"


def possibilities() -> dict[str, eluder.Environment]:
    return frozen_lakes(TERRAIN, hazards=SAND, slips=SLIPS)


def routes() -> eluder.PolicyClass:
    """The best way to drive under each possibility."""
    return optimal_policies(possibilities(), gamma=0.95)


def drive(policies: eluder.PolicyClass, answers: Path, seed: int, trips: int = 20) -> str:
    """Make some trips on the real Mars, keeping Earth's answers in a file."""
    terrain = [*TERRAIN[:2], "FHFFFH", *TERRAIN[3:]]
    mars = gymnasium.make("FrozenLake-v1", desc=terrain, success_rate=0.9)
    learner = SavedAnswers(policies, path=answers)
    rover = Apprentice(mars, learner, lambda cell: policies.action(TRUTH, cell))
    steps = samples = 0
    for trip in range(trips):
        rover.reset(seed=seed + trip)
        stopped = late = False
        while not (stopped or late):
            _, reward, stopped, late, _ = rover.step()
            steps, samples = steps + 1, samples + int(reward)
    return f"{trips} trips, {samples} samples, {steps} steps, {rover.queries} calls to Earth"


def main() -> None:
    policies, mars = routes(), possibilities()[TRUTH]
    print(policies.summary)
    print("The most calls to Earth, assuming that its route is one of these:")
    print("  in any world:", eluder.dimension(policies, center=TRUTH).statement)
    for horizon, scope in ((None, "on this terrain"), (6, "in its first 6 steps")):
        worst = eluder.worst_case(policies, center=TRUTH, dynamics=mars, horizon=horizon)
        print(f"  {scope}: {worst.forces.statement}, by the cells", end=" ")
        print(*(node.state for node in worst.nodes.values()))
    with tempfile.TemporaryDirectory() as folder:
        answers = Path(folder, "answers.json")
        print("The first day:", drive(policies, answers, seed=0))
        print("After a reboot:", drive(policies, answers, seed=100))


if __name__ == "__main__":
    main()
