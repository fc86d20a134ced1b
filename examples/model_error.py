"""KWIK-Rmax with a model class that gets more and more wrong: its value falls off gradually.

A rover meets one of 32 slopes at random, and is paid for how well its gear suits the slope. The
model cannot tell apart the slopes of one band, so the wider the bands, the larger its error D.
"""

from fractions import Fraction

import eluder
from eluder.spec import Edge, Node

SLOPES, GEARS = 32, 16


def hills() -> eluder.Environment:
    anywhere = {str(slope): Fraction(1, SLOPES) for slope in range(SLOPES)}

    def edges(slope: int, gear: int) -> tuple[Edge, ...]:
        reward = 1 - abs(Fraction(slope, SLOPES - 1) - Fraction(gear, GEARS - 1))
        return tuple(Edge(chance, to, reward) for to, chance in anywhere.items())

    nodes = {
        str(slope): Node(slope, actions={gear: edges(slope, gear) for gear in range(GEARS)})
        for slope in range(SLOPES)
    }
    return eluder.Environment(nodes=nodes, start=anywhere)


def main() -> None:
    world = hills()
    print("band  error D  passes  value  optimal")
    for band in (1, 2, 4, 8, 16, 32):
        result = eluder.rmax(
            world, gamma=0.9, samples=50, cells=lambda node, gear, k=band: (int(node) // k, gear)
        )
        print(
            f"{band:4}  {result.approximation_error:7.3f}  {result.passes:6}  "
            f"{result.value:5.2f}  {result.optimal_value:7.2f}"
        )


if __name__ == "__main__":
    main()
