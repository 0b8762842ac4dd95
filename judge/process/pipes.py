"""A program's three streams, seen from the judge. No write here ever blocks."""

import os
import select
from collections.abc import Callable, Sequence
from typing import Self

from judge.process.alarm import ALARM

CHUNK = 65_536
SMALL_READ = 448  # Python serves a buffer of this size from its own fast allocator.
STDERR_KEPT = 4096  # from each end: compilers say what matters first, and crashes say it last


class Pipes:
    def __init__(self, tty: bool) -> None:
        self.read: Callable[[int, int], bytes] = os.read
        their_input, self.input = os.pipe()
        self.errors, their_errors = os.pipe()
        if tty:
            from judge.process.terminal import open_terminal

            self.output, their_output, self.read = open_terminal()
        else:
            self.output, their_output = os.pipe()
        self.far_ends: tuple[int, ...] = (their_input, their_output, their_errors)
        self._open = {self.input, self.output, self.errors, *self.far_ends}
        for descriptor in (self.input, self.output, self.errors):
            os.set_blocking(descriptor, False)
        self.input_name = f"pipe:[{os.fstat(self.input).st_ino}]"
        self.backlog = bytearray()  # input that did not fit into the pipe yet
        self.stderr_bytes = 0
        self._stderr = bytearray()
        self.input_ends = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._close(*self._open)

    @property
    def input_open(self) -> bool:
        return self.input >= 0

    @property
    def output_open(self) -> bool:
        return self.output >= 0

    def close_far_ends(self) -> None:
        self._close(*self.far_ends)

    def send(self, data: bytes) -> None:
        if not self.input_open:
            return
        self.backlog += data
        try:
            if self.backlog:
                del self.backlog[: os.write(self.input, self.backlog)]
        except BlockingIOError:
            pass
        except BrokenPipeError:  # Not reading is no fault.
            self.backlog.clear()
            self.input_ends = True
        if self.input_ends and not self.backlog:
            self._close(self.input)
            self.input = -1

    def end_input(self) -> None:
        """Close the program's input, once the backlog has gone out."""
        self.input_ends = True
        self.send(b"")

    def receive(self) -> bytes:
        """The output that is there now."""
        try:
            chunk = self.read(self.output, CHUNK) if self.output_open else b""
        except BlockingIOError:
            return b""
        if not chunk:
            self.ignore_output()
        return chunk

    def ignore_output(self) -> None:
        if self.output_open:
            self._close(self.output)
            self.output = -1

    def drain_stderr(self) -> bool:
        try:
            chunk = os.read(self.errors, 16 * CHUNK) if self.errors >= 0 else b""
        except BlockingIOError:
            return False
        if not chunk and self.errors >= 0:
            self._close(self.errors)
            self.errors = -1
        self.stderr_bytes += len(chunk)
        self._stderr += chunk
        del self._stderr[STDERR_KEPT:-STDERR_KEPT]
        return bool(chunk)

    def stderr_text(self) -> str:
        kept, dropped = bytes(self._stderr), self.stderr_bytes - len(self._stderr)
        if dropped:
            kept = b"%s\n[%d bytes left out]\n%s" % (kept[:STDERR_KEPT], dropped, kept[STDERR_KEPT:])
        return kept.decode("utf-8", "backslashreplace")

    def _close(self, *descriptors: int) -> None:
        for descriptor in descriptors:
            self._open.remove(descriptor)
            os.close(descriptor)


def wait_for(programs: Sequence[Pipes]) -> list[int]:
    """Wait for the alarm or for traffic, see to backlogs and standard error, and return what can be read."""
    readable, writable = _select(programs, [ALARM.wakeup], None)
    for pipes in programs:
        if pipes.input in writable:
            pipes.send(b"")
        if pipes.errors in readable:
            pipes.drain_stderr()
    return readable


def has_traffic(programs: Sequence[Pipes]) -> bool:
    """Whether a program may be waiting for the judge."""
    return any(_select(programs, [], 0))


def _select(programs: Sequence[Pipes], extra: list[int], timeout: float | None) -> tuple[list[int], list[int]]:
    sources = [fd for pipes in programs for fd in (pipes.output, pipes.errors) if fd >= 0]
    readable, writable, _ = select.select(sources + extra, [p.input for p in programs if p.backlog], [], timeout)
    return readable, writable
