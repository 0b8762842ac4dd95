"""A run's scores, for a person at a terminal."""

from judge.core.results import GroupScore, Report
from judge.core.verdicts import Verdict
from judge.reports.layout import coloured, table


def score_text(score: float | None, maximum: float | None = None) -> str:
    if score is None:
        return ""
    text = f"{score:,.4f}".rstrip("0").removesuffix(".")
    return text if maximum is None else f"{text} of {score_text(maximum)}"


def group_table(report: Report) -> str:
    return table(list(map(_row, report.groups)), left=("group", "verdict", "")) if report.groups else ""


def total_line(report: Report) -> str:
    if report.graded_verdict not in (None, Verdict.AC):
        return f"Score: {score_text(0, report.max_score)}. By this package's rules, the failure costs the whole score."
    if report.score is not None:
        return f"Score: {score_text(report.score, report.max_score)}"
    if not (report.groups or any(case.score is not None for case in report.cases)):
        return ""
    if report.verdict is Verdict.JE:
        return "There is no total score, because the judge failed."
    return "There is no total score: that needs a score for each of the problem's tests."


def _row(group: GroupScore) -> dict[str, str]:
    return {
        "group": group.name,
        "verdict": coloured(group.verdict),
        "score": score_text(group.score, group.max_score),
        "": group.note,
    }
