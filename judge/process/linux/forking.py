"""A worker that is a fork of the judge. That spares it the start of Python and the imports, most of a short run."""

from __future__ import annotations

import gc
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Pipe
from typing import NoReturn

from judge.process.interface import WorkerProcess
from judge.process.posix.groups import kill_group

_WAIT_STEP_SECONDS = 0.001
_CHANNEL = 3


class ForkedWorker(WorkerProcess):
    def __init__(self, main: Callable[[list[int]], NoReturn], share_streams: bool) -> None:
        self.channel, far_end = Pipe()
        parent_pid = os.getpid()
        for stream in (sys.stdout, sys.stderr):
            if stream:
                stream.flush()
        # Until the fork has its own handlers, a signal would make it run on in the judge's code.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
        try:
            with far_end:
                self._pid = os.fork()
                if self._pid == 0:
                    _become_worker(main, far_end.fileno(), parent_pid, share_streams)
            self.process = _Fork(self._pid)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def interrupt(self) -> None:
        _send(self._pid, signal.SIGUSR1)

    def dismiss(self) -> None:
        _send(self._pid, signal.SIGTERM)

    def release(self) -> None:
        kill_group(self._pid)


class _Fork:
    def __init__(self, pid: int) -> None:
        self._pid = pid

    def kill(self) -> None:
        _send(self._pid, signal.SIGKILL)

    def wait(self, timeout: float | None = None) -> int:
        start = time.monotonic()
        while True:
            try:
                ended, status = os.waitpid(self._pid, 0 if timeout is None else os.WNOHANG)
            except ChildProcessError:  # The judge was started with SIGCHLD ignored.
                return 0
            if ended:
                return os.waitstatus_to_exitcode(status)
            if timeout is not None and time.monotonic() - start > timeout:
                raise subprocess.TimeoutExpired("worker", timeout)
            time.sleep(_WAIT_STEP_SECONDS)


def _send(pid: int, number: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, number)


def _become_worker(
    main: Callable[[list[int]], NoReturn], channel: int, parent_pid: int, share_streams: bool
) -> NoReturn:
    try:
        gc.freeze()  # Collecting one of the judge's objects could close a descriptor whose number is used again.
        os.setsid()  # In its own session it lives to clean up, whatever signal the judge's process group gets.
        os.dup2(channel, _CHANNEL)
        for descriptor in map(int, os.listdir("/proc/self/fd")):
            if descriptor > _CHANNEL:
                with suppress(OSError):  # One of them was the listing's own.
                    os.close(descriptor)
        if not share_streams:
            nothing = os.open(os.devnull, os.O_RDWR)
            os.dup2(nothing, 0)
            os.dup2(nothing, 1)
            os.close(nothing)
        signal.signal(signal.SIGINT, lambda number, frame: None)  # One may be pending.
        main([_CHANNEL, parent_pid])
    finally:
        os._exit(1)
