"""The contestant's side of the protocol."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Any

from protocols.messages import ANSWER, COMPARE, format_message


class Client:
    def __init__(self, query_word: str = COMPARE) -> None:
        self._query_word = query_word
        self.n, self.budget = map(int, self._receive().split())

    def ask(self, *operands: object) -> str:
        self._send(self._query_word, operands)
        return self._receive()

    def answer(self, operands: Iterable[object]) -> None:
        self._send(ANSWER, operands)

    def _send(self, word: str, operands: Iterable[object]) -> None:
        sys.stdout.write(format_message(word, operands))
        sys.stdout.flush()  # Without this the line waits in a buffer, and both sides wait for ever.

    def _receive(self) -> str:
        line = sys.stdin.readline()
        if not line:
            raise EOFError("the judge closed the connection")
        return line.strip()


def play(problem: Any) -> None:
    """Play one game with a plug-in's own `solve` method."""
    judge = Client(problem.query_word)
    judge.answer(problem.solve(judge.n, judge.ask))
