"""Tells a program that waits for input from one that computes or sleeps, by each thread's system call."""

import math
import os
import signal
import struct
from dataclasses import dataclass, field
from enum import Enum, auto

from judge.process import linux, procfs

_CALLS = {
    "x86_64": {0: "read", 19: "read", 202: "futex", 61: "wait", 247: "wait", 232: "epoll", 281: "epoll"}
    | {7: "poll", 271: "ppoll", 23: "select", 270: "select"},
    "aarch64": {63: "read", 65: "read", 98: "futex", 260: "wait", 95: "wait", 22: "epoll"}
    | {73: "ppoll", 72: "select"},
}.get(linux.MACHINE, {})
_TIMEOUT_ARGUMENT = {"futex": 3, "epoll": 3, "poll": 2, "ppoll": 2, "select": 4}
_FUTEX_WAIT = 0  # the one operation whose timeout is a duration

# The JVM's own threads wake on timers all the time, and never make a program speak.
_HOUSEKEEPING = (
    *(b"VM Thread", b"VM Periodic Tas", b"C1 CompilerThre", b"C2 CompilerThre", b"Sweeper thread"),
    *(b"Monitor Deflati", b"Service Thread", b"Common-Cleaner", b"G1 ", b"GC Thread", b"JVMCI"),
)


class Activity(Enum):
    BUSY = auto()  # a thread runs, or waits for a CPU
    ASLEEP = auto()
    READING = auto()  # a thread waits for input, but something else might wake the program
    STUCK = auto()  # only input can wake it
    UNKNOWN = auto()  # there is no /proc


@dataclass
class Observation:
    activity: Activity = Activity.UNKNOWN
    runnable: int = 0
    switches: list[bytes] = field(default_factory=list)  # differs after any of the program's own threads ran


def observe(threads: list[tuple[int, int]], input_pipe: str, horizon: float) -> Observation:
    """`horizon` is how long the program may still sleep: a timer beyond that cannot save it."""
    seen, sleepers, busy, has_alarm = Observation(), [], False, False
    for pid, thread in threads:
        status = procfs.fields(f"{pid}/task/{thread}/status")
        state = status.get(b"State", b"Z")[:1]
        busy |= state == b"R"
        if state not in b"ZX" and not status[b"Name"].startswith(_HOUSEKEEPING):
            seen.runnable += state == b"R"
            seen.switches.append(status.get(b"voluntary_ctxt_switches", b""))
            sleepers.append((pid, thread))
            # An alarm cannot be seen, but its handler can. Runtimes with threads have one for every signal.
            has_alarm |= status[b"Threads"] == b"1" and bool(int(status[b"SigCgt"], 16) >> signal.SIGALRM - 1 & 1)
    if busy or not sleepers:
        seen.activity = Activity.BUSY
        return seen
    waits = [_wait(pid, thread, input_pipe) for pid, thread in sleepers]
    if not any(reads for reads, _ in waits):
        seen.activity = Activity.ASLEEP
    elif has_alarm or any(timeout < horizon for _, timeout in waits) or _has_other_wakers({pid for pid, _ in sleepers}):
        seen.activity = Activity.READING
    else:
        seen.activity = Activity.STUCK
    return seen


def _wait(pid: int, thread: int, input_pipe: str) -> tuple[bool, float]:
    """Whether a sleeping thread waits for input, and its timeout in seconds. What is unclear may end at once."""
    words = procfs.read(f"{pid}/task/{thread}/syscall").split()
    if len(words) < 7:
        return False, 0
    call, arguments = _CALLS.get(int(words[0])), [int(word, 16) for word in words[1:7]]
    if call == "read":
        source = procfs.link(f"{pid}/task/{thread}/fd/{arguments[0]}")
        return source == input_pipe, math.inf if source.startswith("pipe:") else 0
    if call not in _TIMEOUT_ARGUMENT:
        return False, math.inf if call == "wait" else 0
    timeout = arguments[_TIMEOUT_ARGUMENT[call]]
    if call in ("epoll", "poll"):
        seconds = math.inf if timeout & 0x8000_0000 else timeout / 1000
    elif call == "futex" and timeout and arguments[1] & 0x7F == _FUTEX_WAIT:
        seconds = _seconds_at(pid, timeout)
    else:
        seconds = 0 if timeout else math.inf
    if call == "epoll":
        watched = procfs.read(f"{pid}/fdinfo/{arguments[0]}")
        return b" ino:%x " % int(input_pipe[6:-1]) in watched, seconds
    return call != "futex" and arguments[1 if "poll" in call else 0] > 0, seconds


def _seconds_at(pid: int, address: int) -> float:
    """The whole seconds of a `timespec` in the program's memory. Go parks its monitor thread for a minute."""
    try:
        with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
            return float(struct.unpack("q", os.pread(memory.fileno(), 8, address))[0])
    except (OSError, OverflowError, struct.error):
        return 0


def _has_other_wakers(processes: set[int]) -> bool:
    """A socket or a timer can end an untimed wait, as when the command is `ssh` or `docker run`."""
    links = (procfs.link(f"{pid}/fd/{fd}") for pid in processes for fd in procfs.numbers_in(f"{pid}/fd"))
    return any(link.startswith(("socket:", "anon_inode:[timerfd]")) for link in links)
