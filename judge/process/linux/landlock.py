"""Landlock: which files a process may touch. It needs no privilege and no install."""

import os
import stat
import struct
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from judge.process.linux import libc

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every architecture
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_CHARACTER_DEVICE, _MAKE_BLOCK_DEVICE, _TRUNCATE = 1 << 6, 1 << 11, 1 << 14
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_READ = _EXECUTE | _READ_FILE | _READ_DIR
_SCOPE_SOCKETS_AND_SIGNALS = 3

HANDLES_TRUNCATE_FROM, SCOPES_SIGNALS_FROM = 3, 6


@cache
def version() -> int:
    """The kernel's Landlock ABI, or 0 if it has none."""
    try:
        return libc.call("syscall", _CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def make_ruleset(readable: Iterable[str], writable: Iterable[str], hidden: Iterable[str]) -> int:
    """A descriptor for `restrict_self`. Paths that do not exist are skipped."""
    abi = version()
    handled = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(abi, 16)) - 1  # every file right that this ABI knows
    scoped = _SCOPE_SOCKETS_AND_SIGNALS if abi >= SCOPES_SIGNALS_FROM else 0
    ruleset = libc.call("syscall", _CREATE_RULESET, struct.pack("QQQ", handled, 0, scoped), 24, 0)
    secrets = [os.path.realpath(path) for path in hidden]
    for path in readable:
        _allow_reading(ruleset, os.path.realpath(path), secrets)
    for path in writable:
        _allow(ruleset, path, handled & ~(_MAKE_CHARACTER_DEVICE | _MAKE_BLOCK_DEVICE))
    return ruleset


def restrict_self(ruleset: int) -> None:
    libc.call("syscall", _RESTRICT_SELF, ruleset, 0)


def _allow_reading(ruleset: int, path: str, secrets: list[str]) -> None:
    """Landlock can only allow. To hide something inside a folder, allow each of its other entries."""
    inside = [secret for secret in secrets if secret == path or secret.startswith(path.rstrip("/") + "/")]
    if not inside:
        _allow(ruleset, path, _READ)
    elif path not in inside:
        _allow(ruleset, path, _READ_DIR)  # Python lists a folder in order to import from it.
        with suppress(OSError), os.scandir(path) as entries:
            for entry in entries:
                if not entry.is_symlink():
                    _allow_reading(ruleset, entry.path, inside)


def _allow(ruleset: int, path: str, rights: int) -> None:
    try:
        descriptor = os.open(path, os.O_PATH)
    except OSError:
        return
    try:
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            rights &= _FILE_RIGHTS
        libc.call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0)
    finally:
        os.close(descriptor)
