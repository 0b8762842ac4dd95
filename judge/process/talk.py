"""The I/O loop between one program and the judge's side of a game."""

import os
from collections.abc import Callable
from itertools import repeat
from typing import Protocol

from judge.core.facts import Ending, Limits, Stop
from judge.process.alarm import ALARM
from judge.process.child import Child
from judge.process.command import Command
from judge.process.pipes import SMALL_READ, Pipes, has_traffic, wait_for
from judge.process.watchdog import Watchdog


class Party(Protocol):
    """The judge's side."""

    @property
    def opening(self) -> bytes: ...

    @property
    def finished(self) -> bool:
        """Whether it has said all that it will."""

    @property
    def fault(self) -> object:
        """Anything true ends the program."""

    def feed(self, chunk: bytes) -> bytes: ...


class QuickParty(Party, Protocol):
    """One that lets the loop answer plain queries itself, as `Dialogue` explains."""

    @property
    def shortcut(self) -> Callable[[bytes], bytes | None]: ...

    def room(self) -> int: ...

    def absorb(self, exchanges: list[bytes]) -> None: ...


def talk(command: Command, limits: Limits, party: Party, quick: QuickParty | None = None) -> Ending:
    """Run a program to its end. Unless `party` finds a fault, it is fed all that the program wrote.

    `quick` is `party` again, where that has a shortcut.
    """
    with Child(command, limits) as child:
        pipes, watchdog = child.pipes, Watchdog(child)
        ALARM.acknowledge()
        pipes.send(party.opening)
        stderr_at_tick = 0
        child.reap()
        while child.running:
            # A blocking read sees nothing else, so it is for a program that needs nothing else.
            quiet = not pipes.backlog and pipes.stderr_bytes == stderr_at_tick
            if quick and quiet and pipes.input_open and pipes.output_open and quick.room():
                _rush(pipes, quick)
            if party.fault:
                child.stop(Stop.FAULT)
                break
            if party.finished or not pipes.output_open:
                pipes.end_input()
            stderr_before = pipes.stderr_bytes
            if pipes.output in wait_for([pipes]) and (chunk := pipes.receive()):
                pipes.send(party.feed(chunk))
            if ALARM.rang:
                ticked = ALARM.acknowledge()
                child.reap()
                if ticked and child.running:
                    stderr_at_tick = stderr_before
                    watchdog.look()
                    if not has_traffic([pipes]):  # Asked second: the program may have written since the look.
                        watchdog.charge()
        while not party.fault and (chunk := pipes.receive()):
            party.feed(chunk)
        pipes.drain_stderr()
        return child.ending()


def _rush(pipes: Pipes, party: QuickParty) -> None:
    """Answer plain queries with two system calls each, until the alarm rings or anything else comes."""
    read, write, shortcut, source, sink = pipes.read, os.write, party.shortcut, pipes.output, pipes.input
    exchanges: list[bytes] = []
    alarm, size, unsent, other = ALARM, SMALL_READ, b"", b""
    os.set_blocking(source, True)
    alarm.blocked_on = source
    try:
        for _ in repeat(None, party.room()):
            if alarm.rang:
                break
            chunk = read(source, size)
            reply = shortcut(chunk)
            if reply is None:
                other = chunk
                break
            exchanges.append(chunk)
            exchanges.append(reply)
            try:
                sent = write(sink, reply)
            except (BlockingIOError, BrokenPipeError):
                sent = 0
            if sent < len(reply):
                unsent = reply[sent:]
                break
    except BlockingIOError:
        pass
    finally:
        alarm.blocked_on = None
        os.set_blocking(source, False)
    party.absorb(exchanges)
    pipes.send(unsent + party.feed(other))


class Listener:
    """A party for tools such as compilers: it says nothing, and keeps the start of what it hears."""

    opening, finished, fault = b"", True, None

    def __init__(self) -> None:
        self.heard = b""

    def feed(self, chunk: bytes) -> bytes:
        self.heard += chunk[: 8192 - len(self.heard)]
        return b""


def run_tool(command: Command, limits: Limits) -> tuple[Ending, str]:
    """Run a program with no input. Return how it ended, and the start of its standard output."""
    listener = Listener()
    return talk(command, limits, listener), listener.heard.decode("utf-8", "backslashreplace")
