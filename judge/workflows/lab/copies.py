"""Keeps each student's files as they were judged, so that `judge check` can judge the same program again."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path

from judge.files import file_name, write_failure
from judge.languages.errors import UnclearProgram
from judge.workflows.lab.submissions import Submission

FOLDER = "submissions"


def stored_name(student: str) -> str:
    """A file name for a student's key. No other key has it, even where letter case does not count."""
    stem = file_name(student)
    if stem != student or not (student.isascii() and student == student.lower()):
        stem += "~" + hashlib.sha256(student.encode(errors="surrogatepass")).hexdigest()[:8]
    return stem


def folder_of(student: str, out: Path) -> Path:
    return out / FOLDER / stored_name(student)


def keep_copy(submission: Submission, out: Path) -> str | None:
    """Returns the folder, if there are files to keep."""
    folder = folder_of(submission.student, out)
    shutil.rmtree(folder, ignore_errors=True)
    if submission.upload:
        with suppress(UnclearProgram):
            try:
                submission.upload.unpack(folder)
            except OSError as error:
                raise write_failure(folder, error) from None
            return str(folder)
    return None
