"""A program whose processes are found by a census, for systems without Linux's means."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from judge.core.facts import Limits
from judge.process.child import Activity, Observation, Usage
from judge.process.command import Command
from judge.process.posix.census import Census
from judge.process.posix.child import PosixChild
from judge.process.posix.family import MARK, Family

_REST_PER_LOOK = 4  # After a look the judge rests this many times as long, so a slow `ps` leaves time for the game.
_LONGEST_REST_SECONDS = 0.1


class WatchedChild(PosixChild):
    def __init__(self, command: Command, limits: Limits, census: Census, strangers: set[int]) -> None:
        self._census, self._strangers = census, strangers
        self._mark = os.urandom(8).hex()
        self._usage = Usage(0, 0)
        self._activity = Activity.BUSY
        self._next_look = 0.0
        self._input_had_ended = False
        self._others_may_live = True
        super().__init__(replace(command, variables=(*command.variables, (MARK, self._mark))), limits)

    def measure(self) -> Usage:
        started = time.monotonic()
        if started >= self._next_look or self.pipes.input_ends != self._input_had_ended:
            self._input_had_ended = self.pipes.input_ends  # That may wake it, so the last look is out of date.
            self._usage = self._family.measure(self.limits.memory_mib)
            self._activity = self._family.activity()
            if self.pipes.has_traffic():  # It waits for the judge, and will work again before the next look.
                self._activity = Activity.BUSY
            now = time.monotonic()
            self._next_look = now + min(_REST_PER_LOOK * (now - started), _LONGEST_REST_SECONDS)
        return self._usage

    def observe(self, sleep_left: float) -> Observation:
        return Observation(self._activity)

    def kill(self) -> None:
        if self._others_may_live:
            self._family.kill_others()  # First, while their parents still show whose they are.
        super().kill()
        self._others_may_live = False

    def _spawn(self, argv: Sequence[str], **options: Any) -> None:
        super()._spawn(argv, **options)
        self._family = Family(self._census, self.pid, self._mark, self._strangers)

    def _rlimits(self) -> dict[int, int]:
        return self._rlimits_without_memory()  # AddressSanitizer cannot start under RLIMIT_DATA.
