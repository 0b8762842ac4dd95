"""Confines a program with Landlock or a user id, seccomp and resource limits. See `docs/sandbox.md`."""

import glob
import os
import resource
import socket
import struct
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache

from judge.core.facts import MAX_BUILD_MIB, MAX_DISK_MIB, MAX_TASKS
from judge.process.command import Sandbox
from judge.process.linux import accounts, broker, landlock, libc, procfs, seccomp
from judge.process.linux.attempts import Attempts
from judge.process.posix.rlimits import soft_and_hard

_SYSTEM = (
    *(
        "/usr",
        "/bin",
        "/sbin",
        "/lib",
        "/lib32",
        "/lib64",
        "/nix/store",
        "/dev/zero",
        "/dev/random",
        "/dev/urandom",
    ),
    *(
        "/etc/ld.so.*",
        "/etc/localtime",
        "/etc/timezone",
        "/etc/locale.alias",
        "/etc/mime.types",
        "/etc/java*",
        "/etc/python3*",
        "/etc/ssl/openssl.cnf",
        "/etc/crypto-policies",
    ),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/loadavg", "/proc/uptime", "/proc/version"),
    *("/sys/devices/system/cpu", "/sys/kernel/mm/transparent_hugepage"),
)
_PR_SET_NO_NEW_PRIVS, _PR_GET_SECCOMP = 38, 21
_CAPABILITY_VERSION = 0x2008_0522

PROTECTIONS = (
    "reads only its own files, its toolchain and the system's",
    "changes nothing outside its scratch folder",
    "opens no sockets",
    "signals no outside process",
    f"at most {MAX_TASKS} processes and threads",
    f"at most {MAX_DISK_MIB} MiB of files",
)
PROTECTIONS_BY_USER = (
    "runs as an unprivileged user of its own, because the kernel has no Landlock",
    "reads only its own files and those that every user may read",
    "changes only its scratch folder and what every user may change",
    "opens no sockets",
    "signals no outside process",
    f"at most {MAX_TASKS} processes and threads",
    f"at most {MAX_DISK_MIB} MiB in its scratch folder, and in each file",
)


@cache
def goes_by_user() -> bool:
    return not landlock.version() and accounts.can_switch_user()


@cache
def obstacle() -> str | None:
    """Why this machine cannot confine a program, or None if it can."""
    if not seccomp.SUPPORTED:
        return f"the sandbox knows x86_64 and aarch64, not {libc.MACHINE}"
    if not landlock.version() and not goes_by_user():
        return "the kernel has no Landlock (Linux 5.13 or later, with it enabled), and the judge lacks root's rights"
    try:
        libc.call("prctl", _PR_GET_SECCOMP, 0, 0, 0, 0)
    except OSError:
        return "the kernel has no seccomp"
    return None


@dataclass(frozen=True)
class Cell:
    """The sandbox for one run of a program."""

    scratch: str
    ruleset: int | None
    account: accounts.Account | None  # where there is no ruleset
    environment: dict[str, str]
    resource_limits: dict[int, int]
    service: broker.Service | None
    attempts: Attempts

    def enter(self) -> None:
        """Runs in the child, between fork and exec."""
        libc.call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        if self.account:
            # In a container the worker may not set the limits of another user's process.
            for kind, value in self.resource_limits.items():
                resource.setrlimit(kind, soft_and_hard(kind, value))
            self.account.become()
        libc.call("capset", struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24))  # Drop root's capabilities.
        if self.ruleset is None:
            seccomp.install_for_own_user()
            return
        landlock.restrict_self(self.ruleset)
        listener = None
        if self.service:
            with suppress(OSError):  # A process can have only one listener, and a container may have taken it.
                listener = seccomp.install(landlock.version(), brokered=True)
        if self.service and listener is not None:
            socket.send_fds(self.service.channel, [b"!"], [listener])
            os.close(listener)
        else:
            seccomp.install(landlock.version(), brokered=False)


@contextmanager
def enclose(sandbox: Sandbox, executable: str, folder: str | None, rlimits: dict[int, int]) -> Iterator[Cell]:
    """A cell whose scratch folder is `folder`, or else a new one that is removed afterwards."""
    brokered = folder is None and not goes_by_user()  # A compiler needs no broker, and it opens many files.
    seccomp.fixed_instructions(brokered)  # once here, not in every child
    with ExitStack() as cleanup:
        scratch = folder or cleanup.enter_context(
            tempfile.TemporaryDirectory(prefix="judge-scratch-", dir=sandbox.work, ignore_cleanup_errors=True)
        )
        readable = [*_system(), *sandbox.readable]
        ruleset, account = None, None
        if goes_by_user():
            account = cleanup.enter_context(accounts.lend(sandbox, executable, scratch))
        else:
            ruleset = landlock.make_ruleset(readable, [scratch, os.devnull], sandbox.hidden)
            cleanup.callback(os.close, ruleset)
        environment = {"PATH": os.environ.get("PATH", os.defpath), "LANG": "C.UTF-8"}
        environment |= {"HOME": scratch, "TMPDIR": scratch, "PYTHONDONTWRITEBYTECODE": "1"}
        environment |= {"USER": "contestant", "LOGNAME": "contestant"}
        environment |= {"LSAN_OPTIONS": "detect_leaks=0"}  # The search for leaks needs ptrace.
        if libraries := os.environ.get("LD_LIBRARY_PATH"):  # A toolchain outside /usr finds its own by this.
            environment["LD_LIBRARY_PATH"] = libraries
        bounds = rlimits | {
            resource.RLIMIT_FSIZE: (MAX_BUILD_MIB if folder else MAX_DISK_MIB) << 20,
            resource.RLIMIT_NOFILE: 256,
            resource.RLIMIT_NPROC: 2 * MAX_TASKS if account else _kernel_task_limit(),
        }
        attempts = Attempts(scratch, readable)
        service = cleanup.enter_context(broker.serving(scratch, attempts)) if brokered else None
        yield Cell(scratch, ruleset, account, environment, bounds, service, attempts)


@cache
def _system() -> list[str]:
    return [path for pattern in _SYSTEM for path in glob.glob(pattern)]


@cache
def _kernel_task_limit() -> int:
    """The kernel's limit counts all of a user's tasks, so it leaves room for every other worker's program."""
    return procfs.tasks_of_user() + 2 * MAX_TASKS * (1 + (os.cpu_count() or 1))
