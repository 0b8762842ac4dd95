"""Adds up a run's scores, and compares them with what a package expects."""

import math
from dataclasses import replace

from judge.core.errors import JudgeError
from judge.core.results import CaseResult, GroupScore, Report
from judge.core.score_files import exceeds
from judge.core.verdicts import Verdict
from judge.engine.session import Session
from judge.tasks.expectations import Expectation
from judge.tasks.scoring import PARTLY_ACCEPTED, ExpectedScore
from judge.tasks.task import Task


def with_scores(session: Session, task: Task, report: Report, is_whole: bool) -> Report:
    """`is_whole` says that the cases are all that the problem has. A total of only some would mislead."""
    if task.scoring is None:
        return replace(report, score=_sum(report)) if is_whole else report
    try:
        groups = session.call(task.scoring.add_up, report.cases)
    except JudgeError as error:
        return replace(report, cases=(*report.cases, CaseResult("score", None, Verdict.JE, str(error))))
    warnings = (*report.warnings, *filter(None, [task.scoring.out_of_range(groups)]))
    inner = tuple(group for group in groups if group.name)
    if len(inner) == len(groups) or report.verdict is Verdict.JE:
        return replace(report, groups=inner, warnings=warnings)
    whole = groups[0]
    report = replace(report, score=whole.score, max_score=whole.max_score, groups=inner, warnings=warnings)
    return replace(report, graded_verdict=whole.verdict) if task.scoring.legacy else report


def _sum(report: Report) -> float | None:
    """A case that is accepted with no score is worth an unknown amount, so then there is no total."""
    scores = [case.score for case in report.cases if case.score is not None]
    has_unknown = any(case.score is None and case.verdict in (Verdict.AC, Verdict.JE) for case in report.cases)
    total = round(sum(scores), 6)
    return total if scores and not has_unknown and math.isfinite(total) else None


def breach_with_scores(task: Task, expectation: Expectation, report: Report) -> str | None:
    """How a submission of a scoring package differs from what is expected, or None. The report has no JE."""
    assert task.scoring
    assert report.score is not None
    whole = GroupScore("", report.graded_verdict or report.verdict, report.score, report.max_score)
    if breach := _verdict_breach(expectation, report) or task.scoring.out_of_range([whole, *report.groups]):
        return breach
    root = task.scoring.root
    best = root.low if task.scoring.minimise else root.high
    if task.scoring.legacy and expectation.name.startswith(PARTLY_ACCEPTED) and report.score == best:
        return f"it got the best score, {best:g}"
    scores = {group.name: group.score for group in (whole, *report.groups)}
    misses = (_miss(wanted, scores[wanted.group]) for wanted in task.scoring.expected.get(expectation.name, ()))
    return next(filter(None, misses), None)


def _verdict_breach(expectation: Expectation, report: Report) -> str | None:
    """In a legacy package the label is about the verdict of all groups together, and not about any one test."""
    verdict = report.graded_verdict
    if verdict is None:
        return expectation.breach(report.cases)
    alike = [case for case in report.cases if case.verdict is verdict is not Verdict.AC][:1]
    if breach := expectation.breach(alike or [CaseResult("", None, verdict)]):
        return breach if alike else f"its groups together give {verdict}, with the score {report.score:.10g}"
    return None


def _miss(wanted: ExpectedScore, score: float) -> str | None:
    if not (exceeds(wanted.low, score) or exceeds(score, wanted.high)):
        return None
    bounds = f"{wanted.low:g}" if wanted.low == wanted.high else f"from {wanted.low:g} to {wanted.high:g}"
    return f"its score{f' in {wanted.group}' if wanted.group else ''} is {score:.10g}, not {bounds}"
