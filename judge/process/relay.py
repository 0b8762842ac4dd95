"""The I/O loop between a contestant (the guest) and an outside interactor (the host).

Who ended first is settled by cause, not by clock. When the contestant fails, the interactor is not told until it
has used up all that it was sent and asks for more: until it is starved. So a rejection before that point is about
the contestant's output, and one after it is only an echo of the failure.
"""

import math
import os
import select
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from judge.core.facts import Ending, Limits, Stop
from judge.core.results import CONTESTANT, JUDGE, Turn
from judge.process.alarm import ALARM, TICK
from judge.process.child import Child
from judge.process.command import Command
from judge.process.idleness import Activity
from judge.process.pipes import SMALL_READ, has_traffic, wait_for
from judge.process.watchdog import Watchdog

MAX_OUTPUT_MIB = 64  # from each side
_BLIND_STARVING_SECONDS = 1.0
# When a contestant is stopped far ahead of the interactor, that gets this long to object to what its pipe holds.
_FLOOD_SECONDS = 2.0


@dataclass(frozen=True)
class Relayed:
    contestant: Ending
    interactor: Ending
    chunks: list[Turn]
    starved_at: int | None  # how many chunks had passed by then
    flooder: str | None  # who wrote more than the cap

    def said_by(self, speaker: str, until: int | None = None) -> bytes:
        return b"".join(data for who, data in self.chunks[:until] if who == speaker)


def relay(
    contestant: tuple[Command, Limits],
    interactor: tuple[Command, Limits],
    accepting_status: int,
    listen: Callable[[Turn], None] | None = None,
) -> Relayed:
    with Child(*contestant) as guest, Child(*interactor) as host:
        return _Relay(guest, host, accepting_status, listen).run()


class _Relay:
    def __init__(self, guest: Child, host: Child, accepting: int, listen: Callable[[Turn], None] | None) -> None:
        self.guest, self.host, self.accepting, self.listen = guest, host, accepting, listen
        self.guest_watch, self.host_watch = Watchdog(guest), Watchdog(host, host.limits.cpu_seconds)
        self.routes = {CONTESTANT: (guest, host), JUDGE: (host, guest)}
        self.written = dict.fromkeys(self.routes, 0)
        self.chunks: list[Turn] = []
        self.starved_at: int | None = None
        self.flooder: str | None = None
        self._unfed_seconds = 0.0
        self._flood_deadline = math.inf

    def run(self) -> Relayed:
        both = [self.guest.pipes, self.host.pipes]
        while True:
            ticked = ALARM.acknowledge() if ALARM.rang else False
            self.guest.reap()
            self.host.reap()
            self._pass_on()
            if ticked:
                self._watch()
                self._pass_on()
            self._settle()
            if not (self.guest.running or self.host.running):
                break
            if not self.listen and all(p.input_open and p.output_open and not p.backlog for p in both):
                self._rush()
            wait_for(both)
        self._pass_on()
        for pipes in both:
            pipes.drain_stderr()
        return Relayed(self.guest.ending(), self.host.ending(), self.chunks, self.starved_at, self.flooder)

    def _pass_on(self) -> None:
        for speaker, (source, target) in self.routes.items():
            while self.flooder != speaker and (chunk := source.pipes.receive()):
                self.chunks.append((speaker, chunk))
                self.written[speaker] += len(chunk)
                target.pipes.send(chunk)
                if self.listen:
                    self.listen((speaker, chunk))
                if self.written[speaker] > MAX_OUTPUT_MIB << 20:
                    self.flooder = speaker
                    source.stop(Stop.FAULT)
                    source.pipes.ignore_output()
                if source.running:
                    break

    def _rush(self) -> None:
        """Pass short messages on with three system calls each, until anything else happens."""
        poll, ways = select.poll(), {}
        for speaker, (source, target) in self.routes.items():
            ways[source.pipes.output] = speaker, source.pipes.read, target.pipes
        for descriptor in (*ways, self.guest.pipes.errors, self.host.pipes.errors, ALARM.wakeup):
            if descriptor >= 0:
                poll.register(descriptor, select.POLLIN)
        note, written = self.chunks.append, self.written
        while len(events := poll.poll()) == 1 and (way := ways.get(events[0][0])):
            speaker, read, target_pipes = way
            chunk, sent = b"", 0
            with suppress(BlockingIOError, BrokenPipeError):
                chunk = read(events[0][0], SMALL_READ)
                sent = os.write(target_pipes.input, chunk)
            if not chunk:
                return
            note((speaker, chunk))
            written[speaker] += len(chunk)
            if not sent == len(chunk) < SMALL_READ:
                target_pipes.send(chunk[sent:])
                return

    def _settle(self) -> None:
        """Act on what has ended."""
        guest, host = self.guest, self.host
        if not (host.running and host.pipes.output_open):
            guest.pipes.end_input()
        if not host.running and host.status != self.accepting and self.starved_at is None:
            guest.stop(Stop.FAULT)
        if not guest.running and guest.ending().clean and not guest.ending().exceeds(guest.limits):
            self._pass_on()
            host.pipes.end_input()  # There is no failure for the interactor to echo.

    def _watch(self) -> None:
        guest, host = self.guest_watch, self.host_watch
        guest.look()
        host.look()
        self._cut_flood_short()
        if has_traffic([self.guest.pipes, self.host.pipes]):
            return
        if not self.host.running:
            guest.charge()
        elif self.host.pipes.input_ends:
            host.charge()
            if not self.guest.pipes.output_open and not guest.waits_for_input:
                guest.charge()
        elif not (self.guest.running and self.guest.pipes.output_open):
            self._starve()
        elif host.activity is Activity.UNKNOWN:  # With no /proc, whoever was spoken to last owes the next word.
            (host if self.chunks and self.chunks[-1][0] == CONTESTANT else guest).charge()
        elif host.waits_for_input:
            guest.charge(may_deadlock=host.activity is Activity.STUCK)
        else:
            host.charge()

    def _cut_flood_short(self) -> None:
        if self.guest.stopped and self.host.pipes.backlog:
            self.host.pipes.backlog.clear()
            self._flood_deadline = time.monotonic() + _FLOOD_SECONDS
        if self.host.running and time.monotonic() > self._flood_deadline:
            self.starved_at = len(self.chunks) if self.starved_at is None else self.starved_at
            self.host.stop(Stop.FAULT)

    def _starve(self) -> None:
        activity = self.host_watch.activity
        self._unfed_seconds += TICK * (activity is not Activity.BUSY)
        # It may be waiting for input in some way that cannot be seen, so it is not kept waiting for ever.
        patience = _BLIND_STARVING_SECONDS if activity is Activity.UNKNOWN else self.host.limits.cpu_seconds / 2
        if self.host_watch.waits_for_input or self._unfed_seconds > patience:
            self.starved_at = len(self.chunks)
            self.host.pipes.backlog.clear()
            self.host.pipes.end_input()
