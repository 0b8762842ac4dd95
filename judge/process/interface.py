"""What a back end must provide for its operating system."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # The main process imports this module, and needs none of these.
    from judge.core.facts import Limits
    from judge.process.child import Child
    from judge.process.command import Command

TICK_SECONDS = 0.02
# A longer gap between ticks means that the judge was busy or suspended, which must not count against a program.
LONGEST_TICK_SECONDS = 3 * TICK_SECONDS


class Overdue(BaseException):
    """The pool has stopped waiting for this job. A plug-in's `except Exception` does not catch it."""


class Dismissed(BaseException):
    """The judge was interrupted or killed, so the worker cleans up and exits."""


class System(ABC):
    guarantees: tuple[str, ...]  # what the limits promise on this system, as lines for `judge doctor`

    # For any process

    @abstractmethod
    def usable_cores(self) -> int: ...

    def sandbox_obstacle(self) -> str | None:
        """Why this machine cannot run a program in the sandbox, or None if it can."""
        return "the sandbox needs Linux"

    def sandbox_protections(self) -> tuple[str, ...]:
        """What the sandbox promises about a program in it."""
        return ()

    @abstractmethod
    def interrupt_worker(self, pid: int) -> None:
        """Raise `Overdue` in a worker's job, if the system can, so that a traceback shows where it is stuck."""

    # For a worker

    @abstractmethod
    def start_worker(self, parent_pid: int, on_progress: Callable[[], None]) -> None:
        """Set up this process as a worker. The I/O loops call `on_progress` for each tick that they handle."""

    @abstractmethod
    def working(self) -> AbstractContextManager[None]:
        """Wraps one job. The timer ticks only inside it."""

    # For the I/O loops

    @abstractmethod
    def start(self, command: Command, limits: Limits, owns_strays: bool = True) -> Child:
        """Start a program.

        A stray is a process that cannot be traced to the program that started it. When two programs run together,
        strays count as part of the one that `owns_strays`.
        """

    @abstractmethod
    def alarm_rang(self) -> bool:
        """Whether a tick has passed, or a program may have ended, since the last `reset_alarm`."""

    @abstractmethod
    def reset_alarm(self) -> bool:
        """Return whether a tick has passed since the last call. If so, call the worker's `on_progress`."""
