"""The Linux `System`. The main process imports this too, so what only a worker needs is imported late."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, NoReturn

from judge.process.posix.system import PosixSystem

if TYPE_CHECKING:
    from judge.core.facts import Limits
    from judge.process.child import Child
    from judge.process.command import Command
    from judge.process.interface import Channel, WorkerProcess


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
        from judge.process.linux.sandbox import PROTECTIONS, PROTECTIONS_BY_USER, goes_by_user

        return PROTECTIONS_BY_USER if goes_by_user() else PROTECTIONS

    def sandbox_work_folder(self) -> AbstractContextManager[str | None]:
        from judge.process.linux import accounts
        from judge.process.linux.sandbox import goes_by_user

        return accounts.work_folder() if goes_by_user() else super().sandbox_work_folder()

    def sandbox_cannot_hide(self, paths: Iterable[str]) -> list[str]:
        from judge.process.linux import accounts
        from judge.process.linux.sandbox import goes_by_user

        return sorted(set(filter(accounts.is_exposed, paths))) if goes_by_user() else []

    def sandbox_cannot_use(self, paths: Iterable[str]) -> list[str]:
        from judge.process.linux import accounts
        from judge.process.linux.sandbox import goes_by_user

        return (
            [path for path in paths if os.path.exists(path) and not accounts.is_usable(path)] if goes_by_user() else []
        )

    def usable_cores(self) -> int:
        from judge.process.linux.quota import most_workers

        return most_workers(super().usable_cores())

    def fork_worker(self, main: Callable[[list[int]], NoReturn], share_streams: bool) -> WorkerProcess | None:
        from judge.process.linux.forking import ForkedWorker

        has_one_thread = len(os.listdir("/proc/self/task")) == 1
        return ForkedWorker(main, share_streams) if self.owns_process and has_one_thread else None

    def start_worker(self, links: Sequence[int], on_progress: Callable[[], None]) -> Channel:
        from judge.process.linux.child import Children

        self._children = Children()
        return super().start_worker(links, on_progress)

    def end_worker(self) -> None:
        self._children.close()

    def working(self) -> AbstractContextManager[None]:
        from judge.process.linux.cores import pin

        pin()
        return super().working()

    def start(self, command: Command, limits: Limits, owns_strays: bool = True) -> Child:
        return self._children.start(command, limits, owns_strays)
