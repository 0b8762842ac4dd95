"""The Windows functions and structures that Python does not wrap, under their names in Microsoft's documentation."""

import ctypes
import sys
from ctypes import Structure, c_int64, c_size_t, c_uint64, c_void_p
from ctypes.wintypes import BOOL, DWORD, HANDLE, LONG
from typing import Any

assert sys.platform == "win32"

kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
ntdll = ctypes.WinDLL("ntdll")
TICKS_PER_SECOND = 10_000_000  # the unit of CPU times
NO_ERROR_DIALOGS = 0x8003  # SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX and SEM_NOOPENFILEERRORBOX


def _declare(function: Any, result: Any, *arguments: Any) -> Any:
    function.restype, function.argtypes = result, arguments
    return function


AssignProcessToJobObject = _declare(kernel32.AssignProcessToJobObject, BOOL, HANDLE, HANDLE)
CancelIoEx = _declare(kernel32.CancelIoEx, BOOL, HANDLE, c_void_p)
CreateEvent = _declare(kernel32.CreateEventW, HANDLE, c_void_p, BOOL, BOOL, c_void_p)
CreateJobObject = _declare(kernel32.CreateJobObjectW, HANDLE, c_void_p, c_void_p)
GetProcessMemoryInfo = _declare(kernel32.K32GetProcessMemoryInfo, BOOL, HANDLE, c_void_p, DWORD)
GetProcessTimes = _declare(kernel32.GetProcessTimes, BOOL, HANDLE, c_void_p, c_void_p, c_void_p, c_void_p)
GetThreadId = _declare(kernel32.GetThreadId, DWORD, HANDLE)
GetThreadTimes = _declare(kernel32.GetThreadTimes, BOOL, HANDLE, c_void_p, c_void_p, c_void_p, c_void_p)
IsProcessInJob = _declare(kernel32.IsProcessInJob, BOOL, HANDLE, HANDLE, c_void_p)
NtGetNextThread = _declare(ntdll.NtGetNextThread, LONG, HANDLE, HANDLE, DWORD, DWORD, DWORD, c_void_p)
NtQuerySystemInformation = _declare(ntdll.NtQuerySystemInformation, LONG, DWORD, c_void_p, DWORD, c_void_p)
QueryFullProcessImageName = _declare(kernel32.QueryFullProcessImageNameW, BOOL, HANDLE, DWORD, c_void_p, c_void_p)
QueryInformationJobObject = _declare(kernel32.QueryInformationJobObject, BOOL, HANDLE, DWORD, c_void_p, DWORD, c_void_p)
ReadFile = _declare(kernel32.ReadFile, BOOL, HANDLE, c_void_p, DWORD, c_void_p, c_void_p)
ResumeThread = _declare(kernel32.ResumeThread, DWORD, HANDLE)
SetErrorMode = _declare(kernel32.SetErrorMode, DWORD, DWORD)
SetEvent = _declare(kernel32.SetEvent, BOOL, HANDLE)
SetInformationJobObject = _declare(kernel32.SetInformationJobObject, BOOL, HANDLE, DWORD, c_void_p, DWORD)
TerminateJobObject = _declare(kernel32.TerminateJobObject, BOOL, HANDLE, DWORD)
WriteFile = _declare(kernel32.WriteFile, BOOL, HANDLE, c_void_p, DWORD, c_void_p, c_void_p)


def checked(result: int | None) -> int:
    """The result of a function that returns zero when it fails."""
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def new_event(stays_set: bool) -> int:
    return checked(CreateEvent(None, stays_set, False, None))


class Overlapped(Structure):
    _fields_ = (("status", c_size_t), ("transferred", c_size_t), ("offset", c_uint64), ("event", HANDLE))


class JobBasicLimits(Structure):
    _fields_ = (
        ("time_limits", c_int64 * 2),
        ("flags", DWORD),
        ("working_set_limits", c_size_t * 2),
        ("process_limit", DWORD),
        ("affinity", c_size_t),
        ("classes", DWORD * 2),
    )


class JobExtendedLimits(Structure):
    _fields_ = (("basic", JobBasicLimits), ("io_counters", c_uint64 * 6), ("memory", c_size_t * 4))


class JobAccounting(Structure):
    _fields_ = (("user_time", c_int64), ("kernel_time", c_int64), ("period_times", c_int64 * 2), ("counts", DWORD * 4))


class JobProcessIds(Structure):
    _fields_ = (("assigned", DWORD), ("listed", DWORD), ("ids", c_size_t * 1024))


class MemoryCounters(Structure):
    _fields_ = (
        ("size", DWORD),
        ("page_faults", DWORD),
        ("peak_working_set", c_size_t),
        ("working_set", c_size_t),
        ("quotas", c_size_t * 6),
    )


class SystemProcess(Structure):
    """Its threads follow it in memory."""

    _fields_ = (
        ("next_offset", DWORD),
        ("thread_count", DWORD),
        ("times", c_int64 * 6),
        ("name_and_priority", c_size_t * 3),
        ("pid", c_size_t),
        ("parent_pid", c_size_t),
        ("handles_and_session", DWORD * 2),
        ("memory", c_size_t * 13),
        ("io_counters", c_int64 * 6),
    )


class SystemThread(Structure):
    _fields_ = (
        ("times", c_int64 * 3),
        ("wait_time", DWORD),
        ("address_and_ids", c_size_t * 3),
        ("priorities", LONG * 2),
        ("context_switches", DWORD),
        ("state", DWORD),
        ("wait_reason", DWORD),
    )
