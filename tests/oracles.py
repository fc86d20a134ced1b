"""Literal readings of the definitions, and the known values that all engines' tests share."""

import random
from itertools import combinations, permutations, product

from eluder import PolicyClass, load


def is_eluder_sequence(rows, center, states):
    """Definition 1: each state is in DIS of the policies that agree with the centre before it."""
    return all(
        len({row[s] for row in rows if all(row[t] == center[t] for t in states[:i])}) > 1
        for i, s in enumerate(states)
    )


def eluder_by_definition(rows, center):
    width = len(center)
    return max(
        length
        for length in range(width + 1)
        for states in permutations(range(width), length)
        if is_eluder_sequence(rows, center, states)
    )


def every_binary_class(states):
    rows = list(product((0, 1), repeat=states))
    return [list(c) for size in range(1, len(rows) + 1) for c in combinations(rows, size)]


def random_rows(seed, policies, states, actions):
    rng = random.Random(seed)
    rows = {tuple(rng.randrange(actions) for _ in range(states)) for _ in range(policies)}
    return sorted(rows)


def neighbourhoods(graph):
    """Its dimension at p0 is the graph's Grundy domination number."""
    rows = [[int(u == v or graph.has_edge(u, v)) for v in graph] for u in graph]
    return PolicyClass.from_table([[0] * len(graph), *rows])


def known_values():
    """(name, class, centre, dimension), from closed forms in the literature."""
    import networkx as nx

    for n in (1, 2, 7):
        yield f"thresholds-{n}", load("thresholds", set={"n": n}), None, n
        yield f"singletons-{n}", load("singletons", set={"n": n}), None, n - 1
    for d in (1, 3, 4):
        yield f"parities-{d}", load("parities", set={"n": d}), None, d
        yield f"conjunctions-{d}", load("conjunctions", set={"n": d}), None, 2**d - 1
    yield (
        "five-rows",
        PolicyClass.from_table(map(list, ["0000", "0001", "0110", "1010", "1111"])),
        None,
        3,
    )
    yield "path", neighbourhoods(nx.path_graph(9)), "p0", 8
    yield "cycle", neighbourhoods(nx.cycle_graph(9)), "p0", 7
    yield "grid", neighbourhoods(nx.grid_2d_graph(3, 5)), "p0", 3 * 4
    yield "hypercube", neighbourhoods(nx.hypercube_graph(4)), "p0", 8
