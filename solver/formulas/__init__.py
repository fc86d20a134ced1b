"""Z3's part in formula classes: finite reductions, infinite families and the version space."""

from .dimension import FormulaAnswer, family_sequence, solve_formula
from .finiteness import reduce_formula
from .queries import formula_example
from .version_space import FormulaVersionSpace

__all__ = [
    "FormulaAnswer",
    "FormulaVersionSpace",
    "family_sequence",
    "formula_example",
    "reduce_formula",
    "solve_formula",
]
