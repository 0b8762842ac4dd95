"""Cuts a byte stream into lines.

Invariant: the lines and the first violation depend on the bytes alone, never on how they were split into chunks.
"""

from __future__ import annotations

from collections.abc import Iterator

from protocols.violations import TooMuchOutput, quote

BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def line_cap(n: int) -> int:
    return 65_536 + 64 * n


def output_cap(n: int, budget: int) -> int:
    return 4 * line_cap(n) + 128 * budget


class LineReader:
    def __init__(self, max_line: int, max_total: int) -> None:
        self.max_line = max_line
        self.max_total = max_total
        self.received = bytearray()
        self.unfinished = b""
        self.number = 0  # the number of the last line that was read, from 1

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        """Yield each non-blank line that `chunk` completes, without its surrounding white space."""
        room = self.max_total - len(self.received)
        self.received += chunk[: room + 1]  # One byte over the cap is kept, so that a replay goes over it too.
        *lines, self.unfinished = (self.unfinished + chunk[:room]).split(b"\n")
        for line in lines:
            self._check_length(line)
            self.number += 1
            content = (line.removeprefix(BYTE_ORDER_MARK) if self.number == 1 else line).strip()
            if content:
                yield content
        self._check_length(self.unfinished)
        if len(chunk) > room:
            raise TooMuchOutput(f"the output is longer than {self.max_total:,} bytes")

    def finish(self) -> Iterator[bytes]:
        """Yield the last line, if it has no line feed."""
        line, self.unfinished = self.unfinished, b""
        content = (line if self.number else line.removeprefix(BYTE_ORDER_MARK)).strip()
        if content:
            self.number += 1
            yield content

    def _check_length(self, line: bytes) -> None:
        if len(line) > self.max_line:
            raise TooMuchOutput(
                f"line {self.number + 1} is longer than {self.max_line:,} bytes: {quote(line)}",
                "End every message with a newline, and look for a loop that prints for ever.",
            )
