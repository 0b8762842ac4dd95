"""Looks for a failure's cause by experiments. They take several runs, so only a failure that is shown gets them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from judge.core.facts import Rules
from judge.core.results import CaseResult
from judge.core.verdicts import Verdict
from judge.engine.flushing import READS_TOO_MUCH
from judge.engine.pool import Job
from judge.engine.session import Session
from judge.languages.program import Program
from judge.tasks.task import Task
from protocols.violations import printable

_PATIENCE_SECONDS = 60.0


class Suspect(NamedTuple):
    program: Program | None
    rules: Rules
    failure: CaseResult


def with_causes(session: Session, task: Task, suspects: Sequence[Suspect]) -> Iterator[CaseResult]:
    """Each failure, with its cause in the hint if one is found. Nothing else changes, even if an experiment fails."""
    jobs = {
        (program, rules, failure.verdict): Job(
            partial(task.referee.find_cause, program, rules, failure.verdict), _PATIENCE_SECONDS
        )
        for program, rules, failure in suspects
        if program and _is_worth_experiments(failure)
    }
    causes = dict(zip(jobs, session.pool.map(jobs.values()), strict=True))
    for program, rules, failure in suspects:
        cause = causes.get((program, rules, failure.verdict)) if program and _is_worth_experiments(failure) else None
        yield _with_cause(failure, printable(cause)) if isinstance(cause, str) else failure


def explain_first_failure(
    session: Session, task: Task, program: Program | None, rules: Rules, results: list[CaseResult]
) -> list[CaseResult]:
    """The same results. Later failures that look just like the first share its hint."""
    first = next((result for result in results if result.verdict is not Verdict.AC), None)
    if first is None or any(result.verdict is Verdict.JE for result in results):
        return results
    [explained] = with_causes(session, task, [Suspect(program, rules, first)])
    looks = (first.verdict, first.message, first.hint)
    return [
        replace(result, hint=explained.hint) if (result.verdict, result.message, result.hint) == looks else result
        for result in results
    ]


def _is_worth_experiments(failure: CaseResult) -> bool:
    if failure.verdict is Verdict.IDLE:  # Any other kind of idleness has its cause already.
        return READS_TOO_MUCH in (failure.hint or "")
    if failure.verdict is Verdict.PE:
        return not failure.hint
    return failure.verdict in (Verdict.WA, Verdict.QLE, Verdict.RE)


def _with_cause(failure: CaseResult, cause: str) -> CaseResult:
    if not failure.hint or failure.verdict is Verdict.IDLE:  # An idle program's own hint only lists what may be wrong.
        return replace(failure, hint=cause)
    return failure if cause in failure.hint else replace(failure, hint=f"{cause}\n{failure.hint}")
