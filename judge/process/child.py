"""Starts a program, keeps account of it and of all that it starts, and ends them."""

import fcntl
import math
import os
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import ClassVar, Self

from judge.core.errors import JudgeError
from judge.core.facts import Ending, Limits, Stop
from judge.process import linux, procfs
from judge.process.command import Command
from judge.process.pipes import Pipes

# A process inherits its parent's peak memory figure, so the program must be forked from something tiny.
# This shell forks, and its child kills it and waits at a gate: the first line of its input. The worker adopts
# the child, sets its limits with no race, and opens the gate. A background job would ignore SIGINT instead.
_LAUNCHER = ("/bin/sh", "-c", '(kill -9 $$; read -r _ && exec "$@"); exit 1', "judge")
_PEEK = os.WEXITED | os.WNOHANG | os.WNOWAIT
_MAXRSS_PER_MIB = 2**20 if sys.platform == "darwin" else 2**10


class Child:
    """A running program. Leaving its `with` block leaves no process and no descriptor behind."""

    _living: ClassVar[list["Child"]] = []

    def __init__(self, command: Command, limits: Limits) -> None:
        self.limits = limits
        self.status: int | None = None
        self.stopped: Stop | None = None
        self.reaped_cpu = self.seen_cpu = self.peak_mib = self._wall = 0.0
        self.scratch: str | None = None  # set in a sandbox
        self.disk_is_capped = command.folder is None  # A compiler's caches need more room.
        with ExitStack() as cleanup:
            self.pipes = cleanup.enter_context(Pipes(command.tty))
            self._start(command, cleanup)
            self._cleanup = cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._cleanup.close()

    @property
    def running(self) -> bool:
        return self.status is None

    def roots(self) -> list[int]:
        """The worker's children that belong to this program: its first process, and adopted orphans."""
        if not linux.AVAILABLE:
            return [self.pid] if self.running else []
        try:
            os.waitid(os.P_ALL, 0, _PEEK)
        except ChildProcessError:  # the usual end of a case, and far quicker to learn this way
            return []
        return [pid for pid in procfs.children(os.getpid(), os.getpid()) if self._owns(pid)]

    def reap(self) -> None:
        """Collect what has ended. When the first process has, the program has, and the rest is killed."""
        if self.running:
            self._wait(self.pid, os.WNOHANG)
            if not self.running:
                self._kill()
            elif linux.AVAILABLE and os.waitid(os.P_ALL, 0, _PEEK):
                for pid in self.roots():
                    if pid != self.pid:
                        self._wait(pid, os.WNOHANG)

    def stop(self, reason: Stop) -> None:
        self.reap()
        if self.running:
            self.stopped = reason
            self._kill()

    def ending(self) -> Ending:
        assert self.status is not None
        cpu = max(self.reaped_cpu, self.seen_cpu)
        figures = round(cpu, 4), round(self._wall, 4), round(self.peak_mib, 1)
        return Ending(self.status, self.stopped, *figures, self.pipes.stderr_text())

    def _start(self, command: Command, cleanup: ExitStack) -> None:
        bounds = _resource_limits(self.limits)
        environment, folder = None, command.folder
        prepare: Callable[[], None] | None = None
        if command.sandbox:
            from judge.process.sandbox import enclose

            cell = cleanup.enter_context(enclose(command.sandbox, command.folder))
            environment, folder, prepare, self.scratch = (cell.environment, cell.scratch, cell.enter, cell.scratch)
            bounds |= cell.resource_limits
        elif not linux.AVAILABLE:
            prepare = lambda: _limit_self(bounds)  # noqa: E731

        lifeline, held_end = os.pipe()
        cleanup.callback(os.close, held_end)
        cleanup.callback(os.close, lifeline)
        stdin, stdout, stderr = self.pipes.far_ends
        self._process = subprocess.Popen(
            (*_LAUNCHER, *command.argv) if linux.AVAILABLE else command.argv,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=folder,
            env=environment,
            pass_fds=[lifeline],
            process_group=0,
            preexec_fn=prepare,
        )
        self.pid = self._group = self._process.pid
        Child._living.append(self)
        cleanup.callback(Child._living.remove, self)
        cleanup.callback(self._kill)
        self.pipes.close_far_ends()
        self._started = time.monotonic()
        if linux.AVAILABLE:
            self._adopt(bounds, lifeline)

    def _adopt(self, bounds: dict[int, int], lifeline: int) -> None:
        if self._process.wait() != -signal.SIGKILL:
            self.pipes.drain_stderr()
            raise JudgeError(f"the program could not be started: {self.pipes.stderr_text().strip()}")
        [self.pid] = [pid for pid in self.roots() if os.getpgid(pid) == self._group]
        for kind, value in bounds.items():
            resource.prlimit(self.pid, kind, _within_hard_limit(kind, value))
        # Should the worker itself be killed, its end of this pipe closes and the kernel kills the group.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -self._group)
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        self.pipes.send(b"\n")

    def _owns(self, pid: int) -> bool:
        group = os.getpgid(pid)
        for child in Child._living:
            if pid == child.pid or group == child._group:
                return child is self
        # A stray in a group of its own is put down to the first program started, which is the contestant.
        return self is Child._living[0] and group != os.getpgrp()

    def _kill(self) -> None:
        if self.running or not linux.AVAILABLE:
            self._kill_group()
        while roots := self.roots():  # Each death hands its children to the worker.
            self._kill_group()
            for pid in roots:
                os.kill(pid, signal.SIGKILL)
            for pid in roots:
                self._wait(pid, 0)

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._group, signal.SIGKILL)

    def _wait(self, pid: int, flags: int) -> None:
        ended, status, usage = os.wait4(pid, flags)
        if not ended:
            return
        self.reaped_cpu += usage.ru_utime + usage.ru_stime
        # With no launcher, a figure up to the worker's own may be inherited, and says nothing.
        if linux.AVAILABLE or usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
            self.peak_mib = max(self.peak_mib, usage.ru_maxrss / _MAXRSS_PER_MIB)
        if pid == self.pid and self.running:
            self.status = self._process.returncode = os.waitstatus_to_exitcode(status)
            self._wall = time.monotonic() - self._started


def _resource_limits(limits: Limits) -> dict[int, int]:
    memory = limits.memory_mib << 20
    bounds = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_STACK: memory,
        resource.RLIMIT_CPU: math.ceil(limits.cpu_seconds) + 1,  # a backstop: the watchdog comes first
    }
    if not linux.AVAILABLE:
        # Nothing watches memory here. On Linux this is left off because it stops AddressSanitizer.
        bounds[resource.RLIMIT_DATA] = 2 * memory + 2**30
        bounds[resource.RLIMIT_STACK] = min(memory, 60 << 20)  # Each thread's stack counts as data.
    return bounds


def _within_hard_limit(kind: int, value: int) -> tuple[int, int]:
    hard = resource.getrlimit(kind)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    # Contest programs often raise their stack limit, and must not fail at that. The memory limit still bounds it.
    return value, hard if kind == resource.RLIMIT_STACK else value


def _limit_self(bounds: dict[int, int]) -> None:
    for kind, value in bounds.items():
        with suppress(ValueError, OSError):  # Each system refuses some.
            resource.setrlimit(kind, _within_hard_limit(kind, value))
