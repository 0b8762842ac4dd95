"""Tells a listener a game as it goes, with the program's standard error in its place."""

from collections import deque

from judge.core.results import CONTESTANT, STDERR, Listen, Turn
from judge.process.pipes import Pipes

# A flood must not bury the dialogue. So lines are paid for from an allowance, which each message tops up.
MOST_LINES_IN_A_ROW = 500
LINES_PER_MESSAGE = 20
LAST_LINES = 400  # told at the end even with no allowance left, because a crash is reported last
LONGEST_LINE = 1000


class Narrator:
    def __init__(self, pipes: Pipes, listen: Listen) -> None:
        self._pipes, self._listen = pipes, listen
        self._allowance = MOST_LINES_IN_A_ROW
        self._unfinished = b""
        self._withheld = 0
        self._last_withheld: deque[bytes] = deque(maxlen=LAST_LINES)
        pipes.on_stderr = self._hear_stderr

    def tell(self, turn: Turn) -> None:
        speaker, _ = turn
        if speaker == CONTESTANT:
            self._pipes.drain_stderr()  # All that it wrote there before this message has arrived by now.
            self._last_withheld.clear()
            self._catch_up()
            self._allowance = min(MOST_LINES_IN_A_ROW, self._allowance + LINES_PER_MESSAGE)
        self._listen(turn)

    def finish(self) -> None:
        self._catch_up()

    def _hear_stderr(self, chunk: bytes) -> None:
        *lines, rest = (self._unfinished + chunk).split(b"\n")
        self._unfinished = rest[: LONGEST_LINE + 1]
        told, withheld = lines[: self._allowance], lines[self._allowance :]
        self._allowance -= len(told)
        self._withheld += len(withheld)
        self._last_withheld.extend(map(_shortened, withheld[-LAST_LINES:]))
        self._say(list(map(_shortened, told)))

    def _catch_up(self) -> None:
        lines = list(self._last_withheld)
        if left_out := self._withheld - len(lines):
            lines.insert(0, f"[{left_out:,} lines left out]".encode())
        if self._unfinished:
            lines.append(_shortened(self._unfinished))
        self._unfinished, self._withheld = b"", 0
        self._say(lines)

    def _say(self, lines: list[bytes]) -> None:
        if lines:
            self._listen((STDERR, b"\n".join(lines) + b"\n"))


def _shortened(line: bytes) -> bytes:
    return line[:LONGEST_LINE] + b"..." if len(line) > LONGEST_LINE else line
