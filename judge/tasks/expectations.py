"""A problem's own submissions: the verdicts that each should get, and the time limit that follows from them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from judge.core.results import CaseResult
from judge.core.verdicts import Verdict

# Contest systems have four verdicts. CE and JE stand for themselves, and are never expected.
COARSE = {
    **dict.fromkeys([Verdict.WA, Verdict.PE, Verdict.QLE, Verdict.OLE], "WA"),
    **dict.fromkeys([Verdict.TLE, Verdict.IDLE], "TLE"),
    **dict.fromkeys([Verdict.RE, Verdict.MLE], "RTE"),
    **{verdict: verdict.value for verdict in (Verdict.AC, Verdict.CE, Verdict.JE)},
}
ANY = ("AC", "WA", "TLE", "RTE")


@dataclass(frozen=True)
class Timing:
    """A time limit that the slowest accepted submission sets."""

    factor: float
    step: float

    def limit_for(self, slowest_seconds: float) -> float:
        return max(1, math.ceil(slowest_seconds * self.factor / self.step)) * self.step


@dataclass(frozen=True)
class Rule:
    """Each test under `tests` must get a permitted verdict, and at least one must get a required verdict."""

    permitted: tuple[str, ...]
    required: tuple[str, ...]
    tests: str | None = None

    def breach(self, cases: Sequence[CaseResult]) -> str | None:
        covered = [case for case in cases if self.tests is None or matches(self.tests, case.name)]
        for case in covered:
            if COARSE[case.verdict] not in self.permitted:
                return f"{case.name} got {case.verdict}" + (f": {case.message}" if case.message else "")
        if covered and not any(COARSE[case.verdict] in self.required for case in covered):
            place = f" in {self.tests}" if self.tests else ""
            return f"no test{place} got {' or '.join(self.required)}"
        return None


@dataclass(frozen=True)
class Expectation:
    name: str
    path: Path
    rules: tuple[Rule, ...]
    first_failure_only: bool  # as the legacy tools judge
    sets_time_limit: bool = False

    @property
    def label(self) -> str:
        if not self.rules:
            return "unlabelled"
        whole = [rule for rule in self.rules if rule.tests is None]
        for rule in whole:
            if rule.required != ANY:
                return " or ".join(rule.required)
        return " or ".join(verdict for verdict in ANY if all(verdict in rule.permitted for rule in whole))

    def breach(self, cases: Sequence[CaseResult]) -> str | None:
        """How the results differ from what is expected, or None."""
        failures = [case for case in cases if case.verdict is not Verdict.AC]
        if self.first_failure_only and failures:
            cases = failures[:1]
        return next(filter(None, (rule.breach(cases) for rule in self.rules)), None)


def matches(pattern: str, path: str) -> bool:
    """Whether a pattern with `*` and `{a,b}` names the path or a folder above it."""
    expression = re.escape(pattern.rstrip("/")).replace(r"\*", "[^/]*")
    expression = re.sub(r"\\\{(.*?)\\\}", lambda braces: f"(?:{braces[1].replace(',', '|')})", expression)
    return re.fullmatch(f"{expression}(/.*)?", path) is not None
