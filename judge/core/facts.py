"""What a process was allowed and how it ended. Facts only: `verdicts` draws the conclusions."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

DEFAULT_MEMORY_MIB = 512
MAX_TASKS = 256  # processes and threads together, in the sandbox
MAX_DISK_MIB = 64  # in the sandbox's scratch folder


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float
    memory_mib: int = DEFAULT_MEMORY_MIB

    @property
    def sleep_seconds(self) -> float:
        """The wall allowance: how long the program may sleep in all while the judge waits for it."""
        return 2 * self.cpu_seconds + 1


@dataclass(frozen=True)
class Rules:
    """All that decides a verdict, beside the case and the program."""

    problem: str
    limits: Limits
    batch: bool = False
    budget: int | None = None
    tty: bool = False


class Stop(str, Enum):
    """Why the judge ended a process."""

    FAULT = "fault"
    CPU = "cpu"
    MEMORY = "memory"
    DEADLOCK = "deadlock"
    SLEEP = "sleep"
    TASKS = "tasks"
    DISK = "disk"


@dataclass(frozen=True)
class Ending:
    status: int  # the exit status, or minus the signal's number
    stopped: Stop | None
    cpu_seconds: float
    wall_seconds: float
    peak_mib: float
    stderr: str

    @property
    def clean(self) -> bool:
        return self.status == 0 and self.stopped is None

    def exceeds(self, limits: Limits) -> bool:
        return self.cpu_seconds > limits.cpu_seconds or self.peak_mib > limits.memory_mib
