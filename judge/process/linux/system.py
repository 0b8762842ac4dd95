"""The Linux `System`. The main process imports this too, so what only a worker needs is imported late."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from judge.process.posix.system import PosixSystem

if TYPE_CHECKING:
    from judge.core.facts import Limits
    from judge.process.child import Child
    from judge.process.command import Command
    from judge.process.interface import Channel


class LinuxSystem(PosixSystem):
    guarantees = (
        "CPU and memory are counted over all of a program's processes",
        "a deadlock is seen within a second",
        "no process is left behind",
    )

    def sandbox_obstacle(self) -> str | None:
        from judge.process.linux.sandbox import obstacle

        return obstacle()

    def sandbox_protections(self) -> tuple[str, ...]:
        from judge.process.linux.sandbox import PROTECTIONS

        return PROTECTIONS

    def start_worker(self, links: Sequence[int], on_progress: Callable[[], None]) -> Channel:
        from judge.process.linux.child import Children

        self._children = Children()
        return super().start_worker(links, on_progress)

    def working(self) -> AbstractContextManager[None]:
        from judge.process.linux.cores import pin

        pin()
        return super().working()

    def start(self, command: Command, limits: Limits, owns_strays: bool = True) -> Child:
        return self._children.start(command, limits, owns_strays)
