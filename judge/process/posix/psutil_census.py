"""The census by psutil. It is faster than `ps`, and shows more."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress

import psutil

from judge.process.posix.census import Census, Kin, Reading

_MIB = 2**20
_RUNNABLE = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
_GONE_OR_HIDDEN = (psutil.Error, OSError)


class PsutilCensus(Census):
    def __init__(self) -> None:
        self._first_parents: dict[int, int] = {}  # Asking for every parent each time would be slow.

    def take(self) -> dict[int, Kin]:
        kin = {}
        with suppress(*_GONE_OR_HIDDEN):
            for pid in psutil.pids():
                with suppress(*_GONE_OR_HIDDEN):
                    parent = self._first_parents[pid] if pid in self._first_parents else psutil.Process(pid).ppid()
                    kin[pid] = Kin(parent, os.getpgid(pid))
        # The id of a parent that has gone may be given to another process.
        self._first_parents = {pid: each.parent if each.parent in kin else 0 for pid, each in kin.items()}
        return kin

    def read(self, pid: int) -> Reading | None:
        try:
            process = psutil.Process(pid)
            with process.oneshot():
                times, resident = process.cpu_times(), process.memory_info().rss
                of_children = times.children_user + times.children_system
                return Reading(times.user + times.system, resident / _MIB, _is_runnable(process), of_children)
        except _GONE_OR_HIDDEN:
            return None

    def distinct_memory_mib(self, pids: Iterable[int]) -> float | None:
        private = shared = 0
        for pid in pids:
            try:
                memory = psutil.Process(pid).memory_full_info()
            except psutil.NoSuchProcess:
                continue
            except _GONE_OR_HIDDEN:
                return None
            private, shared = private + memory.uss, max(shared, memory.rss - memory.uss)
        return (private + shared) / _MIB

    def variable_of(self, pid: int, name: str) -> str | None:
        try:
            environment = psutil.Process(pid).environ()
        except _GONE_OR_HIDDEN:
            return None
        return environment.get(name) if environment else ""


def _is_runnable(process: psutil.Process) -> bool | None:
    if sys.platform == "darwin":  # There psutil calls a sleeping process running.
        return None
    if process.status() in _RUNNABLE:
        return True
    if process.num_threads() == 1:
        return False
    if sys.platform != "linux":  # Only Linux lets a thread be read like a process.
        return None
    try:
        return any(psutil.Process(thread.id).status() in _RUNNABLE for thread in process.threads())
    except psutil.NoSuchProcess:  # A thread has just ended, so it ran.
        return True
