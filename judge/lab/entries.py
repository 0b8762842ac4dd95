"""Lists what a folder or a zip holds. Nothing is unpacked here, so no archive can write anywhere."""

import io
import stat
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from judge.languages.sources import is_litter

_NAME_IS_UTF8, _ENCRYPTED = 0x800, 0x1
_MAX_DEPTH = 40
_NOT_PLAIN = "is a link or a device, not a plain file"


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]
    open: Callable[[], IO[bytes]] | None  # None for all but a plain file
    obstacle: str | OSError | None = None  # why it cannot be opened, unless it is a folder

    def under(self, *parts: str) -> "Entry":
        return replace(self, parts=parts)


def in_folder(folder: Path, skip: set[Path], parts: tuple[str, ...] = ()) -> Iterator[Entry]:
    """A link is never followed: it could lead to another student's work, or to the instructor's."""
    for path in sorted(folder.iterdir()):
        if is_litter(path.name) or path in skip:
            continue
        name = (*parts, unicodedata.normalize("NFC", path.name))
        try:
            mode = path.lstat().st_mode
            if stat.S_ISDIR(mode) and len(parts) < _MAX_DEPTH:
                yield Entry(name, None)
                yield from in_folder(path, skip, name)
            elif stat.S_ISREG(mode):
                yield Entry(name, partial(io.FileIO, path))
            else:
                yield Entry(name, None, _NOT_PLAIN)
        except OSError as error:
            yield Entry(name, None, error)


def in_zip(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for member in archive.infolist():
        name = unicodedata.normalize("NFC", _name_of(member)).replace("\\", "/")
        parts = tuple(part for part in name.split("/") if part not in ("", ".", ".."))
        if not parts or any(map(is_litter, parts)):
            continue
        if name.endswith("/"):
            yield Entry(parts, None)
        elif stat.S_ISLNK(member.external_attr >> 16):
            yield Entry(parts, None, _NOT_PLAIN)
        elif member.flag_bits & _ENCRYPTED:
            yield Entry(parts, None, "is encrypted")
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # The others unpack unbounded.
            yield Entry(parts, None, "is packed by a method other than deflate")
        else:
            yield Entry(parts, partial(archive.open, member))


def _name_of(member: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write UTF-8 names without saying so."""
    if not member.flag_bits & _NAME_IS_UTF8:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode("utf-8")
    return member.filename
