"""The Windows `System`. The main process imports this too, so what only a worker needs is imported late."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

assert sys.platform == "win32"

from judge.process.interface import System, WorkerProcess
from judge.process.windows.alarm import ALARM
from judge.process.windows.workers import WindowsWorker, become_worker

if TYPE_CHECKING:
    from judge.core.facts import Limits
    from judge.process.child import Child
    from judge.process.command import Command
    from judge.process.interface import Channel

_MOST_WORKERS = 60  # One wait takes at most 63 handles.


class WindowsSystem(System):
    has_terminals = False
    guarantees = (
        "CPU and memory are counted over all of a program's processes",
        "a deadlock is seen only as a long silence",
        "no process is left behind",
    )

    def usable_cores(self) -> int:
        return min(os.cpu_count() or 1, _MOST_WORKERS)

    def launch_worker(self, arguments: Sequence[str], share_streams: bool) -> WorkerProcess:
        return WindowsWorker(arguments, share_streams)

    def start_worker(self, links: Sequence[int], on_progress: Callable[[], None]) -> Channel:
        return become_worker(links, on_progress)

    def working(self) -> AbstractContextManager[None]:
        return ALARM.ticking()

    def start(self, command: Command, limits: Limits, owns_strays: bool = True) -> Child:
        from judge.process.windows.child import WindowsChild

        return WindowsChild(command, limits)

    def alarm_rang(self) -> bool:
        return ALARM.rang

    def reset_alarm(self) -> bool:
        return ALARM.reset()
