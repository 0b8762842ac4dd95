"""Tells a listener a game as it goes, with the program's standard error in its place."""

from judge.core.results import CONTESTANT, STDERR, Listen, Turn
from judge.process.pipes import Pipes

# A flood must not bury the dialogue. So lines are paid for from an allowance, which each message tops up.
MOST_LINES_IN_A_ROW = 500
LINES_PER_MESSAGE = 20
LAST_LINES = 400  # told at the end even with no allowance left, because a crash is reported last
LONGEST_LINE = 1000
_TAIL_BYTES = 1 << 17


class Narrator:
    def __init__(self, pipes: Pipes, listen: Listen) -> None:
        self._pipes, self._listen = pipes, listen
        self._allowance = MOST_LINES_IN_A_ROW
        self._unfinished = b""
        self._withheld = 0
        self._tail = bytearray()  # the end of what is withheld
        pipes.on_stderr = self._hear_stderr

    def tell(self, turn: Turn) -> None:
        speaker, _ = turn
        if speaker == CONTESTANT:
            self._pipes.drain_stderr()  # All that it wrote there before this message has arrived by now.
            self._catch_up([])
            self._allowance = min(MOST_LINES_IN_A_ROW, self._allowance + LINES_PER_MESSAGE)
        self._listen(turn)

    def finish(self) -> None:
        *lines, _ = bytes(self._tail).split(b"\n")
        self._catch_up(lines[-LAST_LINES:])

    def _hear_stderr(self, chunk: bytes) -> None:
        """A flood is not split into lines. That would slow the program down so much that it passed no limit."""
        if self._allowance:
            *lines, chunk = (self._unfinished + chunk).split(b"\n", self._allowance)
            self._allowance -= len(lines)
            self._unfinished = chunk[: LONGEST_LINE + 1] if self._allowance else b""
            self._say(lines)
        if not self._allowance:
            self._withheld += chunk.count(b"\n")
            self._tail += chunk
            del self._tail[:-_TAIL_BYTES]

    def _catch_up(self, last_lines: list[bytes]) -> None:
        left_out = self._withheld - len(last_lines)
        note = [f"[{left_out:,} lines left out]".encode()] if left_out else []
        unfinished = self._unfinished or bytes(self._tail.rpartition(b"\n")[2])
        self._unfinished, self._withheld, self._tail = b"", 0, bytearray()
        self._say([*note, *last_lines, *([unfinished] if unfinished else [])])

    def _say(self, lines: list[bytes]) -> None:
        if lines:
            self._listen((STDERR, b"\n".join(map(_shortened, lines)) + b"\n"))


def _shortened(line: bytes) -> bytes:
    return line[:LONGEST_LINE] + b"..." if len(line) > LONGEST_LINE else line
