"""A language that a user's table adds. The judge knows only its commands."""

import re
from collections.abc import Iterator
from pathlib import Path

from judge.languages.language import Language, read_source

_QUOTED_FILE = re.compile(r"""["']([^"'\n]{1,200}\.\w+)["']""")


class Added(Language):
    def references(self, file: Path, include: tuple[Path, ...]) -> Iterator[Path]:
        """Most languages name another file of the program in quotes."""
        for name in _QUOTED_FILE.findall(read_source(file)):
            if name.endswith(self.suffixes):
                yield file.parent / name
                yield file.parent / Path(name).name  # The name may follow a variable that holds the folder.

    def reads_as_saved(self, data: bytes) -> bool:
        """A shell, for one, fails on a byte-order mark and on CRLF."""
        return super().reads_as_saved(data) and b"\r" not in data and not data.decode().startswith("\ufeff")
