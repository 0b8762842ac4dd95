"""The commands about a problem itself."""

from typing import Any

import click

from judge.cli import options
from judge.cli.console import Command, echo, exit_with, warn
from protocols.violations import printable


@click.command(cls=Command)
@click.argument("problem", required=False)
def show(problem: str | None) -> None:
    """List the problems, or give the rules of one."""
    from pathlib import Path

    from judge.engine.options import Options
    from judge.reports.marks import render_lab
    from judge.reports.statement import render_catalog, render_problem
    from judge.workflows.describe import describe, describe_lab, named_problems
    from judge.workflows.lab.as_problem import choose_problem, lab_fields

    if not problem:
        echo(render_catalog(named_problems(warn)))
        return
    key, _ = choose_problem(problem, Options())
    lab = f"\n\n{render_lab(describe_lab(Path(problem)))}" if lab_fields(problem) else ""
    echo(render_problem(*describe(key)) + lab)


@click.command(cls=Command)
@options.problem
@click.option("--n", type=int, metavar="N", help="The size of the instance.  [required]")
@click.option("--family", default="random", metavar="F", help="Generate from this family.  [default: random]")
@options.seed
def gen(problem: str, n: int | None, family: str, seed: int) -> None:
    """Print an instance as an input file.

    It is the one that 'run' judges first with the same options.
    """
    from judge.engine.options import Options
    from judge.workflows.describe import generate
    from judge.workflows.lab.as_problem import choose_problem

    key, _ = choose_problem(problem, Options())
    echo(generate(key, family, n, seed), nl=False)


@click.command(cls=Command)
@options.problem
@options.inputs
@options.family
@options.size
@options.seed
@options.budget
@options.case
def interact(problem: str, **settings: Any) -> None:
    """Be the judge on standard input and output.

    Join it to a contestant with pipes of your own. The verdict goes to standard error, and the exit status is 0
    for an accepted answer and 1 otherwise.
    """
    from judge.engine.options import Options
    from judge.workflows.interact import interact
    from judge.workflows.lab.as_problem import choose_problem

    if not any(settings[name] for name in ("inputs", "family", "case", "n")):
        raise click.UsageError("Choose the instance with --input, or with --n and --family.")
    decision, queries = interact(*choose_problem(problem, Options(**settings)), warn)
    echo(printable(f"{decision.verdict}: {decision.message or f'queries used: {queries:,}'}"), err=True)
    if decision.hint:
        echo(printable(f"Hint: {decision.hint}"), err=True)
    exit_with(decision.verdict)


@click.command(cls=Command)
@options.problem
@options.inputs
@options.family
@click.option("--n", type=int, multiple=True, metavar="N", help="The size of the instance.  [default: 4]")
@click.option("--seed", type=int, metavar="S", help="The same seed gives the same instance.  [default: a new one]")
@options.budget
@options.case
def play(problem: str, seed: int | None, **settings: Any) -> None:
    """Be the contestant yourself."""
    import random

    from judge.engine.options import Options
    from judge.reports.screen import reflow
    from judge.workflows.lab.as_problem import choose_problem
    from judge.workflows.play import play

    chosen = Options(seed=random.randrange(10**6) if seed is None else seed, **settings)
    exit_with(play(*choose_problem(problem, chosen), lambda text: echo(reflow(text)), warn))


COMMANDS = [show, play, gen, interact]
