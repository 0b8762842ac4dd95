"""What a compiler says that it read, and whether any of that has changed."""

import hashlib
import os
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Inputs:
    """Relative paths start at the program's folder, `home`."""

    files: Sequence[str] = ()
    folders: Sequence[str] = ()  # where the compiler searches, so that a new file there may hide one of `files`
    absent: Sequence[str] = ()  # names that would change the build if one of `folders` had them
    variables: Sequence[str] = ()  # of the environment

    def digest(self, home: Path) -> str:
        """Covers contents, not dates: an edit may leave a file's date as it was."""
        files = [digest_of(os.path.join(home, name)) for name in self.files]
        values = [os.environ.get(name) for name in self.variables]
        return hashlib.sha256(ascii((files, self._namesakes(home), values)).encode()).hexdigest()

    def touched_since(self, moment_ns: int, home: Path) -> bool:
        """No program can set a file's change time back. One in the future comes from a file server's clock."""
        paths = [os.path.join(home, name) for name in (*self.files, *self._namesakes(home))]
        try:
            return any(moment_ns <= moment <= time.time_ns() for path in paths for moment in _change_times(path))
        except OSError:
            return True

    def _namesakes(self, home: Path) -> list[str]:
        """The files that a search could find in place of one that was read. `/usr/a/b.h` may be `a/b.h` or `b.h`."""
        spellings = defaultdict(set)  # by their first part
        for name in (*self.files, *self.absent):
            parts = name.split("/")
            for start, first in enumerate(parts):
                spellings[first].add("/".join(parts[start:]))
        found = []
        for folder in self.folders:
            with suppress(OSError):
                for first in spellings.keys() & {"..", *os.listdir(home / folder)}:
                    found += [os.path.join(folder, spelling) for spelling in spellings[first]]
        return sorted(name for name in found if os.path.isfile(os.path.join(home, name)))


def _change_times(path: str) -> tuple[int, int]:
    """On Windows, `st_ctime` is when the file was made."""
    status = os.stat(path)
    return status.st_ctime_ns, status.st_mtime_ns


def digest_of(path: str | Path) -> str | None:
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return hashlib.sha256(file.read()).hexdigest()


def files_in_rules(rules: str) -> list[str]:
    """Compilers list what they read as rules for `make`, with an empty rule, `NAME:`, for each file."""
    return re.findall(r"(?m)^(?![ #])(.+):$", rules)


def relative_to(home: Path, paths: Iterable[str | Path]) -> list[str]:
    with_slashes = (f"{path}/".replace(os.sep, "/") for path in paths)
    names = (name.removeprefix(f"{home.as_posix()}/").removesuffix("/") for name in with_slashes)
    return list(dict.fromkeys(names))
