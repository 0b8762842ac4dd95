"""What `keys` and `ornaments` share: choose a column for each row so that the product of weights is greatest.

An instance is a list of rows of whole weights from 1 to `top`. Subclasses say how those are written.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from functools import lru_cache

from judge.core.errors import BadInput
from judge.core.problem import Exchange, Picture, Problem
from judge.problems.grids import Row, read_grids
from judge.problems.indices import cuts, labels
from judge.problems.matrix.optimality import FloatSearch, improve, inverse, product
from judge.problems.matrix.uniqueness import best_assignment
from protocols.messages import EQUAL, parse_decimal, parse_index, parse_permutation
from protocols.violations import BadMessage, Violation, WrongAnswer, excerpt, quote

Matrix = list[list[int]]

_MAX_N_TO_SIMPLIFY_CELLS = 8
_MAX_N_TO_SOLVE_FOR_MESSAGE = 100


class MatrixProblem(Problem[Matrix]):
    sizes = (1, 2, 3, 5, 10, 30, 100)
    max_n = 1000
    time_limit = 10.0

    top: int  # the greatest weight
    places: int  # decimal places of a cell
    cell_range: str
    inverse_hint: str
    order: tuple[str, str]  # the replies for a weight below the pivot's, and above it

    @abstractmethod
    def weight(self, scaled_cell: int) -> int:
        """The weight of a cell that was multiplied by 10**places."""

    @abstractmethod
    def cell(self, weight: int) -> str: ...

    @abstractmethod
    def columns(self, answer: list[int]) -> list[int]:
        """Each row's column, given an answer. The mapping is its own reverse."""

    @abstractmethod
    def show_product(self, value: int, n: int, digits: int) -> str: ...

    @abstractmethod
    def rounder(self, weight: int) -> list[int]:
        """Weights that are strictly easier to read."""

    def size(self, hidden: Matrix) -> int:
        return len(hidden)

    def parse_query(self, query: list[str], n: int) -> tuple[int, int, int]:
        """Row, column, and twice the pivot's weight: odd if the pivot lies between two weights."""
        if len(query) != 3:
            raise BadMessage(f"'compare i j v' takes 3 numbers, not {len(query)}")
        try:
            known = labels(n)
            row, column = known[query[0]], known[query[1]]
        except KeyError:
            row, column = parse_index(query[0], n) - 1, parse_index(query[1], n) - 1
        return row, column, _double_weight(self, query[2])

    def compare(self, weight: int, pivot: int) -> str:
        return EQUAL if 2 * weight == pivot else self.order[2 * weight > pivot]

    def reply(self, hidden: Matrix, query: list[str]) -> str:
        row, column, pivot = self.parse_query(query, len(hidden))
        return self.compare(hidden[row][column], pivot)

    def check(self, hidden: Matrix, answer: list[str]) -> None:
        given = self.columns(parse_permutation(answer, len(hidden)))
        better = self._better(hidden, given)
        if better is None:
            return
        listed = excerpt(" ".join(str(index + 1) for index in self.columns(better)))
        values = product(hidden, given), product(hidden, better)
        digits = 6
        while len(set(shown := [self.show_product(value, len(hidden), digits) for value in values])) == 1:
            digits *= 2
        message = f"the answer's product is {shown[0]}, but '{listed}' gives {shown[1]}"
        raise WrongAnswer(message, self._hint(hidden, given, better))

    def format(self, hidden: Matrix) -> str:
        return "\n".join([str(len(hidden)), *(" ".join(map(self.cell, row)) for row in hidden), ""])

    def parse(self, text: str) -> Matrix:
        return self.parse_file(text)[0]

    def parse_file(self, text: str) -> list[Matrix]:
        grids = read_grids(text, self.max_n, self.several_per_file, fractions=self.places > 0)
        return [[self._parse_row(i, row) for i, row in enumerate(rows, 1)] for _, rows in grids]

    def simpler(self, hidden: Matrix) -> Iterator[Matrix]:
        """Fewer rows and columns, or rounder cells."""
        return (weights for weights in self._plainer(hidden) if not self.warning(weights))

    def picture(self, hidden: Matrix, answer: list[str] | None) -> Picture:
        marks: dict[tuple[int, int], str] = {}
        try:
            given = self.columns(parse_permutation(answer or [], len(hidden)))
        except Violation:
            given = []
        better = self._better(hidden, given) if given else None
        marks.update(dict.fromkeys(enumerate(given), "given"))
        marks.update({cell: "both" if cell in marks else "better" for cell in enumerate(better or [])})
        grid = [[(self.cell(w), marks.get((i, j), "")) for j, w in enumerate(row)] for i, row in enumerate(hidden)]
        frames = {"": " {}  ", "given": "[{}] ", "better": " {} *", "both": "[{}]*"}
        lines = _aligned([[frames[mark].format(label) for label, mark in row] for row in grid])
        legend = ["[ ] the answer given" + ("   * a better choice" if better else "")] if given else []
        return Picture("\n".join(lines + legend), grid=grid)

    def recap(self, n: int, exchanges: list[Exchange]) -> str:
        bounds = Bounds(n, self.top)
        for query, reply in exchanges:
            bounds.learn(*self.parse_query(query, n), below=reply == self.order[0], above=reply == self.order[1])

        def span(low: int, high: int) -> str:
            ends = sorted({self.cell(low), self.cell(high)}, key=float)
            return "?" if (low, high) == (1, self.top) else "..".join(ends)

        return "\n".join(_aligned([list(map(span, *rows)) for rows in zip(bounds.low, bounds.high)]))

    def _better(self, hidden: Matrix, given: list[int]) -> list[int] | None:
        better = improve(hidden, given)
        if better is None or len(hidden) > _MAX_N_TO_SOLVE_FOR_MESSAGE:
            return better
        return max(better, best_assignment(hidden), key=lambda columns: product(hidden, columns))

    def _hint(self, hidden: Matrix, given: list[int], better: list[int]) -> str | None:
        value, better_value = product(hidden, given), product(hidden, better)
        if product(hidden, inverse(given)) >= better_value and improve(hidden, inverse(given)) is None:
            return self.inverse_hint
        if (better_value - value) * 10**9 < value:
            return "The two products nearly tie, and floating point cannot order them. Compare them exactly."
        gains_by_sum = sum(row[j] - row[k] for row, j, k in zip(hidden, given, better)) > 0
        if gains_by_sum and not FloatSearch(hidden, given).cycle:
            return "This answer is the best by sum, but the product counts. Add up logarithms instead."
        return None

    def _parse_row(self, index: int, row: Row) -> list[int]:
        weights = []
        for column, (word, line) in enumerate(zip(*row), 1):
            try:
                weight, between = divmod(_double_weight(self, word), 2)
            except BadMessage:
                weight = between = 0
            if between or not 1 <= weight <= self.top:
                raise BadInput(f"cell ({index},{column}) is {quote(word)}, not {self.cell_range}", line)
            weights.append(weight)
        return weights

    def _plainer(self, hidden: Matrix) -> Iterator[Matrix]:
        n = len(hidden)
        small = n <= _MAX_N_TO_SIMPLIFY_CELLS
        for start, end in cuts(n):
            yield [row[:start] + row[end:] for row in hidden[:start] + hidden[end:]]
        for i, j in ((i, j) for i in range(n) for j in range(n) if small and i != j):
            yield [row[:j] + row[j + 1 :] for row in hidden[:i] + hidden[i + 1 :]]
        for i, j in ((i, j) for i in range(n) for j in range(n) if small):
            for weight in self.rounder(hidden[i][j]):
                yield [*hidden[:i], [*hidden[i][:j], weight, *hidden[i][j + 1 :]], *hidden[i + 1 :]]


class Bounds:
    """What the replies allow for each cell's weight."""

    def __init__(self, n: int, top: int) -> None:
        self.low = [[1] * n for _ in range(n)]
        self.high = [[top] * n for _ in range(n)]

    def learn(self, row: int, column: int, pivot: int, below: bool, above: bool) -> None:
        if not below:
            self.low[row][column] = max(self.low[row][column], pivot // 2 + above)
        if not above:
            self.high[row][column] = min(self.high[row][column], (pivot - below) // 2)


@lru_cache(maxsize=1 << 17)
def _double_weight(problem: MatrixProblem, word: str) -> int:
    floor, exact = parse_decimal(word, problem.places)
    return problem.weight(floor) + problem.weight(floor + (not exact))


def _aligned(rows: list[list[str]]) -> list[str]:
    width = max(len(cell) for row in rows for cell in row)
    return [" ".join(cell.rjust(width) for cell in row).rstrip() for row in rows]
