"""What /proc says about a tree of processes. Any of them may vanish while it is read."""

import os
from contextlib import suppress
from dataclasses import dataclass, field

_CLOCK_TICK = os.sysconf("SC_CLK_TCK")
_PAGE_MIB = os.sysconf("SC_PAGE_SIZE") / 2**20
# Places in /proc/PID/stat, counted from the field after the process's name.
_STATE, _THREAD_COUNT, _RESIDENT_PAGES = 0, 17, 21
_CPU_TIMES = slice(11, 15)  # user and system time: its own, and that of the children that it has waited for


@dataclass
class Tree:
    threads: list[tuple[int, int]] = field(default_factory=list)  # process and thread ids
    cpu_seconds: float = 0.0
    resident_mib: float = 0.0

    @property
    def processes(self) -> set[int]:
        return {pid for pid, _ in self.threads}


def read(path: str) -> bytes:
    try:
        descriptor = os.open(f"/proc/{path}", os.O_RDONLY)
        try:
            return os.read(descriptor, 16_384)
        finally:
            os.close(descriptor)
    except OSError:
        return b""


def numbers_in(folder: str) -> list[int]:
    try:
        return [int(name) for name in os.listdir(f"/proc/{folder}") if name.isdigit()]
    except OSError:
        return []


def link(path: str) -> str:
    try:
        return os.readlink(f"/proc/{path}")
    except OSError:
        return ""


def children(pid: int, thread: int) -> list[int]:
    return [int(word) for word in read(f"{pid}/task/{thread}/children").split()]


def fields(path: str) -> dict[bytes, bytes]:
    """The `name: value` lines of a file such as `status`."""
    pairs = (line.partition(b":") for line in read(path).splitlines())
    return {name: value.strip() for name, _, value in pairs}


def measure(roots: list[int]) -> Tree:
    tree, queue = Tree(), list(roots)
    # Parents come first, so a child that is reaped meanwhile may be missed but is never counted twice.
    for pid in queue:
        _, _, after_name = read(f"{pid}/stat").rpartition(b")")
        stat = after_name.split()
        if not stat:
            continue
        threads = [pid] if stat[_THREAD_COUNT] == b"1" else numbers_in(f"{pid}/task")
        pages = stat[_RESIDENT_PAGES]
        if stat[_STATE] == b"Z" and threads:  # The first thread has exited, so the process's own figure is 0.
            _size, pages, *_ = (read(f"{pid}/task/{threads[-1]}/statm") or b"0 0").split()
        tree.cpu_seconds += sum(map(int, stat[_CPU_TIMES])) / _CLOCK_TICK
        tree.resident_mib += int(pages) * _PAGE_MIB
        for thread in threads:
            tree.threads.append((pid, thread))
            queue += children(pid, thread)
    return tree


def proportional_mib(processes: set[int]) -> float:
    """Resident memory with each page that the processes share counted once. Slow."""
    return sum(int(fields(f"{pid}/smaps_rollup").get(b"Pss", b"0").split()[0]) for pid in processes) / 1024


def removed_file_bytes(processes: set[int]) -> int:
    """The disk space of files that have no name any more, but are held open."""
    sizes = {}
    for path in (f"/proc/{pid}/fd/{fd}" for pid in processes for fd in numbers_in(f"{pid}/fd")):
        with suppress(OSError):
            if (status := os.stat(path)).st_nlink == 0:
                sizes[status.st_ino] = status.st_blocks * 512
    return sum(sizes.values())


def tasks_of_user() -> int:
    """How many threads this user runs on the whole machine."""
    statuses = (fields(f"{pid}/status") for pid in numbers_in(""))
    return sum(int(s[b"Threads"]) for s in statuses if s and int(s[b"Uid"].split()[0]) == os.getuid())
