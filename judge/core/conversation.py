"""A game in a plug-in's own protocol. The plug-in's `interact` coroutine is resumed with each line.

There is no event loop and no I/O, so the replies depend only on the case and on the contestant's bytes.
"""

from __future__ import annotations

from collections.abc import Awaitable, Generator, Iterator, Sequence
from functools import cached_property
from random import Random
from types import GeneratorType
from typing import Any

from judge.core.dialogue import Game
from judge.core.problem import AnyProblem, whole_number
from judge.core.results import JUDGE, Turn
from protocols.lines import LineReader
from protocols.messages import DEBUG_HINT, parse_integer, split_words
from protocols.violations import BadMessage, TooManyQueries, Violation, excerpt, quote

MAX_LINE_MIB = 16
MAX_OUTPUT_MIB = 64
_MISSING_AWAIT = "game.receive() needs await before it, as in 'words = await game.receive()'"


class _NextLine:
    def __await__(self) -> Generator[_NextLine, list[str], list[str]]:
        return (yield self)

    def __getitem__(self, index: object) -> str:
        raise TypeError(_MISSING_AWAIT)


_NEXT_LINE = _NextLine()
_COLLECTIONS = {list, tuple, set, range, map, GeneratorType}


class Channel:
    """What `interact` gets as `game`. `docs/plugins.md` describes it."""

    def __init__(self, noise: str, fixed_allowance: int | None) -> None:
        self._noise = noise
        self._fixed_allowance = fixed_allowance  # from the user, in place of each of the plug-in's
        self._unsent: list[str] = []
        self._queries = 0
        self._lines_wanted = 0  # calls of `receive` since the last line was taken
        self._allowed: int | None = None  # all allowances together
        self._allowance = self._left = fixed_allowance
        self._overrun: TooManyQueries | None = None

    @cached_property
    def random(self) -> Random:
        return Random(self._noise)

    def send(self, *operands: object) -> None:
        line = " ".join(map(str, operands))
        if not _COLLECTIONS.isdisjoint(map(type, operands)):
            raise TypeError(f"game.send() would send {excerpt(line)}; to send the items, write game.send(*items)")
        if "\n" in line or "\r" in line:
            raise ValueError(f"game.send() sends one line, so call it once for each; it got {line[:60]!r}")
        self._unsent.append(f"{line}\n")

    def receive(self) -> Awaitable[list[str]]:
        self._lines_wanted += 1
        return _NEXT_LINE

    def allow(self, queries: int) -> None:
        if not isinstance(queries, int) or queries < 0:
            raise ValueError(f"game.allow() takes a whole number from 0, not {queries!r}")
        self._allowance = self._left = queries if self._fixed_allowance is None else self._fixed_allowance
        self._allowed = (self._allowed or 0) + self._left

    def count(self) -> None:
        self._queries += 1
        if self._left is None:
            return
        self._left -= 1
        if self._left < 0:
            self._overrun = TooManyQueries(f"is one more than the {self._allowance:,} that were allowed")
            raise self._overrun

    def integer(self, words: Sequence[str], low: int, high: int) -> int:
        if isinstance(words, str):
            words = [words]
        if len(words) != 1:
            raise BadMessage(f"expected one whole number from {low} to {high}, and got {len(words)} words")
        number = parse_integer(words[0])
        if not low <= number <= high:
            raise BadMessage(f"{excerpt(words[0])} is outside {low}..{high}")
        return number


class Conversation(Game):
    def __init__(self, problem: AnyProblem, hidden: Any, noise: str | None, allowance: int | None) -> None:
        """`noise` seeds `game.random`. Without it the instance does, so that an input file is a whole case."""
        self._packed = problem.pack(hidden)  # now, because `interact` may change the instance
        self.noise = noise
        self.fixed_allowance = allowance
        self._channel = Channel(self._packed if noise is None else noise, allowance)
        n = whole_number(problem.size(hidden), "size")
        super().__init__(problem, n, "", LineReader(MAX_LINE_MIB << 20, MAX_OUTPUT_MIB << 20))
        self._reply_ends: list[int] = []  # for each line that was taken, where its replies end
        self._rules = problem.interact(hidden, self._channel)
        try:
            self.opening = self._resume(None)
        except Violation as fault:
            raise TypeError(f"interact() rejected the program before it had said anything: {fault}") from None

    def instances(self) -> list[Any]:
        return [self.problem.unpack(self._packed)]

    def turns(self) -> Iterator[Turn]:
        yield from _lines_of(self.opening)
        start, ends = 0, iter(self._reply_ends)
        for turn in self._lines_heard():
            yield turn
            end = next(ends, start)
            yield from _lines_of(bytes(self._replies[start:end]))
            start = end

    def _take(self, line: bytes) -> None:
        if self.finished:
            raise BadMessage("the game is over, and nothing may follow", DEBUG_HINT)
        channel = self._channel
        try:
            self._replies += self._resume(split_words(line))
        except TooManyQueries as fault:
            raise TooManyQueries(f"query {channel._queries:,}, {quote(line)}, {fault.message}") from None
        self._reply_ends.append(len(self._replies))

    def _resume(self, words: list[str] | None) -> bytes:
        """Run `interact` until it wants a line or ends. Return what it sent."""
        channel = self._channel
        try:
            if self._rules.send(words) is not _NEXT_LINE:
                raise TypeError("interact() may await only game.receive(), and its own coroutines that do")
        except StopIteration as end:
            if end.value is not None:  # Taking a returned False for "no objection" would accept anything.
                raise TypeError("interact() must return nothing, and raise WrongAnswer to reject") from None
            self.finished = True
        finally:
            self.queries = channel._queries
            self.budget = self.fixed_allowance if channel._allowed is None else channel._allowed
        if channel._lines_wanted > (0 if self.finished else 1):
            raise TypeError(_MISSING_AWAIT)
        channel._lines_wanted = 0
        if channel._overrun:  # The plug-in has caught it.
            raise channel._overrun
        sent, channel._unsent = "".join(channel._unsent), []
        return sent.encode("utf-8", "surrogateescape")

    def _missing(self) -> str | None:
        return None if self.finished else "before the game was over"


def _lines_of(data: bytes) -> Iterator[Turn]:
    return ((JUDGE, line) for line in data.splitlines(keepends=True))
