"""The command that runs a program under a debugger."""

import signal
import sys
from typing import Any

import click

from judge.cli import options
from judge.cli.console import FAILED, Command, echo, exit_with, warn
from protocols.violations import printable


@click.command(cls=Command, epilog=options.PROGRAM_HELP)
@options.problem
@options.program
@click.option("--debugger", type=click.Choice(["gdb", "lldb", "pdb"]), help="[default: the first that fits]")
@click.option("--wait", is_flag=True, help="Wait for another debugger, or an IDE, to attach.")
@options.batch
@options.inputs
@options.family
@options.size
@options.case
@options.seed
@options.budget
@options.flags
def debug(problem: str, words: tuple[str, ...], debugger: str | None, wait: bool, **settings: Any) -> None:
    """Run a program under a debugger, on one case.

    The debugger uses your terminal, and the program talks to the judge. There is no time limit. With no option
    that picks a case, it is the problem's first test, or else a small random instance.
    """
    from dataclasses import replace

    from judge.core.results import CaseResult, Turn
    from judge.core.verdicts import MEANINGS
    from judge.engine.options import Options
    from judge.reports.failure import explain
    from judge.reports.terminal import render_turn
    from judge.workflows.debug.debug import Screen
    from judge.workflows.debug.debug import debug as run_session
    from judge.workflows.lab.as_problem import choose_problem

    def listen(turn: Turn) -> None:
        if text := render_turn(turn):
            echo(text)

    def game_ended(result: CaseResult) -> None:
        echo(f"\nThe game is over: {result.verdict}, {result.message or MEANINGS[result.verdict]}")

    if not words:
        raise click.UsageError("Missing PROGRAM.")
    if debugger and wait:
        raise click.UsageError("Give either --debugger or --wait.")
    if hasattr(signal, "SIGHUP"):  # Closing the terminal must clean up too.
        signal.signal(signal.SIGHUP, signal.getsignal(signal.SIGTERM))
    screen = Screen(lambda text: echo(printable(text)), warn, listen, game_ended)
    key, chosen = choose_problem(problem, Options(**settings))
    result = run_session(key, words, chosen, debugger, wait, screen)
    if result is None:
        echo("\nNo verdict: the program did not run to its end.")
        sys.exit(FAILED)
    echo(f"\n{explain(replace(result, dialogue=()))}")
    exit_with(result.verdict)


COMMANDS = [debug]
