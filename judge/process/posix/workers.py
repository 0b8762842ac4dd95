"""Starts a worker, and reaches it by signals."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection, Pipe
from typing import TYPE_CHECKING

from judge.process.interface import WorkerProcess
from judge.process.posix.alarm import ALARM
from judge.process.posix.groups import kill_group

if TYPE_CHECKING:
    from judge.process.interface import Channel


class PosixWorker(WorkerProcess):
    process: subprocess.Popen[bytes]

    def __init__(self, arguments: Sequence[str], share_streams: bool) -> None:
        self.channel, far_end = Pipe()
        streams = None if share_streams else subprocess.DEVNULL
        with far_end:
            # In its own session it lives to clean up, whatever signal the judge's process group gets.
            self.process = subprocess.Popen(
                [sys.executable, *arguments, str(far_end.fileno()), str(os.getpid())],
                stdin=streams,
                stdout=streams,
                pass_fds=[far_end.fileno()],
                start_new_session=True,
            )

    def interrupt(self) -> None:
        self.process.send_signal(signal.SIGUSR1)

    def dismiss(self) -> None:
        self.process.terminate()

    def release(self) -> None:
        kill_group(self.process.pid)


def become_worker(links: Sequence[int], on_progress: Callable[[], None]) -> Channel:
    channel, parent_pid = links
    os.set_inheritable(channel, False)
    ALARM.install(parent_pid, on_progress)
    return Connection(channel)
