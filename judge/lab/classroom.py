"""Sets a class up for grading: what is read, and what the sandbox must hide."""

import os
from collections.abc import Callable
from pathlib import Path

from judge.core.errors import UsageError
from judge.lab.grading import grade
from judge.lab.labfile import Lab, read_lab
from judge.lab.marks import Grades
from judge.lab.submissions import read_class
from judge.process.command import Sandbox
from judge.running.files import make_folder
from judge.running.options import Options
from judge.running.prepare import make_sandbox


def grade_class(lab_file: Path, submissions: Path, out: Path, options: Options, tell: Callable[[str], None]) -> Grades:
    if submissions.resolve().is_relative_to(out.resolve() / "students") or submissions.resolve() == out.resolve():
        raise UsageError("--out must be another folder than the submissions")
    lab = read_lab(lab_file, untrusted=submissions)
    sandbox = sandbox_for(lab, options.sandbox, submissions, out)
    students = read_class(submissions, skip=[lab_file, out])
    make_folder(out)
    return grade(lab, students, out, sandbox, options.jobs, tell)


def sandbox_for(lab: Lab, wanted: bool, *secrets: Path) -> Sandbox | None:
    try:
        return make_sandbox(wanted, lab.path, *secrets, *filter(os.path.isabs, [lab.problem]))
    except UsageError as error:
        raise UsageError(f"{error}. To run submissions with all of your own rights, add --no-sandbox") from None
