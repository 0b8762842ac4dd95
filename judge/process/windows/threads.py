"""Asks the scheduler whether a program's threads want a core. On a busy machine, CPU time alone does not show it."""

import sys
from collections.abc import Iterator
from ctypes import byref, create_string_buffer, sizeof
from ctypes.wintypes import DWORD

from judge.process.windows import api

assert sys.platform == "win32"

_PROCESS_INFORMATION = 5
_WANTS_A_CORE = {1, 2, 3, 6, 7}  # ready, running, standby, transition and deferred ready
_SPARE_BYTES = 65_536  # for the threads that start between two calls


def any_runnable(pids: set[int]) -> bool:
    return any(thread.state in _WANTS_A_CORE for thread in threads_of(pids))


def threads_of(pids: set[int]) -> Iterator[api.SystemThread]:
    needed = DWORD()
    api.NtQuerySystemInformation(_PROCESS_INFORMATION, None, 0, byref(needed))
    table = create_string_buffer(needed.value + _SPARE_BYTES)
    if api.NtQuerySystemInformation(_PROCESS_INFORMATION, table, len(table), byref(needed)) < 0:
        return
    offset = 0
    while True:
        process = api.SystemProcess.from_buffer(table, offset)
        if process.pid in pids:
            yield from (api.SystemThread * process.thread_count).from_buffer(table, offset + sizeof(process))
        if not process.next_offset:
            return
        offset += process.next_offset
