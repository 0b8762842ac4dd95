"""Follows all the processes of one program, and adds up what they use.

A process belongs to the program if it is in the program's group, if its parent belongs, or if it has inherited the
program's mark, an environment variable. Once it belongs, it stays.
"""

import os
import signal
import time
from contextlib import suppress

from judge.process.child import Activity, Usage
from judge.process.posix.census import Census, Reading, ps_census

MARK = "JUDGE_PROGRAM"
_BUSY_SHARE = 0.3  # of a core. A runtime's own timers take less.
_SHORTEST_SPAN_SECONDS = 0.05  # CPU clocks move in steps, so a share means nothing over less time.
_MAX_KILL_ROUNDS = 50


class Family:
    def __init__(self, census: Census, first: int, mark: str, strangers: set[int]) -> None:
        """`strangers` are processes that are known to have no mark. They are kept up to date."""
        self._census, self._first, self._mark, self._strangers = census, first, mark, strangers
        self._members = {first}
        self._readings: dict[int, Reading] = {}
        self._departed_cpu_seconds = 0.0
        self._cpu_seconds = 0.0
        self._cpu_before, self._activity_at = 0.0, time.monotonic()

    def measure(self, memory_limit_mib: int) -> Usage:
        self._update_members()
        before = self._readings
        self._readings = {pid: reading for pid in self._members if (reading := self._census.read(pid))}
        self._departed_cpu_seconds += sum(before[pid].cpu_seconds for pid in before.keys() - self._members)
        readings = self._readings.values()
        # Two ways to count processes that have ended. Each misses some, and their sum would count some twice.
        ended = max(self._departed_cpu_seconds, sum(reading.children_cpu_seconds for reading in readings))
        self._cpu_seconds = ended + sum(reading.cpu_seconds for reading in readings)
        memory_mib = sum(reading.memory_mib for reading in readings)
        if memory_mib > memory_limit_mib and len(readings) > 1:
            memory_mib = self._census.distinct_memory_mib(self._readings) or memory_mib
        return Usage(self._cpu_seconds, memory_mib)

    def activity(self) -> Activity:
        """Called after `measure`. A program that only waits for a CPU is BUSY, however slow the machine is."""
        now = time.monotonic()
        span = max(now - self._activity_at, _SHORTEST_SPAN_SECONDS)
        has_worked = self._cpu_seconds - self._cpu_before > _BUSY_SHARE * span
        self._cpu_before, self._activity_at = self._cpu_seconds, now
        states = [reading.runnable for reading in self._readings.values()]
        if has_worked or any(states) or not states:
            return Activity.BUSY
        return self._activity_by_ps() if None in states else Activity.WAITING

    def kill_others(self) -> None:
        """Kill all but the first process. They are stopped first, so that none can start another unseen."""
        stopped: set[int] = set()
        try:
            for _ in range(_MAX_KILL_ROUNDS):
                self._update_members()
                found = self._members - stopped - {self._first}
                if not found:
                    break
                stopped |= found
                _signal_all(found, signal.SIGSTOP)
        finally:
            _signal_all(stopped, signal.SIGKILL)

    def _activity_by_ps(self) -> Activity:
        census = ps_census()
        if not (census and census.take()):
            return Activity.UNKNOWN
        readings = filter(None, map(census.read, self._members))
        return Activity.BUSY if any(reading.runnable for reading in readings) else Activity.WAITING

    def _update_members(self) -> None:
        everyone = self._census.take()
        if not everyone:
            return
        self._strangers.intersection_update(everyone)
        members = self._members & everyone.keys()
        members |= {pid for pid, kin in everyone.items() if kin.group == self._first}
        for pid in everyone.keys() - members - self._strangers:
            mark = self._census.variable_of(pid, MARK)
            if mark == self._mark:
                members.add(pid)
            elif mark is None:
                self._strangers.add(pid)
        while children := {pid for pid, kin in everyone.items() if kin.parent in members} - members:
            members |= children
        self._members = members


def _signal_all(pids: set[int], number: int) -> None:
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a zombie.
            os.kill(pid, number)
