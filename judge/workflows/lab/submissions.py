"""Sorts the files of a class, in a folder or a zip, into one submission for each student."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from judge.core.errors import UsageError
from judge.core.text import decode
from judge.core.verdicts import Decision, Verdict
from judge.languages.archive import Upload, read_entries, read_upload
from judge.languages.entries import BROKEN_ZIP, Entry, in_folder, in_zip, is_zip
from judge.languages.errors import UnclearProgram
from judge.languages.registry import STANDARD, Languages
from protocols.violations import printable

MAX_CLASS_MIB = 512  # of source files

# How course websites name what they export. `file` is the name under which the student handed the file in.
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<number>[0-9]+)_assignsubmission_(?:file|onlinetext)_?(?P<file>.*)")
_CANVAS = re.compile(r"(?P<name>[^_]+)_(?:LATE_|late_)?(?P<number>[0-9]{3,})_[0-9]{3,}_(?P<file>.+\.\w+)")
_EXTENSION = re.compile(r"(\.tar)?\.[A-Za-z0-9+]{1,5}$")


@dataclass(frozen=True)
class Submission:
    """It has either an upload, or a refusal that says why there is none."""

    student: str  # the name of the file or folder, without its extension
    name: str  # the person's name, without what a course website has added to it
    upload: Upload | None
    refusal: Decision | None = None
    id: str | None = None  # on the course site
    late: bool = False  # as the course site marks it


@dataclass(frozen=True)
class _Owner:
    name: str
    number: str | None = None  # from a course website; it tells apart students with the same name


@dataclass(frozen=True)
class _Piece:
    """One entry of a student's work."""

    label: str  # from the top-level file or folder that it came in
    entry: Entry  # with its path inside the submission


def read_class(path: Path, skip: Iterable[Path], languages: Languages = STANDARD) -> list[Submission]:
    """`skip` lists the paths that may lie among the submissions without being one."""
    submissions = []
    source_bytes = 0
    with ExitStack() as cleanup:
        for owner, pieces in _by_student(_list_class(path, skip, cleanup, languages), languages).items():
            entries = [piece.entry for piece in pieces]
            submission = _submission(
                _label_of(pieces, languages), owner.name, partial(read_entries, entries, languages)
            )
            submissions.append(submission)
            if submission.upload:
                source_bytes += sum(map(len, submission.upload.source_files.values()))
            if source_bytes > MAX_CLASS_MIB << 20:
                raise UsageError(f"{path}: the source files take more than {MAX_CLASS_MIB} MiB")
    if not submissions:
        raise UsageError(f"{path}: there are no submissions in it")
    return sorted(submissions, key=lambda submission: (submission.student.casefold(), submission.student))


def read_one(student: str, path: Path, languages: Languages = STANDARD) -> Submission:
    """`path` is one student's file, folder or zip."""
    return _submission(student, student, partial(read_upload, path, languages))


def _submission(student: str, name: str, read: Callable[[], Upload]) -> Submission:
    try:
        upload = read()
    except UnclearProgram as error:
        return Submission(student, name, None, Decision(Verdict.CE, printable(str(error))))
    except OSError as error:  # A fault of the instructor's disk or permissions must not give the student a zero.
        return Submission(student, name, None, Decision(Verdict.JE, f"the submission cannot be read: {error.strerror}"))
    if not any(decode(data).strip() for data in upload.source_files.values()):
        return Submission(student, name, None, Decision(Verdict.CE, "the source file is empty"))
    return Submission(student, name, upload)


def _list_class(path: Path, skip: Iterable[Path], cleanup: ExitStack, languages: Languages) -> list[Entry]:
    try:
        if path.is_dir():
            return list(in_folder(path.resolve(), {other.resolve() for other in skip}))
        archive = cleanup.enter_context(zipfile.ZipFile(path))
        return _without_outer_folders(list(in_zip(archive)), languages)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except BROKEN_ZIP:
        raise UsageError(f"{path}: the submissions must be a folder or a whole zip file") from None


def _without_outer_folders(entries: list[Entry], languages: Languages) -> list[Entry]:
    """A zip of a class's folder has that folder, and maybe more, around the students. Go down to the students."""
    inside = entries
    beside: list[Entry] = []  # such as a README next to the outer folder
    while True:
        students = _possible_students(inside, languages)
        if len(students) > 1:
            return inside + beside
        if not students or any(_MOODLE.fullmatch(student) for student in students):
            return entries  # The class has one student, and those folders are the student's own.
        [outer] = students
        beside += [entry for entry in inside if entry.parts[0] != outer]
        below = [entry for entry in inside if entry.parts[0] == outer and len(entry.parts) > 1]
        inside = [entry.moved_to(*entry.parts[1:]) for entry in below]


def _possible_students(entries: list[Entry], languages: Languages) -> set[str]:
    programs = {
        name for name in _top_files(entries) if languages.of(name) or languages.is_saved_as_text(name) or is_zip(name)
    }
    return _top_folders(entries) | programs


def _top_folders(entries: list[Entry]) -> set[str]:
    return {entry.parts[0] for entry in entries if entry.is_folder or len(entry.parts) > 1}


def _top_files(entries: list[Entry]) -> set[str]:
    return {entry.parts[0] for entry in entries} - _top_folders(entries)


def _by_student(entries: list[Entry], languages: Languages) -> dict[_Owner, list[_Piece]]:
    """A student may have several top-level files and folders: `ann.py` and `ann.pdf`, or those of a course website."""
    files = _top_files(entries)
    from_canvas = _is_canvas_export(files)
    students = defaultdict(list)
    for entry in entries:
        top = entry.parts[0]
        website = _MOODLE.fullmatch(top)
        if top in files:
            if from_canvas and not website:
                website = _CANVAS.fullmatch(top)
            has_own_name = website is not None and Path(website["file"]).suffix != ""
            name = website["file"] if website and has_own_name else top
            label = _EXTENSION.sub("", Path(top).stem if languages.is_saved_as_text(top) else top)
            piece = _Piece(label, entry.moved_to(name))
        else:
            piece = _Piece(top, entry.moved_to(*entry.parts[1:]))
        owner = _Owner(website["name"], website["number"]) if website else _Owner(piece.label)
        students[owner].append(piece)
    return students


def _is_canvas_export(files: set[str]) -> bool:
    """If all have the same first word, that is the code of a course, as in `cs_101_20231234_ann.py`."""
    matches = filter(None, map(_CANVAS.fullmatch, files))
    return len({match["name"] for match in matches}) > 1


def _label_of(pieces: list[_Piece], languages: Languages) -> str:
    """The label that came with the program, not with a report."""
    for piece in pieces:
        if languages.of(piece.entry.path):
            return piece.label
    return pieces[0].label
