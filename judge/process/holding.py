"""Starts a native program and holds it before its first instruction, so that a debugger can attach to it."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

if sys.platform == "win32":
    _CREATE_SUSPENDED = 4
    _ALL_ACCESS = 0x1FFFFF

    def start_held(argv: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(argv, creationflags=_CREATE_SUSPENDED, **options)

    def release_to_debugger(process: "subprocess.Popen[bytes]") -> None:
        """A debugger does not resume a suspended process, so do that once one has attached."""
        kernel, attached = ctypes.windll.kernel32, ctypes.c_int(0)
        handle = ctypes.c_void_p(kernel.OpenProcess(_ALL_ACCESS, False, process.pid))
        try:
            while process.poll() is None and not attached.value:
                time.sleep(0.1)
                kernel.CheckRemoteDebuggerPresent(handle, ctypes.byref(attached))
            time.sleep(1)  # The debugger stops the process a moment after it has attached.
            ctypes.windll.ntdll.NtResumeProcess(handle)
        finally:
            kernel.CloseHandle(handle)

else:
    _PTRACE_TRACEME, _PTRACE_DETACH = 0, 17
    _LOOKS_TO_BE_SURE = 3  # A debugger that is still attaching waits for a SIGSTOP of its own.
    _PR_SET_PTRACER, _ANY_TRACER = 0x59616D61, -1

    def start_held(argv: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
        if sys.platform != "linux":  # The shell stops itself, and the debugger follows it into the program.
            return subprocess.Popen(["/bin/sh", "-c", 'kill -STOP $$; exec "$@"', "sh", *argv], **options)
        libc = ctypes.CDLL(None)
        prctl, ptrace = libc.prctl, libc.ptrace

        def stop_after_exec() -> None:
            prctl(_PR_SET_PTRACER, ctypes.c_long(_ANY_TRACER), None, None, None)  # Yama allows only ancestors.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCONT])  # It still works, but is not reported.
            if ptrace(_PTRACE_TRACEME, 0, None, None):
                raise PermissionError

        try:
            process = subprocess.Popen(argv, preexec_fn=stop_after_exec, **options)
        except subprocess.SubprocessError:
            raise PermissionError("this system lets no debugger trace a process") from None
        os.waitpid(process.pid, 0)
        ptrace(_PTRACE_DETACH, process.pid, None, ctypes.c_long(signal.SIGSTOP))
        return process

    def release_to_debugger(process: "subprocess.Popen[bytes]") -> None:
        """Once a debugger holds the process, take back the SIGSTOP, which the debugger would report twice."""
        if sys.platform != "linux":
            return
        looks_while_traced = 0
        while looks_while_traced < _LOOKS_TO_BE_SURE and process.poll() is None:
            is_held = b"(tracing stop)" in Path(f"/proc/{process.pid}/status").read_bytes()
            looks_while_traced = looks_while_traced + 1 if is_held else 0
            time.sleep(0.02)
        process.send_signal(signal.SIGCONT)
