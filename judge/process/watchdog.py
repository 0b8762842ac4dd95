"""Looks at a running program on every tick, and stops it when it is past a limit."""

import time

from judge.core.facts import Stop
from judge.process.child import Activity, Child, Observation
from judge.process.interface import LONGEST_TICK_SECONDS

# A program is deadlocked once it has been stuck for this long, with none of its threads running at all.
GRACE_SECONDS = 0.08
THREADED_GRACE_SECONDS = 0.4
# A program that cannot be observed may be computing, so it gets its CPU limit and this much as extra wall time.
_UNOBSERVED_MARGIN_SECONDS = 2


class Watchdog:
    def __init__(self, child: Child, sleep_seconds: float | None = None) -> None:
        self._child = child
        self._may_sleep = sleep_seconds or child.limits.sleep_seconds
        self._seen = Observation(Activity.BUSY)
        self._looked_at = time.monotonic()
        self._interval = 0.0  # between the last two looks
        self._slept = 0.0
        self._stuck_for = 0.0

    @property
    def activity(self) -> Activity:
        """What the program was doing at the last look."""
        return self._seen.activity

    def look(self) -> None:
        """Enforce the limits on usage, and find out what the program is doing."""
        now = time.monotonic()
        self._interval = min(now - self._looked_at, LONGEST_TICK_SECONDS)
        self._looked_at = now
        if not self._child.running:
            self._seen = Observation()
        elif reason := self._limit_passed():
            self._child.stop(reason)
        else:
            seen = self._child.observe(self._may_sleep - self._slept)
            if seen.run_marker != self._seen.run_marker:
                self._stuck_for = 0
            self._seen = seen

    def charge_wait(self, may_deadlock: bool = True) -> None:
        """Count the time since the last look against the program, if it was idle: the judge owed it nothing."""
        if self.activity is Activity.BUSY:
            return
        self._slept += self._interval
        if self.activity is Activity.STUCK and may_deadlock:
            self._stuck_for += self._interval
        may_sleep = self._may_sleep
        if self.activity is Activity.UNKNOWN:
            may_sleep += self._child.limits.cpu_seconds + _UNOBSERVED_MARGIN_SECONDS
        grace = GRACE_SECONDS if self._seen.threads == 1 else THREADED_GRACE_SECONDS
        if self._stuck_for > grace:
            self._child.stop(Stop.DEADLOCK)
        elif self._slept > may_sleep:
            self._child.stop(Stop.DEADLOCK if self.activity.waits_for_input else Stop.SLEEP)

    def _limit_passed(self) -> Stop | None:
        child = self._child
        usage = child.measure()
        if usage is None:
            return None
        child.record_usage(usage.cpu_seconds, usage.memory_mib)
        if child.peak_mib > child.limits.memory_mib:
            return Stop.MEMORY
        if child.cpu_seconds > child.limits.cpu_seconds:
            return Stop.CPU
        return usage.sandbox_excess
