"""The commands about a problem itself."""

import os
from typing import TYPE_CHECKING, Any

import click

from judge.cli import options
from judge.cli.console import Command, echo, exit_with, warn
from judge.core.errors import UsageError
from protocols.violations import printable

if TYPE_CHECKING:
    from judge.core.cases import Generated, Given


@click.command(cls=Command)
@click.argument("problem", required=False)
def show(problem: str | None) -> None:
    """List the problems, or give the rules of one."""
    from judge.reports.statement import render_catalog, render_problem
    from judge.running.catalog import load_problem, loadable_problems, problem_key

    if problem:
        echo(render_problem(load_problem(problem_key(problem))))
    else:
        echo(render_catalog(loadable_problems(warn)))


@click.command(cls=Command)
@options.problem
@click.option("--n", type=int, required=True, metavar="N", help="The size of the instance.")
@options.family
@options.seed
def gen(problem: str, n: int, family: str | None, seed: int) -> None:
    """Print an instance as an input file.

    It is the one that 'judge run' judges first with the same options.
    """
    from judge.core.cases import Generated, require_generated
    from judge.running.catalog import load_problem, problem_key

    rules, case = load_problem(problem_key(problem)), Generated(family or "random", n, 0, seed)
    require_generated(rules, case.family, n, batch=True)
    echo(rules.format_file(case.instances(rules)), nl=False)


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
    from judge.core.cases import start_dialogue
    from judge.running.catalog import load_problem, problem_key
    from judge.running.interact import serve

    if not any(settings[name] for name in ("inputs", "family", "case")) and settings["n"] is None:
        raise click.UsageError("Choose the instance with --input, or with --n and --family.")
    key = problem_key(problem)
    dialogue = start_dialogue(load_problem(key), _one_case(key, settings), settings["budget"])
    sink = os.dup(1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Closing `sink` then ends the contestant's input.
    decision = serve(dialogue, 0, sink)
    echo(printable(f"{decision.verdict}: {decision.message or f'queries used: {dialogue.queries:,}'}"), err=True)
    if decision.hint:
        echo(printable(f"Hint: {decision.hint}"), err=True)
    exit_with(decision.verdict)


@click.command(cls=Command)
@options.problem
@options.inputs
@options.family
@click.option("--n", type=int, metavar="N", help="The size of the instance.  [default: 4]")
@click.option("--seed", type=int, metavar="S", help="The same seed gives the same instance.  [default: a new one]")
@options.budget
@options.case
def play(problem: str, seed: int | None, **settings: Any) -> None:
    """Be the contestant yourself."""
    import random
    import sys
    from contextlib import redirect_stdout

    from judge.lab.play import Session
    from judge.running.catalog import load_problem, problem_key
    from judge.running.options import Options

    key = problem_key(problem)
    settings["seed"] = random.randrange(10**6) if seed is None else seed
    if settings["n"] is None and not settings["inputs"]:
        settings["n"] = min(4, load_problem(key).max_n)
    session = Session(Options(**settings).rules(key), _one_case(key, settings), echo)
    with redirect_stdout(sys.__stdout__):  # `input` edits lines only on the real standard output.
        exit_with(session.play())


def _one_case(key: str, settings: dict[str, Any]) -> "Generated | Given":
    from judge.running.catalog import load_problem
    from judge.running.options import Options
    from judge.running.suite import choose_cases

    cases, warnings = choose_cases(load_problem(key), Options(**settings))
    for warning in warnings:
        warn(warning)
    if len(cases) > 1:
        names = ", ".join(case.name for case in cases[:10])
        raise UsageError(f"a game has one instance, and {len(cases)} are given; pick one with --case ({names})")
    return cases[0]


COMMANDS = [show, play, gen, interact]
