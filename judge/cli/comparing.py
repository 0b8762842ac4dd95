"""The command that compares programs."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from judge.cli import options
from judge.cli.console import Command, echo, echo_json, exit_with, status_line
from judge.core.errors import UsageError


@click.command(cls=Command, epilog="Each PROGRAM is a source file, a folder or zip with one program, or an executable.")
@options.problem
@click.argument("programs", metavar="PROGRAM...", nargs=-1)
@click.option("--reference", is_flag=True, help="Compare the reference contestant too.")
@click.option("--n", type=int, multiple=True, metavar="N", help="A size.  [default: up to six that run quickly]")
@click.option("--family", multiple=True, metavar="F", help="A family.  [default: random and adversary]")
@click.option("--cases", type=int, metavar="K", help="Instances for each family and N.  [default: 3]")
@options.seed
@options.budget
@options.limits
@click.option("--csv", type=options.PATH, metavar="FILE", help="Also write the counts as CSV.")
@click.option("--plot", type=options.PATH, metavar="FILE.svg", help="Also draw the worst counts, for a slide.")
@options.as_json
def compare(
    problem: str,
    programs: tuple[str, ...],
    reference: bool,
    csv: Path | None,
    plot: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Compare programs' query counts as N grows.

    All programs get the same instances. --n and --family may be repeated, and give every combination.
    """
    from dataclasses import replace

    from judge.cli.reporting import rerun_command
    from judge.engine.options import Options
    from judge.reports.comparison import render_comparison, write_counts
    from judge.reports.slide import write_slide
    from judge.workflows.compare import Entrant, compare_programs
    from judge.workflows.lab.as_problem import choose_problem

    if not (programs or reference):
        raise click.UsageError("Missing PROGRAM.")
    if plot and plot.suffix.lower() != ".svg":
        raise UsageError(f"the plot is an SVG file, so its name must end in .svg, and {plot} does not")
    _check_outputs([path for path in (csv, plot) if path], [problem, *programs])
    key, chosen = choose_problem(problem, Options(**settings))
    with status_line() as status:
        comparison = compare_programs(key, [None, *programs] if reference else programs, chosen, status.show)

    def rerun(entrant: Entrant, case: str) -> str:
        return rerun_command(["run", problem], replace(chosen, case=case), [entrant.path] if entrant.path else [])

    if as_json:
        echo_json(comparison.to_json())
    else:
        echo(render_comparison(comparison, rerun))
    if csv:
        write_counts(csv, comparison)
    if plot:
        write_slide(plot, comparison)
    exit_with(comparison.verdict)


def _check_outputs(outputs: Sequence[Path], inputs: Sequence[str]) -> None:
    """Refuse before the run. In '--csv a.py b.py', the user forgot the file's name and must not lose a program."""
    from judge.files import require_folder
    from judge.languages.registry import STANDARD

    taken = set(map(os.path.realpath, inputs))
    for path in outputs:
        if os.path.isdir(path):
            raise UsageError(f"cannot write {path}: it is a folder")
        if os.path.realpath(path) in taken or STANDARD.is_source(path):
            raise UsageError(f"{path} is the name of a program, or is given twice; give the output another name")
        if not os.path.exists(path):
            require_folder(path.parent)
        taken.add(os.path.realpath(path))


COMMANDS = [compare]
