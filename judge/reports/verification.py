"""`judge verify`'s report for a person at a terminal."""

from judge.core.verdicts import Verdict
from judge.reports.layout import coloured, counted, figure, paragraphs, section, table
from judge.workflows.verify import Verification, Verified
from protocols.violations import printable


def render_verification(verification: Verification) -> str:
    items = verification.submissions
    surprises = [section(printable(item.expectation.name), printable(item.surprise)) for item in items if item.surprise]
    count = f"{len(items) - len(surprises)} of {counted(len(items), 'submission')} as expected"
    ending = coloured(Verdict.WA if surprises else Verdict.AC, count)
    rows = table(list(map(_row, items)), left=("submission", "expected", "actual", "in detail", ""))
    return paragraphs(rows, *surprises, f"{ending}, with a time limit of {verification.time_limit:g} s")


def _row(item: Verified) -> dict[str, str]:
    failure = item.report.first_failure if item.report else None
    times = [case.cpu_seconds or 0 for case in item.report.cases] if item.report else []
    return {
        "submission": printable(item.expectation.name),
        "expected": item.expectation.label,
        "actual": item.actual or "not run",
        "in detail": f"{failure.verdict} on {failure.name}" if failure else "",
        "most CPU": figure(max(times, default=None), "{:.2f} s"),
        "": coloured(Verdict.WA, "unexpected") if item.surprise else coloured(Verdict.AC, "ok"),
    }
