"""Each program has a process group of its own. So has each worker, with the processes that a plug-in starts."""

import os
import signal
from contextlib import suppress


def kill_group(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies.
        os.killpg(group, signal.SIGKILL)
