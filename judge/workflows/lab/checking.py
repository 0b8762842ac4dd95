"""`judge check`: one submission's marks."""

import os
from dataclasses import replace
from pathlib import Path

from judge.core.errors import UsageError
from judge.engine.options import Options
from judge.engine.session import Session
from judge.workflows.lab.grading import Grading, Tell
from judge.workflows.lab.journal import Memory
from judge.workflows.lab.labfile import read_lab
from judge.workflows.lab.marks import Grades
from judge.workflows.lab.submissions import read_one


def check(lab_file: Path, program: Path, group: str | None, seed: int | None, options: Options, tell: Tell) -> Grades:
    """The grades of a class of one. With no seed here or in the lab, the seed is 0, as for `judge run`."""
    if not os.path.exists(program):
        raise UsageError(f"{program}: there is no such file or folder")
    with Session(options) as session:
        lab = read_lab(session, lab_file)
        lab = lab if group is None else lab.with_only(group)
        lab = lab if seed is None else replace(lab, seed=seed)
        submission = read_one(program.name, program, session.languages)
        grading = Grading(session, lab, Memory(seed=0), None, tell)
        grading.run([submission])
        return Grades(lab, grading.seed, (grading.marks_of(submission),), None, session.protections, grading.cases_run)
