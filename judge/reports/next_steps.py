"""The commands on a student's page. They work in the handout's folder, and never hold the seed."""

from judge.core.cases import Test
from judge.core.verdicts import Verdict
from judge.process.system import HOST
from judge.workflows.lab.labfile import Lab
from judge.workflows.lab.marks import Marks

SMALL_INPUT = "small.in"
_OF_LARGE_CASES = (Verdict.QLE, Verdict.TLE, Verdict.MLE)  # `stress` does not know a group's own limits.


def reproducing_command(marks: Marks) -> str:
    assert marks.small_failure
    return _command(marks, "run", "--input", SMALL_INPUT, *marks.small_failure.options)


def finding_commands(lab: Lab, marks: Marks) -> list[str]:
    """For the first group that lost marks. A hidden one is not in the handout, and its rules stay secret."""
    if marks.obstacle:
        return [_command(marks, "check")]
    lost = [own for own in marks.groups if own.score is not None and own.score < own.points]
    if not lost:
        return []
    own = min(lost, key=lambda own: own.hidden)
    rules = next(group for group in lab.groups if group.name == own.name).unseeded[0]
    can_stress = not isinstance(rules.case, Test)
    if own.hidden:
        return [_command(marks, "stress")] if can_stress else []
    group = [f"--group={own.name}"] if own.name.startswith("-") else ["--group", own.name]
    commands = [_command(marks, "check", *group)]
    if can_stress and own.verdict not in (Verdict.AC, *_OF_LARGE_CASES):
        commands.append(_command(marks, "stress", *["--batch"] * rules.rules.batch))
    return commands


def _command(marks: Marks, verb: str, *options: str) -> str:
    program = marks.main or "PROGRAM"
    operand = f"./{program}" if program.startswith("-") else program
    return HOST.quote(["python", "judge.pyz", verb, "lab.toml", *options, operand])
