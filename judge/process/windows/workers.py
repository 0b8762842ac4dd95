"""Starts a worker in a job that only the judge holds, so that Windows ends the worker when the judge ends."""

from __future__ import annotations

import _winapi
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from multiprocessing import connection
from typing import TYPE_CHECKING

assert sys.platform == "win32"

from judge.process.interface import WorkerProcess
from judge.process.windows import api
from judge.process.windows.alarm import ALARM
from judge.process.windows.job import Job

if TYPE_CHECKING:
    from judge.process.interface import Channel

_VENV_VARIABLE = "__PYVENV_LAUNCHER__"


class WindowsWorker(WorkerProcess):
    def __init__(self, arguments: Sequence[str], share_streams: bool) -> None:
        self.channel, far_end = connection.Pipe()
        self._overdue, self._dismissed = api.new_event(stays_set=False), api.new_event(stays_set=False)
        handles = [far_end.fileno(), self._overdue, self._dismissed]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        # A virtual environment's python.exe only starts the real one, which this variable tells where it belongs.
        python = getattr(sys, "_base_executable", sys.executable)
        environment = None if python == sys.executable else {**os.environ, _VENV_VARIABLE: sys.executable}
        self._job = Job()
        with far_end:
            self.process = subprocess.Popen(
                [python, *arguments, *map(str, handles)],
                stdin=0 if share_streams else subprocess.DEVNULL,
                stdout=1 if share_streams else subprocess.DEVNULL,
                env=environment,
                startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
                creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,  # Ctrl-C reaches neither it nor its programs.
            )
        self._job.add(self.process.pid)  # It starts nothing before it is given work.

    def interrupt(self) -> None:
        api.SetEvent(self._overdue)

    def dismiss(self) -> None:
        api.SetEvent(self._dismissed)

    def release(self) -> None:
        self._job.kill()
        self._job.close()
        _winapi.CloseHandle(self._overdue)
        _winapi.CloseHandle(self._dismissed)


def become_worker(handles: Sequence[int], on_progress: Callable[[], None]) -> Channel:
    channel, overdue_event, dismissed_event = handles
    for handle in handles:
        os.set_handle_inheritable(handle, False)
    os.environ.pop(_VENV_VARIABLE, None)
    api.SetErrorMode(api.NO_ERROR_DIALOGS)  # Programs inherit it.
    ALARM.install(overdue_event, dismissed_event, on_progress)
    return connection.PipeConnection(channel)
