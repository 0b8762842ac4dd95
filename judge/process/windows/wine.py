"""What Wine needs done in another way than Windows. Nothing here is used on Windows itself."""

import _winapi
import sys
from collections.abc import Iterator
from ctypes import byref, c_int64, c_size_t, sizeof
from ctypes.wintypes import HANDLE

from judge.process.windows import api

assert sys.platform == "win32"

IN_USE = hasattr(api.ntdll, "wine_get_version")
_THREAD_QUERY_INFORMATION = 0x40
_BEING_DEBUGGED_OFFSET = 2  # in the process environment block


class ThreadClock:
    """The CPU time of one process. Wine's `GetProcessTimes` gives the caller's own, whichever process it is asked for.

    A thread's time is right, but only while the thread lives. So up to a tick of each thread is not counted.
    """

    def __init__(self, process: int) -> None:
        self._process = process
        self._ticks: dict[tuple[int, int], int] = {}  # by a thread's id and creation time

    def __call__(self) -> float:
        for thread in self._threads():
            created, exited, kernel, user = c_int64(), c_int64(), c_int64(), c_int64()
            if api.GetThreadTimes(thread, byref(created), byref(exited), byref(kernel), byref(user)):
                key = api.GetThreadId(thread), created.value
                self._ticks[key] = max(self._ticks.get(key, 0), kernel.value + user.value)
        return sum(self._ticks.values()) / api.TICKS_PER_SECOND

    def _threads(self) -> Iterator[int]:
        previous, found = None, HANDLE()
        while True:
            failed = api.NtGetNextThread(self._process, previous, _THREAD_QUERY_INFORMATION, 0, 0, byref(found))
            if previous:
                _winapi.CloseHandle(previous)
            if failed or not found.value:
                return
            previous = found.value
            yield previous


def keep_crashes_quiet(process: int) -> None:
    """Whatever the error mode, Wine answers a crash with a debugger that writes to the program's output.

    It leaves out that debugger for a process that is marked as having one.
    """
    basic_information = (c_size_t * 6)()
    if api.NtQueryInformationProcess(process, 0, basic_information, sizeof(basic_information), None) == 0:
        _, environment_block, *_ = basic_information
        api.WriteProcessMemory(process, environment_block + _BEING_DEBUGGED_OFFSET, b"\1", 1, None)
