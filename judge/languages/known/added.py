"""A language that a user's table adds. The judge knows only its commands."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from judge.languages.language import Language, read_source
from judge.process.command import Variables

_QUOTED_FILE = re.compile(r"""["']([^"'\n]{1,200}\.\w+)["']""")
# Start scripts find their installation by these, so they reach the sandbox too.
_HOMES = ("CONDA_PREFIX", "JAVA_HOME", "KOTLIN_HOME", "SCALA_HOME", "DOTNET_ROOT")


class Added(Language):
    def references(self, file: Path, include: tuple[Path, ...]) -> Iterator[Path]:
        """Most languages name another file of the program in quotes."""
        for name in _QUOTED_FILE.findall(read_source(file)):
            if name.endswith(self.suffixes):
                yield file.parent / name
                yield file.parent / Path(name).name  # The name may follow a variable that holds the folder.

    def build_variables(self, sandboxed: bool) -> Variables:
        return tuple((name, os.environ.get(name)) for name in _HOMES)

    def run_variables(self) -> Variables:
        return (*super().run_variables(), *self.build_variables(sandboxed=True))

    def reads_as_saved(self, data: bytes) -> bool:
        """A shell, for one, fails on a byte-order mark and on CRLF."""
        return super().reads_as_saved(data) and b"\r" not in data and not data.decode().startswith("\ufeff")
