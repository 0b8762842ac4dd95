"""Looks at a running program on every tick, and stops it when it is past a limit."""

import os
import time
from contextlib import suppress

from judge.core.facts import MAX_DISK_MIB, MAX_TASKS, Stop
from judge.process import cores, linux, procfs
from judge.process.alarm import TICK
from judge.process.child import Child
from judge.process.idleness import Activity, Observation, observe

# How long a program must stay stuck, with none of its threads running once, to be called deadlocked.
GRACE_SECONDS = 0.08
THREADED_GRACE_SECONDS = 0.4


class Watchdog:
    def __init__(self, child: Child, sleep_seconds: float | None = None) -> None:
        self.child = child
        self._allowance = sleep_seconds or child.limits.sleep_seconds
        self.activity = Activity.BUSY
        self._seen = Observation()
        self._threads = 0
        self._looked = time.monotonic()
        self._elapsed = self._slept = self._stuck = self._crowd_mib = 0.0

    def look(self) -> None:
        """Enforce the limits on usage, and find out what the program is doing."""
        now = time.monotonic()
        # A longer gap means that the judge was busy or stopped, and is not the program's to pay for.
        self._elapsed, self._looked = min(now - self._looked, 3 * TICK), now
        if not linux.AVAILABLE or not self.child.running:
            self.activity = Activity.UNKNOWN
            return
        tree = procfs.measure(self.child.roots())
        if reason := self._excess(tree):
            self.child.stop(reason)
            return
        seen = observe(tree.threads, self.child.pipes.input_name, self._allowance - self._slept)
        if seen.switches != self._seen.switches:
            self._stuck = 0
        if seen.runnable > 1:
            cores.release(thread for _, thread in tree.threads)
        self._seen, self.activity, self._threads = seen, seen.activity, len(tree.threads)

    def charge(self, may_deadlock: bool = True) -> None:
        """The judge had nothing to do for the program since the last look, so any wait was the program's own."""
        if self.activity is Activity.BUSY:
            return
        self._slept += self._elapsed
        if self.activity is Activity.STUCK and may_deadlock:
            self._stuck += self._elapsed
        allowance = self._allowance
        if self.activity is Activity.UNKNOWN:  # It may as well be computing.
            allowance += self.child.limits.cpu_seconds + 2
        if self._stuck > (GRACE_SECONDS if self._threads == 1 else THREADED_GRACE_SECONDS):
            self.child.stop(Stop.DEADLOCK)
        elif self._slept > allowance:
            self.child.stop(Stop.DEADLOCK if self.waits_for_input else Stop.SLEEP)

    @property
    def waits_for_input(self) -> bool:
        return self.activity in (Activity.READING, Activity.STUCK)

    def _excess(self, tree: procfs.Tree) -> Stop | None:
        child = self.child
        child.seen_cpu = max(child.seen_cpu, child.reaped_cpu + tree.cpu_seconds)
        child.peak_mib = max(child.peak_mib, self._resident_mib(tree))
        if child.peak_mib > child.limits.memory_mib:
            return Stop.MEMORY
        if child.seen_cpu > child.limits.cpu_seconds:
            return Stop.CPU
        if child.scratch and len(tree.threads) > MAX_TASKS:
            return Stop.TASKS
        if child.scratch and child.disk_is_capped and _fills_disk(child.scratch, tree.processes):
            return Stop.DISK
        return None

    def _resident_mib(self, tree: procfs.Tree) -> float:
        if len(tree.processes) == 1:
            self._crowd_mib = 0
            return tree.resident_mib
        if tree.resident_mib <= self.child.limits.memory_mib:
            self._crowd_mib = 0
            return 0  # Each process's own peak still counts, when it is reaped.
        # Forked processes share pages. Between vfork and exec they even share all, so ask for two samples.
        before, self._crowd_mib = self._crowd_mib, procfs.proportional_mib(tree.processes)
        return min(before, self._crowd_mib)


def _fills_disk(scratch: str, processes: set[int]) -> bool:
    room = (MAX_DISK_MIB << 20) - procfs.removed_file_bytes(processes)
    unreadable: list[OSError] = []
    for folder, subfolders, files in os.walk(scratch, onerror=unreadable.append):
        for name in subfolders + files:
            with suppress(OSError):
                room -= max(16_384, os.lstat(os.path.join(folder, name)).st_blocks * 512)
            if room < 0:
                return True
    return room < 0 or any(not isinstance(error, FileNotFoundError) for error in unreadable)
