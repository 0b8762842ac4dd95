"""The HTML report: a class page, and a page for each student that holds nothing about anyone else."""

import hashlib
from collections import Counter
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import jinja2

from judge.core.results import FORMAT
from judge.core.verdicts import MEANINGS, Verdict
from judge.files import file_name, write_text
from judge.reports.drawing import plot_queries, ring
from judge.workflows.lab.marks import Grades
from protocols.violations import printable

_SIGNATURE = '<meta name="generator" content="interactive-judge'


def page_name(student: str) -> str:
    """The file in `students/` for a student's key. No other key has it, even where letter case does not count."""
    stem = file_name(student)
    if stem != student or not (student.isascii() and student == student.lower()):
        stem += "~" + hashlib.sha256(student.encode(errors="surrogatepass")).hexdigest()[:8]
    return f"{stem}.html"


def write_pages(grades: Grades, out: Path) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("judge.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else "" if value is None else value,
    )
    templates.globals.update(meanings=MEANINGS, ring=ring, format_version=FORMAT, protections=grades.protections)
    templates.globals.update(title=grades.lab.title, max_score=grades.lab.max_score)
    files = [page_name(marks.student) for marks in grades.students]
    for marks, file in zip(grades.students, files, strict=True):
        if marks.kept:
            continue
        plot = plot_queries([marks], grades.reference)
        write_text(out / "students" / file, templates.get_template("student.html").render(marks=marks, plot=plot))
    _remove_stale_pages(out / "students", set(files))

    counts = [Counter(marks.groups[k].verdict for marks in grades.students) for k in range(len(grades.lab.groups))]
    page = templates.get_template("class.html").render(
        grades=grades,
        links=[f"students/{quote(file)}" for file in files],
        counts=counts,
        verdicts=[verdict for verdict in Verdict if any(count[verdict] for count in counts)],
        plot=plot_queries(grades.students, grades.reference),
    )
    write_text(out / "index.html", page)


def _remove_stale_pages(folder: Path, current: set[str]) -> None:
    """A page of ours for a student who is no longer in the class would show an outdated mark."""
    for path in folder.glob("*.html"):
        with suppress(OSError, UnicodeError):
            if path.name not in current and _SIGNATURE in path.read_text(encoding="utf-8"):
                path.unlink()
