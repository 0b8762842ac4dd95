"""Sorts a folder or a zip into students, and reads each one's source files within bounds."""

import hashlib
import io
import re
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath

from judge.core.errors import UsageError
from judge.core.text import decode
from judge.lab.entries import Entry, in_folder, in_zip
from judge.languages.sources import HEADERS, NO_SOURCE
from judge.languages.table import language_of
from protocols.violations import printable

MAX_FILES = 200
MAX_SOURCE_MIB = 2
MAX_ZIP_MIB = 64
MAX_CLASS_MIB = 512
_MAX_ZIP_DEPTH = 2

# Each gives the student's name and number, and the name of the file as it was handed in.
_MOODLE = re.compile(r"(.+?)_([0-9]+)_assignsubmission_(?:file|onlinetext)_?(.*)")
_CANVAS = re.compile(r"([^_]+)_(?:LATE_|late_)?([0-9]{3,})_[0-9]{3,}_(.+\.\w+)")
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError)


class _Refused(Exception):
    pass


@dataclass(frozen=True)
class Submission:
    student: str
    name: str  # the person's, where a course website has wrapped it in numbers
    files: dict[str, bytes]
    refusal: str | None = None

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(sorted(self.files.items())).encode()).hexdigest()[:32]


def read_class(path: Path, skip: Iterable[Path]) -> list[Submission]:
    """`skip` is what may lie among the submissions without being one."""
    with ExitStack() as cleanup:
        try:
            if path.is_dir():
                entries = list(in_folder(path.resolve(), {other.resolve() for other in skip}))
            else:
                entries = _unwrapped(list(in_zip(cleanup.enter_context(zipfile.ZipFile(path)))))
        except OSError as error:
            raise UsageError(f"{path}: {error.strerror}") from None
        except _BROKEN_ZIP:
            raise UsageError(f"{path}: the submissions must be a folder or a whole zip file") from None
        submissions, size = [], 0
        for student, name, own in _by_student(entries):
            submissions.append(read_submission(student, name, own))
            size += sum(map(len, submissions[-1].files.values()))
            if size > MAX_CLASS_MIB << 20:
                raise UsageError(f"{path}: the source files take more than {MAX_CLASS_MIB} MiB")
    if not submissions:
        raise UsageError(f"{path}: there are no submissions in it")
    return sorted(submissions, key=lambda submission: (submission.student.casefold(), submission.student))


def read_submission(student: str, name: str, entries: Iterable[Entry]) -> Submission:
    reader = _Reader()
    try:
        reader.take(entries)
        if not reader.files:
            held = ", ".join(reader.others[:3])
            raise _Refused(f"{NO_SOURCE}; it holds {held}" if held else "the submission is empty")
        if not any(decode(data).strip() for data in reader.files.values()):
            raise _Refused("the source file is empty")
    except _Refused as refusal:
        return Submission(student, name, {}, printable(str(refusal)))
    return Submission(student, name, reader.files)


class _Reader:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.others: list[str] = []
        self._room = {"source files": MAX_SOURCE_MIB << 20, "zip files": MAX_ZIP_MIB << 20}

    def take(self, entries: Iterable[Entry], depth: int = 0) -> None:
        for entry in entries:
            path = "/".join(entry.parts)
            if entry.open and _is_source(path):
                if len(self.files) == MAX_FILES:
                    raise _Refused(f"it has more than {MAX_FILES} source files")
                if path in self.files:
                    raise _Refused(f"it is ambiguous which of two files named {path} is meant")
                self.files[path] = self._read(entry, "source files", MAX_SOURCE_MIB)
            elif entry.open and path.lower().endswith(".zip") and depth < _MAX_ZIP_DEPTH:
                self._take_zip(entry, depth)
            elif entry.open or entry.obstacle:
                self.others.append(f"{path}, which {entry.obstacle}" if entry.obstacle else path)

    def _take_zip(self, entry: Entry, depth: int) -> None:
        try:
            with zipfile.ZipFile(io.BytesIO(self._read(entry, "zip files", MAX_ZIP_MIB))) as archive:
                self.take((inner.under(*entry.parts, *inner.parts) for inner in in_zip(archive)), depth + 1)
        except _BROKEN_ZIP:
            self.others.append(f"{entry.parts[-1]}, which is a damaged zip")

    def _read(self, entry: Entry, kind: str, limit_mib: int) -> bytes:
        assert entry.open
        try:
            with entry.open() as file:
                data = file.read(self._room[kind] + 1)
        except (OSError, *_BROKEN_ZIP) as error:
            raise _Refused(f"{entry.parts[-1]} cannot be read: {getattr(error, 'strerror', None) or error}") from None
        self._room[kind] -= len(data)
        if self._room[kind] < 0:
            raise _Refused(f"its {kind} take more than {limit_mib} MiB")
        return data


def _is_source(path: str) -> bool:
    return bool(language_of(path)) or path.lower().endswith(HEADERS)


def _unwrapped(entries: list[Entry]) -> list[Entry]:
    """Zipping a class's folder puts that folder around the students."""
    tops = {entry.parts[0] for entry in entries}
    inner = [entry.under(*entry.parts[1:]) for entry in entries if entry.parts[1:]]
    students = {
        e.parts[0] for e in inner if e.parts[1:] or not e.open or language_of(e.parts[0]) or ".zip" in e.parts[0]
    }
    return inner if len(tops) == 1 and len(students) > 1 and not _MOODLE.fullmatch(min(tops)) else entries


def _by_student(entries: list[Entry]) -> list[tuple[str, str, list[Entry]]]:
    """Each student's label, name and entries. A course website spreads one student over several entries."""
    folders = {entry.parts[0] for entry in entries if entry.parts[1:] or not (entry.open or entry.obstacle)}
    groups: dict[tuple[str, ...], list[tuple[str, Entry]]] = {}
    for entry in entries:
        top, *rest = entry.parts
        label = top if top in folders else PurePath(top.removesuffix(".gz")).stem
        site = _MOODLE.fullmatch(top) or (None if top in folders else _CANVAS.fullmatch(top))
        inside = rest if top in folders else [site[3] if site and "." in site[3][1:] else top]
        groups.setdefault((site[1], site[2]) if site else (label,), []).append((label, entry.under(*inside)))
    return [
        (min(own, key=lambda item: not language_of("/".join(item[1].parts)))[0], key[0], [entry for _, entry in own])
        for key, own in groups.items()
    ]
