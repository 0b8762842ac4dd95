"""The contestant's side of the protocol."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from functools import partial
from typing import Any, TextIO

from protocols.messages import ANSWER, COMPARE, format_message


class Client:
    def __init__(self, query_word: str = COMPARE, output: TextIO | None = None) -> None:
        self._query_word = query_word
        self._output = output or sys.stdout
        self.n, self.budget = map(int, _receive().split())

    def ask(self, *operands: object) -> str:
        self._send(self._query_word, operands)
        return _receive()

    def answer(self, operands: Iterable[object]) -> None:
        self._send(ANSWER, operands)

    def _send(self, word: str, operands: Iterable[object]) -> None:
        self._output.write(format_message(word, operands))
        self._output.flush()  # Without this the line waits in a buffer, and both sides wait for ever.


def _receive() -> str:
    line = sys.stdin.readline()
    if not line:
        raise EOFError("the judge closed the connection")
    return line.strip()


def play(problem: Any) -> None:
    """Play one game with a plug-in's own `solve` method. Its prints belong on standard error."""
    if problem.has_own_protocol:
        problem.solve(lambda: _receive().split(), partial(print, file=sys.__stdout__, flush=True))
        return
    judge = Client(problem.query_word, sys.__stdout__)
    judge.answer(problem.solve(judge.n, judge.ask))
