"""How the user starts the judge: as `judge`, or as a handout's `python judge.pyz`."""

import os
import shutil
import sys

from judge.process.system import HOST

_ARCHIVE_VARIABLE = "INTERACTIVE_JUDGE_ARCHIVE"  # Workers inherit it, and they write hints too.


def start_as_handout(archive: str) -> None:
    os.environ[_ARCHIVE_VARIABLE] = archive


def is_handout() -> bool:
    return _ARCHIVE_VARIABLE in os.environ


def judge_command(*arguments: str) -> str:
    """A command of the judge that the user can paste into their shell."""
    start = [_python(), os.environ[_ARCHIVE_VARIABLE]] if is_handout() else ["judge"]
    return HOST.quote([*start, *arguments])


def _python() -> str:
    """The shortest word that starts this Python."""
    for name in ("python", "python3", os.path.basename(sys.executable)):
        found = shutil.which(name)
        if found and os.path.samefile(found, sys.executable):
            return name
    return "py" if sys.platform == "win32" and shutil.which("py") else sys.executable
