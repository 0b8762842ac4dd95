"""The commands for a course, and for carrying one elsewhere."""

import sys
from pathlib import Path
from typing import Any

import click

from judge.cli import options
from judge.cli.console import FAILED, JUDGE_FAILED, MISUSED, Command, echo, echo_json, fail, status_line, warn
from judge.process.invocation import judge_command
from protocols.violations import printable

no_sandbox = click.option("--no-sandbox", is_flag=True, help="Run submissions with all of your own rights.")


@click.command(cls=Command)
@options.problem
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option("--lang", metavar="L", help="c, cpp, python, java, javascript, rust or go.")
@click.option("--plugin", is_flag=True, help="Write a plug-in for a new problem named PROBLEM.")
def init(problem: str, folder: Path, lang: str | None, plugin: bool) -> None:
    """Write a starter program, or a plug-in, into DIR.

    A starter speaks the protocol and flushes each line. A plug-in is a small working problem to change into yours.
    No file is ever overwritten.
    """
    from judge.engine.options import Options
    from judge.workflows.lab.as_problem import choose_problem
    from judge.workflows.starter import write_plugin, write_starter

    if plugin == (lang is not None):
        raise click.UsageError("Give either --lang for a starter program, or --plugin for a new problem.")
    if lang is None:
        path = write_plugin(problem, folder)
        command = judge_command("run", str(path), "--reference")
        echo(printable(f"Wrote {path}. Change it into your problem. It works as it is:\n  {command}"))
        return
    key, _ = choose_problem(problem, Options())
    path = write_starter(key, lang, folder)
    echo(printable(f"Wrote {path}. Fill in solve(), then:\n  {judge_command('run', problem, str(path))}"))


@click.command(cls=Command)
@click.argument("lab", metavar="LAB.toml", type=options.PATH)
@click.argument("program", type=options.PATH)
@click.option("--group", metavar="NAME", help="Run only this group.")
@options.case
@click.option("--seed", type=int, metavar="S", help="In place of the lab's seed.  [default: the lab's, or 0]")
@options.flags
@options.jobs
@no_sandbox
@options.as_json
def check(
    lab: Path,
    program: Path,
    group: str | None,
    case: str | None,
    seed: int | None,
    no_sandbox: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Give one submission's marks in a lab, by the code that grades.

    PROGRAM is a source file, a folder or a zip. It runs in the sandbox if this machine has one. The exit status is
    0 for full marks, 1 for less, and 3 if the judge failed.
    """
    from judge.core.results import FORMAT
    from judge.engine.options import Options
    from judge.process.system import SYSTEM
    from judge.reports.marks import render_check
    from judge.workflows.lab import checking

    chosen = Options(sandbox=not (no_sandbox or SYSTEM.sandbox_obstacle()), **settings)
    with status_line() as status:
        grades = checking.check(lab, program, checking.Scope(group, case, seed), chosen, status.show)
    [marks] = grades.students
    if as_json:
        of_a_class = ("student", "name", "id", "late", "missing", "earned", "late_penalty", "adjustments")
        fields = {name: value for name, value in marks.to_json().items() if name not in of_a_class}
        echo_json({"format": FORMAT, **fields, "protections": grades.protections})
    else:
        echo(render_check(grades, program))
    if marks.score is None:
        sys.exit(JUDGE_FAILED)
    sys.exit(0 if all(own.verdict == "AC" and own.score == own.points for own in marks.groups) else FAILED)


@click.command(cls=Command)
@click.argument("lab", metavar="LAB.toml", type=options.PATH)
@click.argument("submissions", type=options.PATH)
@click.option("--out", type=options.PATH, required=True, metavar="DIR", help="Where the results go.")
@click.option("--roster", type=options.PATH, metavar="FILE", help="Canvas's gradebook, Moodle's worksheet, or id,name.")
@click.option("--column", metavar="NAME", help="The roster's assignment that gets the marks.")
@click.option("--adjust", type=options.PATH, metavar="FILE", help="A CSV with student, points and comment.")
@click.option("--fresh", is_flag=True, help="Judge everything anew, and drop the rows of students not in SUBMISSIONS.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on the Dask cluster that has this scheduler.")
@options.flags
@options.jobs
@no_sandbox
def grade(
    lab: Path,
    submissions: Path,
    out: Path,
    roster: Path | None,
    column: str | None,
    adjust: Path | None,
    fresh: bool,
    scheduler: str | None,
    flags: tuple[str, ...],
    jobs: int | None,
    no_sandbox: bool,
) -> None:
    """Grade a class.

    SUBMISSIONS is a folder or a zip with a folder or a file for each student. Run it again with the same --out to
    resume, or to regrade only what has changed. Other students keep their rows. The roster and the adjustments are
    stored there, and hold until you give new ones.
    """
    from judge.engine.options import Options
    from judge.engine.session import NoSandbox
    from judge.reports.gradebook import render_summary, write_gradebook
    from judge.workflows.lab.classroom import grade_class
    from judge.workflows.lab.course import CourseFiles

    chosen = Options(flags=flags, jobs=jobs, sandbox=not no_sandbox)
    try:
        with status_line() as status:
            files = CourseFiles(roster, column, adjust)
            grades = grade_class(lab, submissions, out, chosen, status.show, files, fresh, scheduler)
            write_gradebook(grades, out)
    except NoSandbox as error:
        fail(MISUSED, f"{error}. To run submissions with all of your own rights, add --no-sandbox")
    for warning in grades.warnings:
        warn(warning)
    echo(render_summary(grades, out))
    sys.exit(JUDGE_FAILED if grades.ungraded or any(marks.regrade_failed for marks in grades.students) else 0)


@click.command(cls=Command)
@click.argument("source", metavar="(PROBLEM | LAB.toml)")
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option("--format", "kind", required=True, type=click.Choice(["icpc-legacy", "icpc-2025-09", "gradescope"]))
@no_sandbox
def export(source: str, folder: Path, kind: str, no_sandbox: bool) -> None:
    """Write an ICPC package or a Gradescope autograder.

    A package is made from a PROBLEM, and an autograder from a lab file. DIR must be new or empty.
    """
    if (kind == "gradescope") != source.lower().endswith(".toml"):
        raise click.UsageError("A lab file (.toml) exports as gradescope, and a problem as an ICPC package.")
    if kind == "gradescope":
        from judge.workflows.lab.gradescope import export_autograder

        archive = export_autograder(Path(source), folder, not no_sandbox, warn)
        echo(printable(f"Wrote {archive}. Upload it to Gradescope, and keep it from students: it holds the seed."))
    else:
        from judge.tasks.loading import problem_key
        from judge.workflows.export.package import export_package, zip_of

        for warning in export_package(problem_key(source), folder, legacy=kind == "icpc-legacy"):
            warn(warning)
        version = "8.3" if kind == "icpc-legacy" else "9.0"
        echo(printable(f"Wrote {folder}, and {zip_of(folder)} for DOMjudge {version} or later."))
        echo(printable(f"Check it with:\n  {judge_command('verify', str(folder))}"))


@click.command(cls=Command)
def doctor() -> None:
    """Show this machine's toolchains and protections."""
    from judge.reports.machine import render_machine
    from judge.workflows.doctor import try_toolchains

    echo(render_machine(try_toolchains()))


COMMANDS = [init, check, grade, export, doctor]
