"""Keeps a worker and its program on one core, because waking another core takes longer than a query."""

import os
import socket
from collections.abc import Iterable
from contextlib import suppress

from judge.process.linux import libc

_allowed = sorted(os.sched_getaffinity(0))
_claim: socket.socket | None = None


def pin() -> None:
    """Move to a core that no other worker of any judge holds. While there is none, stay unpinned.

    A claim is a name in the abstract socket namespace: it needs no file and no permission, nothing ever
    connects to it, and the kernel drops it when its owner dies.
    """
    global _claim
    if _claim or len(_allowed) < 2:
        return
    current = libc.call("sched_getcpu")  # the scheduler's choice, so likely an idle one
    for core in sorted(_allowed, key=lambda core: core != current):
        with suppress(OSError), socket.socket(socket.AF_UNIX) as claim:
            claim.bind(f"\0interactive-judge-core-{core}")
            os.sched_setaffinity(0, [core])
            _claim = claim.dup()
            return


def share_with(pid: int) -> None:
    """Put a process on the worker's core, if that has one."""
    if _claim:
        with suppress(OSError):
            os.sched_setaffinity(pid, os.sched_getaffinity(0))


def keep_apart(pid: int) -> None:
    """Put a process on any core but the worker's, so that it can work while a program runs."""
    if _claim:
        with suppress(OSError):
            os.sched_setaffinity(pid, set(_allowed) - os.sched_getaffinity(0))


def release(threads: Iterable[int]) -> None:
    """Let a program's threads use every core. On one core, a thread that busy-waits for another wastes CPU time."""
    for thread in threads:
        with suppress(OSError):
            os.sched_setaffinity(thread, _allowed)
