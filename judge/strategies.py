"""Hypothesis strategies for legal instances. Saved with `json.dump`, each value is an input file."""

from judge.problems.strategies import keys_matrices, ornaments_matrices, tournaments

__all__ = ["keys_matrices", "ornaments_matrices", "tournaments"]
