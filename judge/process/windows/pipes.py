"""A program's three streams on Windows, and the fast paths over them."""

import _winapi
import sys
from time import perf_counter
from typing import Self

assert sys.platform == "win32"

from judge.core.results import CONTESTANT, JUDGE
from judge.process.party import Party
from judge.process.pipes import Pipes, Traffic
from judge.process.windows import wine
from judge.process.windows.alarm import ALARM
from judge.process.windows.stream import CHUNK, Reader, Writer

_STDERR_READS = 16  # in one go, so that a flood does not keep the loop from its other work
_LAST_READ_MILLISECONDS = 500


class WindowsPipes(Pipes):
    def __init__(self) -> None:
        super().__init__()
        self._input, self._errors = Writer(), Reader()
        self._output = wine.OutputReader() if wine.IN_USE else Reader()
        self.program_ends = [stream.program_end for stream in (self._input, self._output, self._errors)]
        self.process: int | None = None  # the handle of the program while it runs: its end rings the alarm

    def close(self) -> None:
        self.close_program_ends()
        for stream in (self._input, self._output, self._errors):
            stream.close()

    def close_program_ends(self) -> None:
        while self.program_ends:
            _winapi.CloseHandle(self.program_ends.pop())

    @property
    def input_open(self) -> bool:
        return self._input.open

    @property
    def output_open(self) -> bool:
        return self._output.open

    def send(self, data: bytes) -> None:
        """Bytes stay in the backlog until their write has ended."""
        sink = self._input
        if not self.backlog:  # The caller may have dropped it.
            sink.cancel()
        self.backlog += data
        while sink.open and self.backlog:
            if not sink.begun:
                sink.begin(bytes(self.backlog[:CHUNK]))
            written = sink.take_written()
            if not written:
                break
            del self.backlog[:written]
        if not sink.open:  # A program is allowed to stop reading.
            self.backlog.clear()
            self.input_ends = True
        if self.input_ends and not self.backlog:
            sink.close()

    def receive(self) -> bytes:
        return self._read(self._output)

    def close_output(self) -> None:
        self._output.close()

    def drain_stderr(self) -> None:
        for _ in range(_STDERR_READS):
            chunk = self._read(self._errors)
            if not chunk:
                return
            self.keep_stderr(chunk)

    def wait(self, *others: Self) -> bool:
        everyone = (self, *others)
        readers = [reader for pipes in everyone for reader in (pipes._output, pipes._errors) if reader.open]
        for reader in readers:
            reader.begin()
        if all(reader.open for reader in readers):  # The end of a stream is news too.
            processes = [pipes.process for pipes in everyone if pipes.process]
            writers = [pipes._input for pipes in everyone if pipes.backlog]
            _wait_for(processes, [stream.event for stream in (*readers, *writers)])
        for pipes in everyone:
            if pipes.backlog:
                pipes.send(b"")
            pipes.drain_stderr()
        return self._output.open and self._output.ready()

    def has_traffic(self, *others: Self) -> bool:
        for pipes in (self, *others):
            for reader in (pipes._output, pipes._errors):
                reader.begin()
                if reader.open and reader.ready():
                    return True
            if pipes.backlog and pipes._input.ready():
                return True
        return False

    def answer_quickly(self, party: Party) -> None:
        """Three system calls a query: begin the read, wait for it, and write."""
        read, shortcut = self._output.read, party.shortcut
        exchanges: list[bytes] = []
        unanswered = b""
        for _ in range(party.room()):
            if self.backlog or perf_counter() >= ALARM.next_tick:
                break
            chunk = read(ALARM.milliseconds_left())
            reply = shortcut(chunk) if chunk else None
            if reply is None:
                unanswered = chunk
                break
            exchanges += chunk, reply
            self.send(reply)
        party.absorb(exchanges)
        self.send(party.feed(unanswered))

    def relay_quickly(self, interactor: Self, traffic: Traffic) -> None:
        routes = ((CONTESTANT, self._output, interactor), (JUDGE, interactor._output, self))
        streams = (self._output, interactor._output, self._errors, interactor._errors)
        for reader in streams:
            reader.begin()
        events = [reader.event for reader in streams if reader.open]
        while self.flowing and interactor.flowing and not ALARM.rang:
            first_set = _winapi.WaitForMultipleObjects(events, False, ALARM.milliseconds_left())
            if first_set >= len(routes):
                return
            speaker, source, target = routes[first_set]
            chunk = source.read()
            if not chunk:
                return
            traffic.record(speaker, chunk)
            source.begin()
            target.send(chunk)

    def _read(self, reader: Reader) -> bytes:
        if self.process:
            return reader.read()
        # The program has ended, so nothing may mean only the end of the stream, and not a write of zero bytes.
        while reader.open:
            chunk = reader.read(_LAST_READ_MILLISECONDS)
            if chunk:
                return chunk
            if reader.begun:  # A process outside the job holds the pipe open.
                reader.close()
        return b""


def _wait_for(processes: list[int], events: list[int]) -> None:
    if processes or events:
        first_set = _winapi.WaitForMultipleObjects(processes + events, False, ALARM.milliseconds_left())
        ALARM.program_ended |= first_set < len(processes)
