"""The POSIX `System`. The main process imports this too, so what only a worker needs is imported late."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from judge.process.interface import System, WorkerProcess
from judge.process.posix.alarm import ALARM

if TYPE_CHECKING:
    from judge.core.facts import Limits
    from judge.process.child import Child
    from judge.process.command import Command
    from judge.process.interface import Channel


class PosixSystem(System):
    guarantees: tuple[str, ...] = (
        "Linux's /proc is not available, so",
        "CPU and memory are measured when a program ends",
        "a deadlock is seen only when the wall allowance ends",
        "a process that leaves its process group is not ended",
    )

    def usable_cores(self) -> int:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

    def launch_worker(self, arguments: Sequence[str], share_streams: bool) -> WorkerProcess:
        from judge.process.posix.workers import PosixWorker

        return PosixWorker(arguments, share_streams)

    def start_worker(self, links: Sequence[int], on_progress: Callable[[], None]) -> Channel:
        from judge.process.posix.workers import become_worker

        return become_worker(links, on_progress)

    def working(self) -> AbstractContextManager[None]:
        return ALARM.ticking()

    def start(self, command: Command, limits: Limits, owns_strays: bool = True) -> Child:
        from judge.process.posix.child import PosixChild

        return PosixChild(command, limits)

    def alarm_rang(self) -> bool:
        return ALARM.rang

    def reset_alarm(self) -> bool:
        return ALARM.reset()
