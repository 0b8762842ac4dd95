"""Which verdicts a package expects of each of its submissions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from judge.core.errors import UsageError
from judge.core.results import CaseResult
from judge.core.verdicts import Verdict
from judge.packages.reading import Package, mapping, read_yaml, visible, words

# Our finer verdicts as the format's four. CE and JE stand for themselves, and are never expected.
COARSE = {
    **dict.fromkeys([Verdict.WA, Verdict.PE, Verdict.QLE, Verdict.OLE], "WA"),
    **dict.fromkeys([Verdict.TLE, Verdict.IDLE], "TLE"),
    **dict.fromkeys([Verdict.RE, Verdict.MLE], "RTE"),
    **{verdict: verdict.value for verdict in (Verdict.AC, Verdict.CE, Verdict.JE)},
}
_ANY = ("AC", "WA", "TLE", "RTE")
_BY_FOLDER = {
    "accepted": {"permitted": ["AC"]},
    "rejected": {"required": ["WA", "TLE", "RTE"]},
    "wrong_answer": {"permitted": ["AC", "WA"], "required": ["WA"]},
    "time_limit_exceeded": {"permitted": ["AC", "TLE"], "required": ["TLE"]},
    "run_time_error": {"permitted": ["AC", "RTE"], "required": ["RTE"]},
    "brute_force": {"permitted": ["AC", "TLE", "RTE"], "required": ["TLE", "RTE"]},
}
_NOT_GROUPS = ("permitted", "required", "score", "message", "use_for_time_limit", "authors", "language", "entrypoint")


@dataclass(frozen=True)
class Rule:
    """Each test under `tests` must get a permitted verdict, and at least one a required verdict."""

    permitted: tuple[str, ...]
    required: tuple[str, ...]
    tests: str | None = None


@dataclass(frozen=True)
class Expectation:
    name: str
    path: Path
    rules: tuple[Rule, ...]
    first_failure_only: bool  # as the legacy tools judge

    @property
    def label(self) -> str:
        if not self.rules:
            return "unlabelled"
        whole = [rule for rule in self.rules if rule.tests is None]
        required = [rule.required for rule in whole if rule.required != _ANY]
        permitted = [verdict for verdict in _ANY if all(verdict in rule.permitted for rule in whole)]
        return " or ".join(required[0] if required else permitted)

    def breach(self, cases: Sequence[CaseResult]) -> str | None:
        failures = [case for case in cases if case.verdict is not Verdict.AC]
        if self.first_failure_only:
            cases = failures[:1] or cases
        for rule in self.rules:
            within = [case for case in cases if rule.tests is None or _matches(rule.tests, case.name)]
            for case in within:
                if COARSE[case.verdict] not in rule.permitted:
                    return f"{case.name} got {case.verdict}" + (f": {case.message}" if case.message else "")
            if within and not any(COARSE[case.verdict] in rule.required for case in within):
                place = f" in {rule.tests}" if rule.tests else ""
                return f"no test{place} got {' or '.join(rule.required)}"
        return None


def read_expectations(package: Package) -> list[Expectation]:
    folder = package.folder / "submissions"
    file = folder / "submissions.yaml"
    stated = {str(pattern): mapping(fields, f"{file}: {pattern}") for pattern, fields in read_yaml(file).items()}
    patterns = {name: _BY_FOLDER.get(name, {}) | stated.get(name, {}) for name in [*_BY_FOLDER, *stated]}
    expectations = []
    for path in (path for group in visible(folder) for path in visible(group)):
        name = path.relative_to(folder).as_posix()
        rules = [
            rule for pattern, fields in patterns.items() if _matches(pattern, name) for rule in _rules(fields, file)
        ]
        expectations.append(Expectation(name, path, tuple(rules), package.legacy))
    return expectations


def _rules(fields: dict[Any, Any], file: Path, tests: str | None = None) -> list[Rule]:
    permitted, required = (tuple(words(fields.get(key), file)) or _ANY for key in ("permitted", "required"))
    if unknown := {*permitted, *required} - set(_ANY):
        raise UsageError(f"{file}: '{min(unknown)}' is not one of {', '.join(_ANY)}")
    groups = {key: value for key, value in fields.items() if key not in _NOT_GROUPS and isinstance(value, dict)}
    nested = [] if tests else [rule for key, value in groups.items() for rule in _rules(value, file, str(key))]
    return [Rule(permitted, required, tests), *nested]


def _matches(pattern: str, path: str) -> bool:
    """Whether a pattern with `*` and `{a,b}` names the path or a folder above it."""
    expression = re.escape(pattern.rstrip("/")).replace(r"\*", "[^/]*")
    expression = re.sub(r"\\\{(.*?)\\\}", lambda braces: f"(?:{braces[1].replace(',', '|')})", expression)
    return re.fullmatch(f"{expression}(/.*)?", path) is not None
