"""The commands for a course, and for carrying one elsewhere."""

import sys
from pathlib import Path

import click

from judge.cli import options
from judge.cli.console import JUDGE_FAILED, MISUSED, Command, echo, fail, status_line, warn
from judge.process.system import HOST
from protocols.violations import printable

no_sandbox = click.option("--no-sandbox", is_flag=True, help="Run submissions with all of your own rights.")


@click.command(cls=Command)
@options.problem
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option("--lang", required=True, metavar="L", help="c, cpp, python, java, javascript, rust or go.")
def init(problem: str, folder: Path, lang: str) -> None:
    """Write a starter program into DIR.

    It speaks the protocol and solves the smallest cases. No file is ever overwritten.
    """
    from judge.workflows.starter import write_starter

    path = write_starter(problem, lang, folder)
    echo(printable(f"Wrote {path}. Fill in solve(), then:\n  {HOST.quote(['judge', 'run', problem, str(path)])}"))


@click.command(cls=Command)
@click.argument("lab", metavar="LAB.toml", type=options.PATH)
@click.argument("submissions", type=options.PATH)
@click.option("--out", type=options.PATH, required=True, metavar="DIR", help="Where the results go.")
@options.flags
@options.jobs
@no_sandbox
def grade(lab: Path, submissions: Path, out: Path, flags: tuple[str, ...], jobs: int | None, no_sandbox: bool) -> None:
    """Grade a class.

    SUBMISSIONS is a folder or a zip with a folder or a file for each student. Run it again with the same --out to
    resume, or to regrade only what has changed.
    """
    from judge.engine.options import Options
    from judge.engine.session import NoSandbox
    from judge.reports.gradebook import render_summary, write_gradebook
    from judge.workflows.lab.classroom import grade_class

    try:
        with status_line() as status:
            grades = grade_class(
                lab, submissions, out, Options(flags=flags, jobs=jobs, sandbox=not no_sandbox), status.show
            )
            write_gradebook(grades, out)
    except NoSandbox as error:
        fail(MISUSED, f"{error}. To run submissions with all of your own rights, add --no-sandbox")
    for warning in grades.warnings:
        warn(warning)
    echo(render_summary(grades, out))
    sys.exit(JUDGE_FAILED if grades.ungraded else 0)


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
        from judge.workflows.export.package import export_package

        for warning in export_package(problem_key(source), folder, legacy=kind == "icpc-legacy"):
            warn(warning)
        echo(printable(f"Wrote {folder}. Check it with:\n  {HOST.quote(['judge', 'verify', str(folder)])}"))


@click.command(cls=Command)
def doctor() -> None:
    """Show this machine's toolchains and protections."""
    from judge.reports.machine import render_machine
    from judge.workflows.doctor import try_toolchains

    echo(render_machine(try_toolchains()))


COMMANDS = [init, grade, export, doctor]
