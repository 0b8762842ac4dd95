"""The deadline behind all of the watchdog's checks. It needs only a clock, so every game ends whatever they miss.

Elapsed time proves nothing about a program, because the machine may be busy. So it never gives a verdict but JE.
"""

import time

from judge.core.errors import JudgeError
from judge.core.facts import Stop
from judge.process.child import Child
from judge.process.interface import LONGEST_TICK_SECONDS, TICK_SECONDS

SLOWDOWN = 10  # A program that gets only a tenth of a core still has time to use up its limit.
MARGIN_SECONDS = 20.0
_SHORTEST_TICK_SECONDS = TICK_SECONDS / 100  # Each tick counts for something, so the deadline always comes.


class GaveUp(JudgeError):
    """The deadline came."""


class Backstop:
    def __init__(self, program: Child, *others: Child) -> None:
        self._program = program
        limits = [child.limits for child in (program, *others)]
        self._allowed = MARGIN_SECONDS + sum(SLOWDOWN * each.cpu_seconds + each.sleep_seconds for each in limits)
        self._waited = 0.0
        self._excused = 0.0
        self._ticked_at, self._own_cpu_seconds = time.monotonic(), time.process_time()

    def excuse(self, seconds: float) -> None:
        """Leave out time that the judge took to reply."""
        self._excused += seconds

    def tick(self) -> None:
        """Count the time since the last tick, without the judge's own work. At the deadline, end the game."""
        now, own_cpu_seconds = time.monotonic(), time.process_time()
        waited = now - self._ticked_at - max(self._excused, own_cpu_seconds - self._own_cpu_seconds)
        self._ticked_at, self._own_cpu_seconds, self._excused = now, own_cpu_seconds, 0.0
        self._waited += min(max(waited, _SHORTEST_TICK_SECONDS), LONGEST_TICK_SECONDS)
        if self._waited > self._allowed:
            self._end_game()

    def _end_game(self) -> None:
        program = self._program
        if program.running:
            program.stop(Stop.CPU)
            if program.stopped is None or program.ending().exceeds(program.limits):
                # It has just ended, or its final figures prove the fault. An interactor still has to finish.
                self._waited -= MARGIN_SECONDS
                return
        raise GaveUp(
            f"the judge gave up after {self._allowed:.0f} s, in which the program passed no limit that it could see: "
            "the machine is very busy, or the program works in processes that cannot be measured here"
        )
