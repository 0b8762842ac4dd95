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
from pathlib import Path

from judge.core.errors import UsageError
from judge.core.text import decode
from judge.core.verdicts import Decision, Verdict
from judge.lab.entries import Entry, in_folder, in_zip
from judge.languages.sources import NO_SOURCE, is_source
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
_ENDING = re.compile(r"(\.tar)?\.[A-Za-z0-9+]{1,5}$")
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError)


class _Refused(Exception):
    pass


@dataclass(frozen=True)
class Submission:
    student: str
    name: str  # the person's, where a course website has wrapped it in numbers
    files: dict[str, bytes]
    refusal: Decision | None = None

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
        return Submission(student, name, {}, Decision(Verdict.CE, printable(str(refusal))))
    except OSError as error:  # The instructor's disk or permissions are not the student's loss.
        return Submission(student, name, {}, Decision(Verdict.JE, f"the submission cannot be read: {error.strerror}"))
    return Submission(student, name, reader.files)


class _Reader:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.others: list[str] = []
        self._room = {"source files": MAX_SOURCE_MIB << 20, "zip files": MAX_ZIP_MIB << 20}

    def take(self, entries: Iterable[Entry], depth: int = 0) -> None:
        for entry in entries:
            path = "/".join(entry.parts)
            if isinstance(entry.obstacle, OSError):
                raise entry.obstacle
            if entry.open and is_source(path):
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
        except _BROKEN_ZIP as error:
            raise _Refused(f"{entry.parts[-1]} is damaged: {error}") from None
        self._room[kind] -= len(data)
        if self._room[kind] < 0:
            raise _Refused(f"its {kind} take more than {limit_mib} MiB")
        return data


def _unwrapped(entries: list[Entry]) -> list[Entry]:
    """Zipping a class's folder puts that folder, and maybe those above it, around the students."""
    inner, beside = entries, []
    while len(tops := _possible_students(inner)) == 1 and not _MOODLE.fullmatch(top := min(tops)):
        beside += [entry for entry in inner if entry.parts[0] != top]
        inner = [entry.under(*entry.parts[1:]) for entry in inner if entry.parts[0] == top and entry.parts[1:]]
    return inner + beside if len(tops) > 1 else entries


def _possible_students(entries: list[Entry]) -> set[str]:
    files = {entry.parts[0] for entry in entries} - _folders(entries)
    return _folders(entries) | {name for name in files if language_of(name) or name.lower().endswith(".zip")}


def _folders(entries: list[Entry]) -> set[str]:
    return {entry.parts[0] for entry in entries if entry.parts[1:] or not (entry.open or entry.obstacle)}


def _by_student(entries: list[Entry]) -> list[tuple[str, str, list[Entry]]]:
    """Each student's label, name and entries. A course website spreads one student over several entries."""
    folders = _folders(entries)
    canvas = {top: match for top in {e.parts[0] for e in entries} - folders if (match := _CANVAS.fullmatch(top))}
    if len({match[1] for match in canvas.values()}) < 2:  # Then it is a course's code, as in cs_101_20231234_ann.py.
        canvas = {}
    groups: dict[tuple[str, ...], list[tuple[str, Entry]]] = {}
    for entry in entries:
        top, *rest = entry.parts
        label = top if top in folders else _ENDING.sub("", top)
        site = _MOODLE.fullmatch(top) or canvas.get(top)
        inside = rest if top in folders else [site[3] if site and "." in site[3][1:] else top]
        groups.setdefault((site[1], site[2]) if site else (label,), []).append((label, entry.under(*inside)))
    return [
        (min(own, key=lambda item: not language_of("/".join(item[1].parts)))[0], key[0], [entry for _, entry in own])
        for key, own in groups.items()
    ]
