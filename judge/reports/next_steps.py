"""The commands on a student's page. They work in the handout's folder, and never hold the seed."""

from typing import NamedTuple

from judge.core.cases import Test
from judge.core.verdicts import Verdict
from judge.process.system import HOST
from judge.workflows.lab.labfile import Lab
from judge.workflows.lab.marks import Marks

SMALL_INPUT = "small.in"
_OF_LARGE_CASES = (Verdict.QLE, Verdict.TLE, Verdict.MLE)  # `stress` does not know a group's own limits.


class Step(NamedTuple):
    purpose: str
    command: str


def reproducing_command(marks: Marks) -> str:
    assert marks.small_failure
    return _command(marks, "run", "--input", SMALL_INPUT, *marks.small_failure.options)


def finding_commands(lab: Lab, marks: Marks) -> list[Step]:
    """For the first group that lost marks. A hidden one is not in the handout, and its rules stay secret."""
    if marks.obstacle:
        return [_check(marks)]
    lost = [own for own in marks.groups if own.score is not None and own.score < own.points]
    if not lost:
        return []
    own = min(lost, key=lambda own: own.hidden)
    rules = next(group for group in lab.groups if group.name == own.name).unseeded[0]
    can_stress = not isinstance(rules.case, Test)
    if own.hidden:
        return [_stress(marks)] if can_stress else []
    group = [f"--group={own.name}"] if own.name.startswith("-") else ["--group", own.name]
    commands = [_check(marks, *group)]
    if can_stress and own.verdict not in (Verdict.AC, *_OF_LARGE_CASES):
        commands.append(_stress(marks, *["--batch"] * rules.rules.batch))
    return commands


def _check(marks: Marks, *options: str) -> Step:
    purpose = "To mark it by the lab's rules (the random cases may differ from those here):"
    return Step(purpose, _command(marks, "check", *options))


def _stress(marks: Marks, *options: str) -> Step:
    return Step("To look for a small input that it fails:", _command(marks, "stress", *options))


def _command(marks: Marks, verb: str, *options: str) -> str:
    program = marks.main or "PROGRAM"
    operand = f"./{program}" if program.startswith("-") else program
    return HOST.quote(["python", "judge.pyz", verb, "lab.toml", *options, operand])
