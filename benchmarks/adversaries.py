"""How many queries an adversary's case forces. The solvers run in this process, against the real games."""

import sys
from collections.abc import Callable, Iterator

from benchmarks.sorting_methods import METHODS
from benchmarks.tools import Row
from contestant import assignment
from contestant.costs import keys_cost, ornaments_cost
from contestant.tournament import Less
from judge.core.cases import Generated, games_of, start_dialogue
from judge.core.dialogue import Game
from judge.core.problem import ADVERSARY
from judge.core.verdicts import Verdict, judge_output
from judge.problems.matrix.keys import Keys
from judge.problems.matrix.ornaments import Ornaments
from judge.problems.matrix.rules import MatrixProblem
from judge.problems.tournament.rules import Tournament

FEWEST_QUERIES = 8500
MATRIX_N = 30
_AMPLE_BUDGET = 10**7


def sorting() -> Iterator[Row]:
    games = games_of(Tournament(), Generated(ADVERSARY, 1000))
    for name, method in METHODS.items():
        counts = [_sort(method, game) for game in games]
        if max(counts) < FEWEST_QUERIES:
            sys.exit(f"{name} needs only {max(counts):,} queries")
        adaptive, shuffled = counts
        yield {
            "method": name,
            "adaptive game": f"{adaptive:,}",
            "shuffled order": f"{shuffled:,}",
            "the case": f"{max(counts):,}",
        }


def matrices() -> Iterator[Row]:
    for problem in (Keys(), Ornaments()):
        for strategy in assignment.STRATEGIES:
            case = Generated(ADVERSARY, MATRIX_N)
            families = [*problem.families(), ADVERSARY]
            counts = {family: _assign(problem, strategy, Generated(family, MATRIX_N)) for family in families}
            hardest = max(problem.families(), key=counts.__getitem__)
            yield {
                "solver": f"{problem.name}, {strategy}",
                "adaptive game": f"{counts[ADVERSARY]:,}",
                "random": f"{counts['random']:,}",
                "hardest family": f"{hardest}: {counts[hardest]:,}",
                "the case": f"{max(counts[game.family] for game in games_of(problem, case)):,}",
            }


def _sort(method: Callable[[int, Less], list[int]], case: Generated) -> int:
    game = start_dialogue(Tournament(), case, _AMPLE_BUDGET)
    path = method(case.n, lambda a, b: game.feed(b"compare %d %d\n" % (a, b)) == b"<\n")
    return _queries_if_accepted(game, path)


def _assign(problem: MatrixProblem, strategy: str, case: Generated) -> int:
    game = start_dialogue(problem, case, _AMPLE_BUDGET)
    lighter, heavier = problem.order
    meanings = {lighter: "<", heavier: ">", "=": "="}

    def compare(row: int, column: int, weight: int) -> str:
        reply = game.feed(f"compare {row + 1} {column + 1} {problem.cell(weight)}\n".encode())
        return meanings[reply.decode().strip()]

    cost = keys_cost if isinstance(problem, Keys) else ornaments_cost(case.n)
    columns = assignment.STRATEGIES[strategy](assignment.Cells(case.n, problem.top, compare), cost)
    return _queries_if_accepted(game, [index + 1 for index in problem.columns(columns)])


def _queries_if_accepted(game: Game, answer: list[int]) -> int:
    game.feed(f"answer {' '.join(map(str, answer))}\n".encode())
    decision = judge_output(game.finish(clean_exit=True))
    if decision.verdict is not Verdict.AC:
        sys.exit(f"a solver got {decision.verdict}: {decision.message}")
    return game.queries
