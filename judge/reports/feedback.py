"""The students' pages as one zip, with the names that their course site takes."""

import io
import zipfile
from contextlib import suppress
from pathlib import Path

from judge.files import write_bytes
from judge.workflows.lab.marks import Grades, page_names


def write_feedback(grades: Grades, out: Path) -> None:
    data, pages = io.BytesIO(), page_names(grades.students)
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for marks in grades.students:
            page = pages[marks.student]
            name = (marks.feedback_name or page).encode(errors="replace").decode()
            # A page with no mark is not for its student, and the page of a kept row may have been deleted.
            if marks.score is not None:
                with suppress(FileNotFoundError):
                    archive.write(out / "students" / page, name)
    write_bytes(out / "feedback.zip", data.getvalue())
