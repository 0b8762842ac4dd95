"""Works out, after a crash, whether the sandbox kept a file from the program. A C program often does not say so."""

import os
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_KEPT = 32
# Runtimes look for these of their own accord, and do well without them.
_PROBED_FOLDERS = ("/proc/", "/sys/", "/etc/", "/dev/", "/run/", "/var/")
_PROBED_NAMES = ("package.json", "pyvenv.cfg", "openssl.cnf", ".pyc")


class Attempts:
    """The last files that a program tried to open."""

    def __init__(self, scratch: str, readable: Iterable[str]) -> None:
        self._scratch, self._readable = scratch, readable
        self._last: deque[tuple[str, int]] = deque(maxlen=_KEPT)

    def clear(self) -> None:
        self._last.clear()

    def note(self, path: str, flags: int) -> None:
        if path and not path.startswith(_PROBED_FOLDERS) and not path.endswith(_PROBED_NAMES):
            self._last.append((path, flags))

    def last_refused(self) -> str | None:
        for path, flags in reversed(self._last.copy()):
            with suppress(OSError):
                if self._was_refused(path, flags):
                    return path
        return None

    def _was_refused(self, path: str, flags: int) -> bool:
        """Only if it would have worked outside, where a relative path starts at the user's folder."""
        target = os.path.join(self._scratch, path)
        writes = flags & os.O_ACCMODE != os.O_RDONLY
        if _lies_in(target, [self._scratch]):
            return not writes and not os.path.lexists(target) and os.path.isfile(path)
        if writes:
            is_new = flags & os.O_CREAT and not os.path.exists(target)
            return os.access(os.path.dirname(target) if is_new else target, os.W_OK)
        if _lies_in(target, self._readable) or os.path.realpath(target).startswith(_PROBED_FOLDERS):
            return False
        is_toolchains_link = _lies_in(os.path.dirname(target), self._readable)
        return os.path.isfile(target) and os.access(target, os.R_OK) and not is_toolchains_link


def _lies_in(path: str, folders: Iterable[str]) -> bool:
    real = Path(os.path.realpath(path))
    return any(real.is_relative_to(os.path.realpath(folder)) for folder in folders)
