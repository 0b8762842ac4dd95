"""`judge verify`: runs a problem's own submissions, and compares their verdicts with their labels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from judge.core.errors import UsageError
from judge.core.facts import Rules
from judge.core.results import FORMAT, Report
from judge.core.verdicts import Verdict
from judge.engine.options import Options
from judge.engine.session import Session, Trial
from judge.tasks.expectations import COARSE, Expectation
from judge.tasks.task import Task
from judge.workflows.margins import margin_breach


@dataclass(frozen=True)
class Verified:
    expectation: Expectation
    report: Report | None  # None if it could not be run here
    surprise: str | None

    @property
    def actual(self) -> str | None:
        return COARSE[self.report.verdict] if self.report else None

    def to_json(self) -> dict[str, Any]:
        run = self.report.to_json() if self.report else {"verdict": None, "cases": []}
        outcome = {"expected": self.expectation.label, "actual": self.actual, "as_expected": not self.surprise}
        details = {"verdict": run["verdict"], "message": self.surprise, "cases": run["cases"]}
        return {"name": self.expectation.name, **outcome, **details}


@dataclass(frozen=True)
class Verification:
    time_limit: float | None
    submissions: tuple[Verified, ...]

    @property
    def has_judge_error(self) -> bool:
        return any(item.actual == Verdict.JE for item in self.submissions)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "as_expected": not any(item.surprise for item in self.submissions),
            "time_limit": self.time_limit,
            "submissions": [item.to_json() for item in self.submissions],
        }


def verify_submissions(key: str, options: Options, tell: Callable[[str], None]) -> Verification:
    with Session(options) as session:
        task = session.load(key)
        if not task.submissions:
            raise UsageError(f"{task.name} has no labelled submissions; a package keeps them in submissions/")
        rules, verified = session.rules(task), []
        for done, expectation in enumerate(task.submissions):
            tell(f"{done} of {len(task.submissions)} submissions; now {expectation.name}")
            verified.append(_verify(session, task, expectation, rules))
    return Verification(rules.limits.cpu_seconds, tuple(verified))


def _verify(session: Session, task: Task, expectation: Expectation, rules: Rules) -> Verified:
    if expectation.obstacle:
        return Verified(expectation, None, f"not run: {expectation.obstacle}")
    try:
        build = session.build(task, expectation.path, many=True)
    except UsageError as error:
        return Verified(expectation, None, f"not run: {error}")
    outcomes = session.judge(task, (Trial(build, test, rules) for test in task.tests))
    report = Report(tuple(outcome.result for outcome in outcomes))
    errors = [case for case in report.cases if case.verdict is Verdict.JE]
    surprise = expectation.breach(errors or report.cases)
    surprise = surprise or margin_breach(session, task, expectation, build, report.cases)
    return Verified(expectation, report, surprise)
