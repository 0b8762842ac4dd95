"""The system calls that Python has no wrapper for."""

import ctypes
import os

MACHINE = os.uname().machine

_PR_SET_CHILD_SUBREAPER = 36
_libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: int | bytes | None) -> int:
    """Call the C library, raising OSError as Python's own wrappers do."""
    result: int = getattr(_libc, function)(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def adopt_orphans() -> None:
    """Make every orphaned descendant a child of this process, so that none can hide by calling setsid."""
    call("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
