"""What Wine needs done in another way than Windows. Nothing here is used on Windows itself."""

import _winapi
import re
import sys
from collections.abc import Iterator
from ctypes import byref, c_int64, c_size_t, create_unicode_buffer, sizeof
from ctypes.wintypes import DWORD, HANDLE

assert sys.platform == "win32"

from judge.process.windows import api
from judge.process.windows.stream import Reader

IN_USE = hasattr(api.ntdll, "wine_get_version")
_THREAD_QUERY_INFORMATION = 0x40
_THREAD_BASICS = 0  # a kind of information about a thread
_STACK_END_OFFSET, _GUARANTEE_OFFSET = 0x1478, 0x1748  # `DeallocationStack` and `GuaranteedStackBytes` in a 64-bit TEB
_RESERVED_STACK_BYTES, _PAGE_BYTES = 65_536, 4096
_WRITABLE_GUARD_PAGE = 0x104
_CRASH_REPORT = re.compile(rb"Unhandled exception: [^\n]* in (32|64|wow64 32)-bit code")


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


def reserve_stack_for_a_crash(process: int, suspended_thread: int) -> None:
    """Move the stack's guard page up. Wine leaves too little room below it to raise a stack overflow, and the program
    then seems to exit with status 0.
    """
    basics, stack_end, reserve = api.ThreadBasics(), c_size_t(), DWORD(_RESERVED_STACK_BYTES)
    api.NtQueryInformationThread(suspended_thread, _THREAD_BASICS, byref(basics), sizeof(basics), None)
    if sizeof(stack_end) != 8:
        return
    api.ReadProcessMemory(process, basics.block + _STACK_END_OFFSET, byref(stack_end), sizeof(stack_end), None)
    if stack_end.value:
        api.WriteProcessMemory(process, basics.block + _GUARANTEE_OFFSET, byref(reserve), sizeof(reserve), None)
        guard = stack_end.value + _RESERVED_STACK_BYTES
        api.VirtualProtectEx(process, guard, _PAGE_BYTES, _WRITABLE_GUARD_PAGE, byref(DWORD()))


def is_crash_reporter(process: int) -> bool:
    """Wine starts it inside the job of a program that has crashed."""
    name = create_unicode_buffer(1024)
    api.QueryFullProcessImageName(process, 0, name, byref(DWORD(len(name))))
    return name.value.lower().endswith("\\system32\\winedbg.exe")


class OutputReader(Reader):
    """Whatever the error mode, Wine writes a report of a crash to the program's output. The output ends before it."""

    def read(self, milliseconds: int = 0) -> bytes:
        chunk = super().read(milliseconds)
        if report := _CRASH_REPORT.search(chunk):
            self.close()
            return chunk[: report.start()]
        return chunk
