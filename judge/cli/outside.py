"""The commands for problems that come with a judge of their own."""

import sys
from pathlib import Path
from typing import Any

import click

from judge.cli import options
from judge.cli.console import FAILED, JUDGE_FAILED, MISUSED, Command, echo, echo_json, status_line


@click.command(cls=Command, epilog=options.PROGRAM_HELP)
@options.program
@click.option(
    "--style", required=True, type=click.Choice(["testlib", "icpc", "codejam"]), help="The interactor's convention."
)
@click.option("--interactor", required=True, metavar="X", help="A source file, an executable or a quoted command.")
@click.option("--checker", metavar="Y", help="testlib's checker, which runs after a clean game.")
@options.inputs
@options.case
@click.option(
    "--interactor-time-limit",
    "seconds",
    type=float,
    metavar="SECONDS",
    help="How long the interactor may compute, and how long it may sleep.",
)
@click.option("--validation-passes", "passes", type=int, metavar="K", help="Passes allowed to an icpc interactor.")
@options.limits
@options.reporting
def connect(
    words: tuple[str, ...],
    style: str,
    interactor: str,
    checker: str | None,
    seconds: float | None,
    passes: int | None,
    verbose: bool,
    junit: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Judge a program against an outside interactor.

    Each --input is one game. Its answer file, if it has one, lies beside it as NAME.ans or NAME.a.
    """
    from dataclasses import replace
    from functools import partial

    from judge.cli.reporting import conclude, rerun_command, watch
    from judge.engine.options import Options
    from judge.tasks import interactor_file
    from judge.workflows.run import run_program

    if not words:
        raise click.UsageError("Missing PROGRAM.")
    chosen = Options(**settings)
    connection = interactor_file.Connection(style, interactor, checker, seconds, passes=passes)
    problem = partial(interactor_file.connect, connection)
    report = watch(partial(run_program, problem, words, chosen), verbose, as_json)
    flags = {"--style": style, "--interactor": interactor, "--checker": checker, "--interactor-time-limit": seconds}
    flags["--validation-passes"] = passes
    start = ["connect", *(word for flag, value in flags.items() if value for word in (flag, str(value)))]
    if report.first_failure and len(report.cases) > 1:
        chosen = replace(chosen, case=report.first_failure.name)
    conclude(report, style, rerun_command(start, chosen, words), junit, as_json)


@click.command(cls=Command)
@click.argument("package", type=options.PATH)
@click.option("--no-junk", is_flag=True, help="Do not play junk against the interactor.")
@click.option("--strict", is_flag=True, help="Exit with 1 after a warning too.")
@options.flags
@options.time_limit
@options.jobs
@options.as_json
def verify(package: Path, no_junk: bool, strict: bool, as_json: bool, **settings: Any) -> None:
    """Check a package's submissions, tests and interactor.

    PACKAGE may also be an interactor file.
    """
    from judge.core.errors import JudgeError
    from judge.engine.options import Options
    from judge.reports.verification import render_verification
    from judge.tasks.loading import problem_key
    from judge.workflows.verify import Verification, verify_problem

    try:
        with status_line() as status:
            verification = verify_problem(problem_key(package), Options(**settings), status.show, not no_junk)
    except JudgeError as error:
        if as_json:
            echo_json(Verification(None, ()).to_json() | {"as_expected": False, "message": str(error)})
        raise
    if as_json:
        echo_json(verification.to_json())
    else:
        echo(render_verification(verification))
    statuses = [FAILED if item.report else MISUSED for item in verification.submissions if item.surprise]
    statuses += [FAILED for finding in verification.findings if finding.fails or strict]
    sys.exit(JUDGE_FAILED if verification.has_judge_error else min(statuses, default=0))


COMMANDS = [connect, verify]
