"""The kernel's resource limits for a program, as a map from `resource.RLIMIT_*` to a value."""

import math
import os
import resource

from judge.core.facts import Limits
from judge.process.posix.ulimits import tight_reservation

_MIB = 1 << 20
_STACKS_IN_TIGHT_ROOM = 32  # Node starts about ten threads, and hangs if one of them fails.


def basic_rlimits(limits: Limits) -> dict[int, int]:
    return {
        resource.RLIMIT_CORE: 1,  # With 0, Linux would still pass the core to a crash reporter, and wait for that.
        resource.RLIMIT_STACK: min(limits.memory_mib << 20, _largest_stack(limits)),
        resource.RLIMIT_CPU: math.ceil(limits.cpu_seconds) + 1,  # a last resort, where the watchdog does not act
    }


def _largest_stack(limits: Limits) -> int:
    """Each new thread reserves a stack as large as the limit, and the kernel refuses one that RAM could not hold."""
    by_ram = os.sysconf("SC_PHYS_PAGES") // 4 * 3 * os.sysconf("SC_PAGE_SIZE")
    room = tight_reservation(limits)
    return min(by_ram, room // _MIB // _STACKS_IN_TIGHT_ROOM * _MIB) if room else by_ram


def soft_and_hard(kind: int, value: int) -> tuple[int, int]:
    """The pair to set, kept within the worker's own hard limit."""
    _, hard = resource.getrlimit(kind)
    if hard != resource.RLIM_INFINITY:
        value = min(value, hard)
    # Contest programs often raise their stack limit, which must not fail. The memory limit still applies.
    return value, hard if kind == resource.RLIMIT_STACK else value
