"""Classes written as formulas: the language, its exact evaluators, and finite reductions."""

from .formula import MAX_LISTED, Formula
from .measures import CENTRED_MEASURES, DISCRETE_MEASURES, REAL_MEASURES, Fork, PairLink, Shattered
from .points import Points, Scaled, pairwise, tabulate
from .reading import from_formula, load_formula, parse_formula
from .reduction import Reduction, distinct_rows, listed_points, listed_reduction
from .terms import Point, Program, Term
from .variables import Domain, Slot

__all__ = [
    "CENTRED_MEASURES",
    "DISCRETE_MEASURES",
    "MAX_LISTED",
    "REAL_MEASURES",
    "Domain",
    "Fork",
    "Formula",
    "PairLink",
    "Point",
    "Points",
    "Program",
    "Reduction",
    "Scaled",
    "Shattered",
    "Slot",
    "Term",
    "distinct_rows",
    "from_formula",
    "listed_points",
    "listed_reduction",
    "load_formula",
    "pairwise",
    "parse_formula",
    "tabulate",
]
