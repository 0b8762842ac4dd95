"""Hypothesis strategies for small instances. Large ones come from a seed, because Hypothesis limits a value's size."""

from __future__ import annotations

from hypothesis import strategies as st

from judge.problems.matrix.uniqueness import with_clear_lead
from judge.problems.tournament.relation import Relation

_CERTAIN = 100_000


def tournaments(min_n: int = 1, max_n: int = 8) -> st.SearchStrategy[list[list[int]]]:
    """Matrices in which row a holds 1 in column b if a < b. They shrink towards 1 < 2 < ... < N."""
    return relations(min_n, max_n).map(lambda relation: [list(map(int, row)) for row in relation.matrix()])


def ornaments_matrices(min_n: int = 1, max_n: int = 6) -> st.SearchStrategy[list[list[int]]]:
    """Square matrices of whole numbers from 1 to 100."""
    return _matrices(min_n, max_n, 100)


def keys_matrices(min_n: int = 1, max_n: int = 6) -> st.SearchStrategy[list[list[float]]]:
    """Square matrices of probabilities with five decimals, whose best assignment is unique as promised."""
    return keys_weights(min_n, max_n).map(lambda rows: [[(_CERTAIN - w) / _CERTAIN for w in row] for row in rows])


def relations(min_n: int, max_n: int) -> st.SearchStrategy[Relation]:
    def of_size(n: int) -> st.SearchStrategy[Relation]:
        return st.tuples(*(st.integers(0, (1 << a) - 1) for a in range(n))).map(Relation)

    return _sizes(min_n, max_n).flatmap(of_size)


def keys_weights(min_n: int = 1, max_n: int = 6) -> st.SearchStrategy[list[list[int]]]:
    return _matrices(min_n, max_n, _CERTAIN - 2).map(with_clear_lead)


def _matrices(min_n: int, max_n: int, top: int) -> st.SearchStrategy[list[list[int]]]:
    def of_size(n: int) -> st.SearchStrategy[list[list[int]]]:
        return st.lists(st.lists(st.integers(1, top), min_size=n, max_size=n), min_size=n, max_size=n)

    return _sizes(min_n, max_n).flatmap(of_size)


def _sizes(min_n: int, max_n: int) -> st.SearchStrategy[int]:
    if not 1 <= min_n <= max_n:
        raise ValueError(f"the sizes must satisfy 1 <= min_n <= max_n, and are {min_n} and {max_n}")
    return st.integers(min_n, max_n)
