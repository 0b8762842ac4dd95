"""How much memory and disk space a tree of processes holds."""

import os
from contextlib import suppress

from judge.core.facts import MAX_DISK_MIB
from judge.process.linux import procfs

_LEAST_BYTES_PER_FILE = 16_384  # so that the number of empty files is limited too


class MemoryMeter:
    def __init__(self, limit_mib: int) -> None:
        self._limit_mib = limit_mib
        self._last_shared_mib = 0.0

    def read(self, tree: procfs.Tree) -> float:
        """The memory in use, in MiB. It may be too low while under the limit, but is never too high."""
        previous, self._last_shared_mib = self._last_shared_mib, 0.0
        if len(tree.processes) == 1:
            return tree.resident_mib
        # Forked processes share pages, so their sum is too high. The exact figure is slow to get.
        if tree.resident_mib <= self._limit_mib:
            return 0  # Each process's own peak still counts when it ends.
        # Between vfork and exec even the exact figure counts pages twice, so two samples in a row must agree.
        self._last_shared_mib = procfs.proportional_mib(tree.processes) or tree.largest_mib
        return min(previous, self._last_shared_mib)


def fills_disk(scratch: str, processes: set[int]) -> bool:
    """Whether the files are over the sandbox's limit. A folder that cannot be read could hide any amount."""
    room = (MAX_DISK_MIB << 20) - procfs.removed_file_bytes(processes)
    unreadable: list[OSError] = []
    for folder, subfolders, files in os.walk(scratch, onerror=unreadable.append):
        for name in subfolders + files:
            with suppress(OSError):
                room -= max(_LEAST_BYTES_PER_FILE, os.lstat(os.path.join(folder, name)).st_blocks * 512)
            if room < 0:
                return True
    return room < 0 or any(not isinstance(error, FileNotFoundError) for error in unreadable)
