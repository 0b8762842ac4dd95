"""The commands that judge a program."""

import sys
from pathlib import Path
from typing import Any

import click

from judge.cli import options
from judge.cli.console import INTERRUPTED, Command, echo, echo_json, exit_with, status_line, warn


@click.command(cls=Command, epilog=options.PROGRAM_HELP)
@options.problem
@options.program
@options.reference
@options.batch
@options.inputs
@options.family
@options.size
@click.option("--cases", type=int, metavar="K", help="How many instances to generate.  [default: 1]")
@options.case
@options.seed
@options.budget
@options.limits
@options.reporting
def run(
    problem: str,
    words: tuple[str, ...],
    reference: bool,
    verbose: bool,
    junit: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Judge a program on a problem.

    PROBLEM is a name that 'show' lists, or the path of a plug-in, an interactor file, a package or a lab file. With
    no option that picks cases, its default suite runs. --n and --family may be repeated, and give every combination.
    """
    from dataclasses import replace
    from functools import partial

    from judge.cli.reporting import conclude, rerun_command, watch
    from judge.engine.options import Options
    from judge.workflows.lab.as_problem import choose_problem
    from judge.workflows.run import run_program

    key, chosen = choose_problem(problem, Options(**settings))
    choice = options.chosen_program(words, reference)
    report = watch(partial(run_program, key, choice, chosen), verbose, as_json)
    failure, rerun = report.first_failure, None
    if failure and (failure.n or failure.wall_seconds is not None):
        rerun = rerun_command(["run", problem], replace(chosen, case=failure.name), words)
    conclude(report, problem, rerun, junit, as_json)


@click.command(cls=Command, epilog=options.PROGRAM_HELP)
@options.problem
@options.program
@options.reference
@options.batch
@click.option("--cases", type=int, metavar="K", help="Stop after this many cases.  [default: 1000]")
@click.option("--generator", metavar='"gen.py {n} {seed}"', help="Prints one test for an interactor or a package.")
@click.option("--max-n", type=int, metavar="N", help="Try no larger size than this.")
@click.option("--seconds", type=float, metavar="T", help="Stop looking after this long.")
@options.seed
@click.option("--out", type=options.PATH, metavar="DIR", help="Where a failure is saved.  [default: judge-out]")
@options.budget
@options.limits
@options.as_json
def stress(
    problem: str, words: tuple[str, ...], reference: bool, out: Path | None, as_json: bool, **settings: Any
) -> None:
    """Find the smallest input that breaks a program.

    Small instances come first, then every family up to the default suite's largest N. A failure is shrunk,
    confirmed and saved. Ctrl-C keeps the smallest one so far.

    An interactor file or a package needs a generator: a program that prints one test for a size and a seed.
    """
    from dataclasses import replace

    from judge.cli.reporting import rerun_command
    from judge.engine.options import Options
    from judge.reports.stress import render_stress
    from judge.workflows.lab.as_problem import choose_problem
    from judge.workflows.stress.stress import DEFAULT_FOLDER, run_stress

    key, chosen = choose_problem(problem, Options(**settings))
    choice = options.chosen_program(words, reference)
    with status_line() as status:
        report = run_stress(key, choice, chosen, out or Path(DEFAULT_FOLDER), status.show)
    if as_json:
        echo_json(report.to_json())
    else:
        saved = [Path(report.counterexample.input)] if report.counterexample else []
        echo(render_stress(report, rerun_command(["run", problem], replace(chosen, inputs=saved, seed=0), words)))
    if report.interrupted:
        sys.exit(INTERRUPTED)
    exit_with(report.verdict)


@click.command(cls=Command, epilog=options.PROGRAM_HELP)
@click.argument("transcript", type=options.PATH)
@options.program
@options.reference
@click.option("--problem", metavar="PROBLEM", help="The plug-in, interactor file or package that was played.")
@options.flags
@options.tty
@options.as_json
def replay(
    transcript: Path, words: tuple[str, ...], reference: bool, problem: str | None, as_json: bool, **settings: Any
) -> None:
    """Show a saved game and check it again.

    With a PROGRAM, run that on the same instance under the same limits.
    """
    from judge.engine.options import Options
    from judge.reports.terminal import render_replay
    from judge.workflows.lab.as_problem import choose_problem
    from judge.workflows.replay import replay_transcript

    choice = options.chosen_program(words, reference) if words or reference else None
    key, chosen = choose_problem(problem, Options(**settings)) if problem else (None, Options(**settings))
    report = replay_transcript(transcript, key, choice, chosen)
    for warning in report.warnings:
        warn(warning)
    if as_json:
        echo_json(report.to_json())
    else:
        echo(render_replay(report))
    exit_with(report.verdict)


COMMANDS = [run, stress, replay]
