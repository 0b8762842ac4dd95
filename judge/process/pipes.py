"""A program's three streams, as the I/O loops see them on every system. Only `wait` and the fast paths block."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import cycle
from typing import Self

from judge.core.results import CONTESTANT, JUDGE, Turn
from judge.process.party import Party

STDERR_KEPT = 4096  # bytes from each end: compilers say what matters first, and crashes say it last


class Traffic:
    """What a program and an interactor have written to each other."""

    def __init__(self) -> None:
        self.chunks: list[Turn] = []
        self.bytes_from = {CONTESTANT: 0, JUDGE: 0}

    def record(self, speaker: str, chunk: bytes) -> None:
        self.chunks.append((speaker, chunk))
        self.bytes_from[speaker] += len(chunk)

    def record_turns(self, chunks: list[bytes]) -> None:
        """Chunks from the two sides in turn, the contestant first."""
        self.chunks += zip(cycle((CONTESTANT, JUDGE)), chunks)
        self.bytes_from[CONTESTANT] += sum(map(len, chunks[::2]))
        self.bytes_from[JUDGE] += sum(map(len, chunks[1::2]))


class Pipes(ABC):
    """Input and output are named from the program's side."""

    def __init__(self) -> None:
        self.backlog = bytearray()  # input that does not fit into the pipe yet
        self.input_ends = False  # the input is closed, or will be once the backlog is sent
        self.keeps_stderr = True
        self.stderr_bytes = 0
        self.on_stderr: Callable[[bytes], None] | None = None  # hears each chunk, in the thread of the I/O loop
        self._stderr = bytearray()

    @property
    @abstractmethod
    def input_open(self) -> bool: ...

    @property
    @abstractmethod
    def output_open(self) -> bool: ...

    @property
    def flowing(self) -> bool:
        """Whether both directions are open and nothing waits to be sent, as the fast paths require."""
        return self.input_open and self.output_open and not self.backlog

    @abstractmethod
    def send(self, data: bytes) -> None:
        """Add to the backlog, and write as much of it as fits. Close the input if it has ended and all is sent."""

    def end_input(self) -> None:
        """Close the program's input, once the backlog is sent."""
        self.input_ends = True
        self.send(b"")

    @abstractmethod
    def receive(self) -> bytes:
        """Output that is ready now, or nothing. At the end of the output, `output_open` turns false."""

    @abstractmethod
    def close_output(self) -> None: ...

    @abstractmethod
    def drain_stderr(self) -> None:
        """Pass the standard error that is ready now to `keep_stderr`."""

    def keep_stderr(self, chunk: bytes) -> None:
        if not self.keeps_stderr:
            return
        self.stderr_bytes += len(chunk)
        self._stderr += chunk
        del self._stderr[STDERR_KEPT:-STDERR_KEPT]
        if self.on_stderr:
            self.on_stderr(chunk)

    def stderr_text(self) -> str:
        kept, dropped = bytes(self._stderr), self.stderr_bytes - len(self._stderr)
        if dropped:
            kept = b"%s\n[%d bytes left out]\n%s" % (kept[:STDERR_KEPT], dropped, kept[STDERR_KEPT:])
        return kept.decode("utf-8", "backslashreplace")

    @abstractmethod
    def wait(self, *others: Self) -> bool:
        """Wait for the alarm, or for traffic on these pipes or the others. Return whether `receive` has work here.

        This also sends backlogs and drains standard error.
        """

    @abstractmethod
    def has_traffic(self, *others: Self) -> bool:
        """Whether there is something to read or to send, so that a program may be waiting for the judge."""

    # The fast paths. They return when the alarm rings or anything unusual comes. A back end may leave them out.

    def answer_quickly(self, party: Party) -> None:
        """Answer plain queries by the party's shortcut."""
        return

    def relay_quickly(self, interactor: Self, traffic: Traffic) -> None:
        """Pass short messages between this program and its interactor, and record them."""
        return
