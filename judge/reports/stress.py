"""A stress test's report for a person at a terminal."""

from itertools import groupby
from textwrap import fill

from judge.core.verdicts import MEANINGS, Verdict
from judge.reports.layout import coloured, counted, figure, paragraphs, section, table
from judge.reports.terminal import explain
from judge.workflows.stress.results import Counterexample, Covered, StressReport

FLAKY = """\
The program is flaky: on the same instance it does not fail the same way each time. Look for an
unseeded random generator, uninitialised memory, a race, or a time close to the limit. The failure
is kept as it was first seen, and its transcript shows what happened."""


def render_stress(report: StressReport, rerun: str) -> str:
    heading = coloured(report.verdict, f"{report.verdict} ({MEANINGS[report.verdict]})")
    error = section(heading, report.message)
    if found := report.counterexample:
        again = section("Rerun this case", rerun)
        return paragraphs(explain(found.result), again, error, _story(report, found))
    if error:
        return error
    sources = ", ".join(f"{cases:,} {source}" for source, cases in report.by_source.items())
    ending = f"no failure in {counted(report.cases_run, 'case')}"
    if report.interrupted:
        ending += " before the interruption"
    return paragraphs(_coverage(report), section("Covered", fill(sources, 96)), f"{coloured(Verdict.AC)}: {ending}")


def _story(report: StressReport, found: Counterexample) -> str:
    start = f"{coloured(report.verdict)}: found after {counted(report.cases_run, 'case')}, on {found.first_seen.name}"
    if found.flaky:
        return f"{start}\n{FLAKY}"
    size = f"{'shrunk to' if found.n != found.first_seen.n else 'at'} N = {found.n:,}"
    if found.cut_short:
        cause = "was interrupted" if report.interrupted else "stopped early"
        return f"{start}; {size} when shrinking {cause}, so a smaller case may exist"
    return f"{start}; {size}, and confirmed by reruns"


def _coverage(report: StressReport) -> str:
    """Small sizes get a row each; larger ones share one with the sizes of the same bit length."""
    bands = groupby(sorted(report.by_size.items()), lambda item: item[0] - 9 if item[0] < 8 else item[0].bit_length())
    rows = [_row(list(band)) for _, band in bands]
    if any(row["most queries"] for row in rows):
        return f"{table(rows)}\nQueries are those at the largest N of each row."
    return table(rows) if rows else ""


def _row(band: list[tuple[int, Covered]]) -> dict[str, str]:
    (low, _), (high, top) = band[0], band[-1]
    counts = top.most_queries is not None
    return {
        "N": f"{low:,}..{high:,}" if low < high else f"{low:,}",
        "cases": figure(sum(size.cases for _, size in band)),
        "mean queries": figure(top.total_queries / top.cases if counts else None, "{:,.1f}"),
        "most queries": figure(top.most_queries),
        "lower bound": figure(top.lower_bound),
    }
