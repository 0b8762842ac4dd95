"""Reads square matrices in the forms in which people save them. A file that could mean two things is an error.

Rows are split one at a time, because a tournament of 10,000 elements has a hundred million cells.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from math import isqrt
from typing import NamedTuple

from judge.core.errors import BadInput
from protocols.violations import quote

_SIZE = re.compile(r"\+?([0-9]{1,18})(\.0*)?")


class Row(NamedTuple):
    cells: list[str]
    lines: list[int]  # the line of each cell


class _Words:
    """A text's words in order, each with its line."""

    def __init__(self, text: str, fractions: bool) -> None:
        self._lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip(' \t,;"\xa0')]
        # Where no cell is 0, a comma between a zero and a digit can only be a decimal comma.
        self._decimal_comma = fractions and "." not in text and bool(re.search(r"(?<![0-9])0,[0-9]", text))
        self._next_line = 0
        self._words: list[str] = []
        self._taken = 0
        self.line = 1

    def split(self, line: str, number: int) -> list[str]:
        line = line.replace('"', "")
        if self._decimal_comma:
            line = line.replace(",", ".")
        if "," in line or ";" in line:
            line = line.replace(";", ",").strip(" \t,")
            if re.search(r",\s*,", line):
                raise BadInput("a cell is empty", number)
            line = line.replace(",", " ")
        return line.split()

    def shape(self) -> Iterator[tuple[int, int]]:
        """Each non-blank line's number and how many words it has."""
        return ((number, len(self.split(line, number))) for number, line in self._lines)

    def ends_with_zero(self) -> bool:
        number, line = self._lines[-1]
        return self.split(line, number)[-1:] == ["0"]

    def peek(self) -> str | None:
        while self._taken == len(self._words):
            if self._next_line == len(self._lines):
                return None
            self.line, text = self._lines[self._next_line]
            self._words, self._taken = self.split(text, self.line), 0
            self._next_line += 1
        return self._words[self._taken]

    def take(self, count: int) -> Row:
        row = Row([], [])
        while len(row.cells) < count and self.peek() is not None:
            words = self._words[self._taken : self._taken + count - len(row.cells)]
            self._taken += len(words)
            row.cells.extend(words)
            row.lines.extend([self.line] * len(words))
        return row


def read_grids(
    text: str, max_n: int, several: bool = False, fractions: bool = False
) -> Iterator[tuple[int, Iterator[Row]]]:
    """Yield each matrix's size and rows. Read all the rows before asking for the next matrix.

    `several` allows more matrices and a final 0. `fractions` says that every cell lies between 0 and 1.
    """
    text = re.sub(r"\Asep=.", "", text)  # Excel may name its separator on the first line.
    words = _Words(_json_as_lines(text) if text.lstrip().startswith("[") else text, fractions)
    first = words.peek()
    if first is None:
        raise BadInput("the file holds no matrix", 1)
    must_be_size = fractions and _SIZE.fullmatch(first)  # No cell is a whole number.
    n = None if must_be_size else _size_without_header(words, first, max_n, several)
    if n is not None:
        yield n, _rows(words, n)
        return
    n = _take_size(words, max_n)
    if n == 0:
        raise BadInput("N must be at least 1", words.line)
    while n:
        yield n, _rows(words, n)
        extra = words.peek()
        if extra is not None and not (several and _SIZE.fullmatch(extra)):
            raise BadInput(_odd_row(words, n) or f"{quote(extra)} follows the {n} by {n} matrix", words.line)
        n = 0 if extra is None else _take_size(words, max_n)
    extra = words.peek()
    if extra is not None:
        raise BadInput(f"{quote(extra)} follows the final 0", words.line)


def _size_without_header(words: _Words, first: str, max_n: int, several: bool) -> int | None:
    """The size of a matrix that has no N line, or None if the text starts with N."""
    header = _SIZE.fullmatch(first)
    _, first_width = next(words.shape())
    if header and first_width == 1:
        return None
    widths = [width for _, width in words.shape()]
    if several and words.ends_with_zero():
        widths[-1] -= 1  # The final 0 is not a cell.
        if widths[-1] == 0:
            widths.pop()
    n = isqrt(sum(widths))
    square = widths == [n] * n
    # On a single line, N * N numbers that start with N may be a matrix or a file that lost a number.
    one_line = widths == [n * n] and not (header and int(header[1]) == n)
    if square or one_line:
        return _within(n, max_n, words.line)
    nearly_square = all(abs(width - len(widths)) <= 1 for width in widths)
    fits_header = header and sum(widths) == 1 + int(header[1]) ** 2
    starts_like_a_cell = first.startswith(("0", "."))
    if len(widths) > 1 and (starts_like_a_cell or (nearly_square and not fits_header)):
        line, width = next((line, width) for line, width in words.shape() if width != len(widths))
        raise BadInput(f"there are {len(widths)} rows and no N line, but this row has {width} cells", line)
    return None


def _take_size(words: _Words, max_n: int) -> int:
    word = words.take(1).cells[0]
    match = _SIZE.fullmatch(word)
    if not match:
        raise BadInput(f"expected N, a whole number from 1 to {max_n:,}, and found {quote(word)}", words.line)
    return _within(int(match[1]), max_n, words.line)


def _within(n: int, max_n: int, line: int) -> int:
    if n > max_n:
        raise BadInput(f"N is {n:,}, and the judge takes at most {max_n:,}", line)
    return n


def _rows(words: _Words, n: int) -> Iterator[Row]:
    for index in range(n):
        row = words.take(n)
        if len(row.cells) < n:
            found = index * n + len(row.cells)
            ends = f"the file ends after {found:,} of the {n * n:,} cells that N = {n} needs"
            raise BadInput(_odd_row(words, n) or ends, words.line)
        yield row


def _odd_row(words: _Words, n: int) -> str | None:
    """If each line holds a row and only one has the wrong length, describe that row and set `words.line` to it."""
    shape = list(words.shape())[1:]
    odd = [(line, width) for line, width in shape if width != n]
    if len(shape) != n or len(odd) != 1:
        return None
    words.line, width = odd[0]
    return f"N is {n}, but this row has {width} cells"


def _json_as_lines(text: str) -> str:
    """Check a JSON matrix, and return its N and cells as words on their original lines."""
    try:
        rows = json.loads(text, parse_float=lambda _: 0, parse_int=lambda _: 0)
    except json.JSONDecodeError as error:
        raise BadInput(f"this is not valid JSON: {error.msg}", error.lineno) from None
    except RecursionError:
        rows = None
    if not rows or not all(isinstance(row, list) and all(isinstance(c, int) for c in row) for row in rows):
        raise BadInput("a JSON matrix is a list of rows, each a list of numbers", 1)
    for index, (row, start) in enumerate(zip(rows, list(re.finditer(r"\[", text))[1:]), 1):
        if len(row) != len(rows):
            line = text.count("\n", 0, start.start()) + 1
            raise BadInput(f"there are {len(rows)} rows, but row {index} has {len(row)} cells", line)
    return f"{len(rows)} " + re.sub(r"[\[\],]", " ", text).replace("true", "1").replace("false", "0")
