"""Starts a program, measures it and all that it starts, and ends them all.

The worker adopts every process whose parent has ended, so no process can escape by leaving its group.
"""

import fcntl
import os
import resource
import signal
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace

from judge.core.errors import JudgeError
from judge.core.facts import MAX_TASKS, Ending, Limits, Stop
from judge.process.child import Observation, Usage
from judge.process.command import Command
from judge.process.linux import cores, idleness, libc, procfs
from judge.process.linux.attempts import Attempts
from judge.process.linux.cputime import CpuMeter
from judge.process.linux.usage import MemoryMeter, fills_disk
from judge.process.posix.child import PosixChild
from judge.process.posix.rlimits import basic_rlimits, soft_and_hard

# A process inherits its parent's peak memory figure, so the program must be forked from something tiny.
# This shell forks. Its child kills it, and then waits for one line of input. The worker adopts the child, sets its
# limits, and sends that line. (A background job of the shell would also be adopted, but it would ignore SIGINT.)
_LAUNCHER = ("/bin/sh", "-c", '(kill -9 $$; read -r _ && exec "$@"); exit 1', "judge")
_PEEK = os.WEXITED | os.WNOHANG | os.WNOWAIT


class Children:
    """A worker's running programs, and which of the worker's child processes belong to each."""

    def __init__(self) -> None:
        libc.adopt_orphans()
        self._oom_kills = procfs.oom_kills()
        self._owns_strays: dict[LinuxChild, bool] = {}

    def start(self, command: Command, limits: Limits, owns_strays: bool) -> "LinuxChild":
        return LinuxChild(command, limits, self, owns_strays)

    def add(self, child: "LinuxChild", owns_strays: bool) -> None:
        self._owns_strays[child] = owns_strays

    def remove(self, child: "LinuxChild") -> None:
        del self._owns_strays[child]

    def memory_ran_out(self) -> bool:
        """Whether the kernel has killed a process for lack of memory since this was last asked."""
        before, self._oom_kills = self._oom_kills, procfs.oom_kills()
        return self._oom_kills > before

    def roots_of(self, child: "LinuxChild") -> list[int]:
        """The worker's child processes that belong to a program: its first process, and adopted ones."""
        try:
            os.waitid(os.P_ALL, 0, _PEEK)
        except ChildProcessError:  # There are none. That is how most cases end, and this is faster than /proc.
            return []
        return [pid for pid in procfs.own_children() if self._belongs_to(child, pid)]

    def _belongs_to(self, child: "LinuxChild", pid: int) -> bool:
        group = os.getpgid(pid)
        for candidate in self._owns_strays:
            if pid == candidate.pid or group == candidate.group:
                return candidate is child
        return self._owns_strays[child] and group != os.getpgrp()


class LinuxChild(PosixChild):
    def __init__(self, command: Command, limits: Limits, children: Children, owns_strays: bool) -> None:
        self._children = children
        self._owns_strays = owns_strays
        self._scratch: str | None = None  # its folder, if it is in the sandbox
        self._attempts: Attempts | None = None
        self._looking: Callable[[], AbstractContextManager[None]] = nullcontext
        self._disk_is_limited = command.folder is None  # A compiler's caches need more room.
        self._memory = MemoryMeter(limits.memory_mib)
        self._cpu = CpuMeter()
        self._tree = procfs.Tree()  # as last measured
        super().__init__(command, limits)

    def reap(self) -> None:
        super().reap()
        if self.running and os.waitid(os.P_ALL, 0, _PEEK):
            for pid in self._children.roots_of(self):
                if pid != self.pid:
                    self._wait(pid, os.WNOHANG)

    def kill(self) -> None:
        if self.running:
            self._kill_group()
        while roots := self._children.roots_of(self):  # As each one dies, the worker adopts its children.
            self._kill_group()
            for pid in roots:
                os.kill(pid, signal.SIGKILL)
            for pid in roots:
                self._wait(pid, 0)
        if self.running:  # /proc did not show it.
            super().kill()
        self.record_usage(self._cpu.clocked_seconds(), 0)

    def measure(self) -> Usage:
        tree = self._tree = procfs.measure(self._children.roots_of(self))
        cpu_seconds = self._cpu.read(tree, self._reaped_cpu_seconds)
        return Usage(cpu_seconds, self._memory.read(tree), self._sandbox_excess(tree))

    def observe(self, sleep_left: float) -> Observation:
        threads = idleness.living_threads(self._tree.threads)
        own = [thread for thread in threads if not thread.housekeeping]
        if sum(thread.runnable for thread in own) > 1:
            cores.release(thread for _, thread in self._tree.threads)
        with self._looking():
            activity = idleness.activity_of(threads, self._input_inode, sleep_left)
        return Observation(activity, len(self._tree.threads), [thread.switches for thread in own])

    def ending(self) -> Ending:
        if self._attempts and self.status and not self.stopped:
            return replace(super().ending(), refused_file=self._attempts.last_refused())
        return super().ending()

    def _find_hindrance(self, ending: Ending) -> str | None:
        if ending.killed_by_unknown and self._children.memory_ran_out() and not ending.exceeds(self.limits):
            return "the machine ran out of memory, and the kernel killed the program"
        return super()._find_hindrance(ending)

    def _tasks_of_user(self) -> int:
        return procfs.tasks_of_user()

    def _sandbox_excess(self, tree: procfs.Tree) -> Stop | None:
        if self._scratch is None:
            return None
        if len(tree.threads) > MAX_TASKS:
            return Stop.TASKS
        if self._disk_is_limited and fills_disk(self._scratch, tree.processes):
            return Stop.DISK
        return None

    def _start(self, command: Command, cleanup: ExitStack) -> None:
        rlimits = basic_rlimits(self.limits)  # No RLIMIT_DATA: AddressSanitizer cannot start under one.
        options: dict[str, object] = {"cwd": command.folder}
        argv = command.argv
        if command.sandbox:
            from judge.process.linux.sandbox import enclose

            cell = cleanup.enter_context(enclose(command.sandbox, argv[0], command.folder, rlimits))
            options = {"cwd": cell.scratch, "env": cell.environment, "preexec_fn": cell.enter}
            rlimits = cell.resource_limits
            if cell.account:
                argv, rlimits = tuple(map(cell.account.with_copies, argv)), {}  # It sets its limits itself.
                self._looking = cell.account.looking
            self._scratch, self._attempts = cell.scratch, cell.attempts
        self._input_inode = os.fstat(self.pipes.input).st_ino
        lifeline, held_end = os.pipe()
        cleanup.callback(os.close, held_end)
        cleanup.callback(os.close, lifeline)
        self._spawn((*_LAUNCHER, *argv), pass_fds=[lifeline], **options)
        self._children.add(self, self._owns_strays)
        cleanup.callback(self._children.remove, self)
        cleanup.callback(self._cpu.close)
        cleanup.callback(self.kill)
        self._adopt(rlimits, lifeline)

    def _adopt(self, rlimits: dict[int, int], lifeline: int) -> None:
        if self._process.wait() != -signal.SIGKILL:
            self.pipes.drain_stderr()
            said = self.pipes.stderr_text().strip()
            raise JudgeError(f"the program could not be started (see 'ulimit -u' and free memory): {said}")
        [self.pid] = [pid for pid in self._children.roots_of(self) if os.getpgid(pid) == self.group]
        for kind, value in rlimits.items():
            resource.prlimit(self.pid, kind, soft_and_hard(kind, value))
        # If the worker itself is killed, its end of this pipe closes, and the kernel kills the program's group.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -self.group)
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        self.pipes.send(b"\n")

    def _is_own_peak(self, maxrss: int) -> bool:
        return True  # The launcher is too small to matter.
