"""Picks the back end for this machine. Only the chosen one is imported."""

import os
import sys
from importlib import import_module

from judge.process.host import Host
from judge.process.interface import Dismissed, Overdue, System

__all__ = ["HOST", "SYSTEM", "Dismissed", "Overdue", "System"]


def _has_linux_features() -> bool:
    if sys.platform != "linux" or os.environ.get("JUDGE_PORTABLE"):
        return False
    return os.path.exists(f"/proc/{os.getpid()}/task/{os.getpid()}/status")


# Whether it fits this machine, its module, and its class. The first that fits is used.
_BACK_ENDS = (
    (sys.platform == "win32", "judge.process.windows.system", "WindowsSystem"),
    (_has_linux_features(), "judge.process.linux.system", "LinuxSystem"),
    (True, "judge.process.posix.system", "PosixSystem"),
)

SYSTEM: System = next(getattr(import_module(module), name)() for fits, module, name in _BACK_ENDS if fits)


def _host() -> Host:
    if sys.platform == "win32":
        from judge.process.windows.host import WindowsHost

        return WindowsHost()
    from judge.process.posix.host import PosixHost

    return PosixHost()


HOST = _host()
