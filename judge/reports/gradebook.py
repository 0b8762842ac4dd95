"""A class's grades as files, and as a summary at the terminal."""

import csv
import io
import json
import statistics
from pathlib import Path

from judge.core.results import FORMAT
from judge.core.verdicts import Verdict
from judge.files import write_text
from judge.reports.layout import coloured, counted, paragraphs, sandbox_line, section, table, tally
from judge.reports.pages import write_pages
from judge.workflows.lab.marks import Grades
from protocols.violations import printable


def write_gradebook(grades: Grades, out: Path) -> None:
    text = _render_csv(grades)
    # Excel needs the mark to read accents rightly, and scripts trip over it, so it is there only when needed.
    write_text(out / "grades.csv", text, "utf-8" if text.isascii() else "utf-8-sig")
    write_text(out / "grades.json", json.dumps(grades.to_json()) + "\n")
    write_pages(grades, out)


def render_summary(grades: Grades, out: Path) -> str:
    rows = [
        {"group": group.name, "points": str(group.points)}
        | {"verdicts": tally(marks.groups[place].verdict for marks in grades.students)}
        for place, group in enumerate(grades.lab.groups)
    ]
    scores = [marks.score for marks in grades.students if marks.score is not None]
    mean = f", mean {statistics.mean(scores):.1f} of {grades.lab.max_score}" if scores else ""
    ungraded = "\n".join(printable(f"{marks.student}: {marks.note}") for marks in grades.ungraded)
    unfair = [g.name for g in (grades.reference.groups if grades.reference else ()) if g.verdict is not Verdict.AC]
    return paragraphs(
        table(rows, left=("group", "verdicts")),
        sandbox_line(grades.protections),
        section("The reference contestant itself fails", "\n".join(unfair)),
        section(coloured(Verdict.JE, "JE: these have no score yet; fix the cause and grade again"), ungraded),
        f"{counted(len(scores), 'student')} graded{mean}; {counted(grades.cases_run, 'case')} run this time.\n"
        + printable(f"Wrote {out / 'grades.csv'}, {out / 'grades.json'} and {out / 'index.html'}."),
    )


def _render_csv(grades: Grades) -> str:
    text = io.StringIO()
    headings = [f"{group.name} ({group.points})" for group in grades.lab.groups]
    rows: list[list[object]] = [
        ["student", "score", "max_score", *headings, "name", "note", "format", "id", "late", "main"]
    ]
    for marks in grades.students:
        scores = [marks.score, grades.lab.max_score, *(group.score for group in marks.groups)]
        rows.append(
            [marks.student, *scores, marks.name, marks.note, FORMAT, marks.id, "yes" if marks.late else "", marks.main]
        )
    csv.writer(text).writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, and in some countries a semicolon starts a cell."""
    pieces = printable(cell).replace("\n", "\\n").split(";")
    return ";".join(f"'{piece}" if piece.lstrip(' "').startswith(("=", "+", "-", "@")) else piece for piece in pieces)
