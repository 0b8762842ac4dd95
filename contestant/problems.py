"""Connects the solvers to each problem's queries and batch format."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import islice

from contestant import assignment, tournament
from contestant.client import Client
from contestant.costs import keys_cost, ornaments_cost
from protocols.messages import EQUAL, GREATER, LESS

CERTAIN = 100_000  # A key's weight is its chance not to explode, in these units.
OPPOSITE = {LESS: GREATER, EQUAL: EQUAL, GREATER: LESS}


def play_tournament(strategy: str) -> None:
    judge = Client()
    judge.answer(tournament.STRATEGIES[strategy](judge.n, lambda a, b: judge.ask(a, b) == LESS))


def play_keys(strategy: str) -> None:
    judge = Client()

    def compare(row: int, column: int, weight: int) -> str:
        return OPPOSITE[judge.ask(row + 1, column + 1, f"0.{CERTAIN - weight:05}")]

    keys = assignment.STRATEGIES[strategy](assignment.Cells(judge.n, CERTAIN - 1, compare), keys_cost)
    judge.answer(key + 1 for key in keys)


def play_ornaments(strategy: str) -> None:
    judge = Client()
    cells = assignment.Cells(judge.n, 100, lambda row, column, weight: judge.ask(row + 1, column + 1, weight))
    judge.answer(_by_position(assignment.STRATEGIES[strategy](cells, ornaments_cost(judge.n))))


def batch_tournament(strategy: str) -> None:
    matrix = next(_matrices())
    print(*tournament.STRATEGIES[strategy](len(matrix), lambda a, b: matrix[a - 1][b - 1] == "1"))


def batch_keys(strategy: str) -> None:
    answers = []
    for matrix in _matrices():
        weights = [[CERTAIN - round(float(p) * CERTAIN) for p in row] for row in matrix]
        answers.append("\n".join(str(key + 1) for key in assignment.solve_known(weights, keys_cost)))
    print("\n\n".join(answers))


def batch_ornaments(strategy: str) -> None:
    weights = [list(map(int, row)) for row in next(_matrices())]
    print(*_by_position(assignment.solve_known(weights, ornaments_cost(len(weights)))))


def _by_position(positions: list[int]) -> list[int]:
    """The solver gives each ornament's position; the answer lists each position's ornament."""
    return [ornament + 1 for ornament in sorted(range(len(positions)), key=positions.__getitem__)]


def _matrices() -> Iterator[list[list[str]]]:
    words = (word for line in sys.stdin for word in line.split())
    while n := int(next(words, "0")):
        matrix = [list(islice(words, n)) for _ in range(n)]
        if len(matrix[-1]) < n:
            raise EOFError("the matrix ends early")
        yield matrix
