"""`judge grade`: a whole class, from its submissions to its marks."""

import shutil
from dataclasses import replace
from pathlib import Path

from judge.core.errors import UsageError
from judge.engine.options import Options
from judge.engine.session import Session
from judge.files import make_folder, remove_drafts
from judge.languages.configuring import SETTINGS_FILE
from judge.workflows.lab.copies import keep_copy
from judge.workflows.lab.course import Course, CourseFiles
from judge.workflows.lab.explaining import explain_failures
from judge.workflows.lab.grading import Grading, Tell
from judge.workflows.lab.journal import Journal
from judge.workflows.lab.labfile import read_lab
from judge.workflows.lab.marks import Grades
from judge.workflows.lab.notes import with_notes
from judge.workflows.lab.submissions import read_class

_WORK = ".judge-work"  # Sources and builds stay here after a kill, and are removed when grading has finished.


def grade_class(
    lab_file: Path, submissions: Path, out: Path, options: Options, tell: Tell, files: CourseFiles
) -> Grades:
    if submissions.resolve().is_relative_to(out.resolve() / "students") or submissions.resolve() == out.resolve():
        raise UsageError("--out must be another folder than the submissions")
    with Session(options) as session:
        lab = read_lab(session, lab_file, untrusted=submissions)
        students = read_class(
            submissions, skip=[lab_file, out, submissions / SETTINGS_FILE, *files.paths], languages=session.languages
        )
        make_folder(out)
        session.hide(submissions, out, *files.paths)
        with Journal(out) as journal:
            for folder in (out, out / "students"):
                remove_drafts(folder)
            course = Course(out)
            course.update(files, students, kept=())
            work = out.resolve() / _WORK
            grading = Grading(session, lab, journal, work, tell)
            grading.run(students, with_reference=True)
            explain_failures(grading, students)
            shutil.rmtree(work, ignore_errors=True)
            marks = [replace(grading.marks_of(own), folder=keep_copy(own, out)) for own in students]
            marks = with_notes(lab, students, marks)
        # This comes last, and what is kept for the next run must not include it: it is applied anew each time.
        return course.apply(replace(grading.grades(marks, with_reference=True), warnings=lab.warnings))
