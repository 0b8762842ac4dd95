"""The command that gives one of a lab's verdicts again."""

import shlex
from pathlib import Path

from judge.process.invocation import judge_command
from judge.workflows.lab.marks import Grades, SmallFailure


def check_command(grades: Grades, program: str | Path, group: str | None = None, case: str | None = None) -> str:
    """It holds the seed, so a student must not see it. It works from the folder where the grading was started."""
    words = ["check", _operand(grades.lab.path), _operand(program)]
    for option, value in (("--group", group), ("--case", case)):
        if value is not None:
            words += [f"{option}={value}"] if value.startswith("-") else [option, value]
    if grades.seed != (grades.lab.seed or 0):
        words += ["--seed", str(grades.seed)]
    if grades.flags:
        words.append(f"--flags={shlex.join(grades.flags)}")
    if not grades.protections:
        words.append("--no-sandbox")
    return judge_command(*words)


def run_command(grades: Grades, program: str | Path, file: str, small: SmallFailure) -> str:
    """`file` must hold the small input."""
    return judge_command("run", _operand(grades.lab.path), "--input", file, *small.options, _operand(program))


def _operand(path: str | Path) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)
