"""The groups of a 2025-09 scoring package, from its test_group.yaml files."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from judge.core.cases import Test
from judge.core.errors import UsageError
from judge.core.score_files import ScoreRule, parse_score
from judge.tasks.icpc.settings import read_yaml, words
from judge.tasks.scoring import PASS_FAIL, ScoredGroup, ScoredTest

_SETTINGS = "test_group.yaml"
_KEYS = ("max_score", "score_aggregation", "require_pass")
_OLDER_KEYS = ("scoring", "grading", "grader_flags", "accept_score", "reject_score", "range")


class ModernGroups:
    def __init__(self, folder: Path) -> None:
        self.rules: dict[str, ScoreRule] = {}  # by the test's name; `root` fills it
        self._data = folder / "data"
        self._has_tests: dict[str, bool] = {}  # for each group that has been read

    def root(self, tests: Sequence[Test]) -> ScoredGroup:
        self._refuse_unread_settings(tests)
        sample, secret = (by_folder(tests, 0).get(name, []) for name in ("sample", "secret"))
        if not secret:
            raise UsageError(f"{self._data}: a scoring package needs tests in secret/")
        self.rules |= {test.name: ScoreRule(ignored=True) for test in sample}
        samples = ScoredGroup("sample", tuple(ScoredTest(test.name, 0) for test in sample), PASS_FAIL, high=0)
        self._has_tests["sample"] = bool(sample)
        scored = self._group("secret", self._data / "secret", secret, None)
        return ScoredGroup("", (samples, scored) if sample else (scored,), ignore_sample=True)

    def _refuse_unread_settings(self, tests: Sequence[Test]) -> None:
        folders = {folder for test in tests if test.input for folder in test.input.parents}
        for folder in sorted(folder for folder in folders if folder.is_relative_to(self._data)):
            is_group = self._data / "secret" in (folder, folder.parent)
            for file in (folder / _SETTINGS, folder / "testdata.yaml"):
                keys = read_yaml(file).keys()
                if older := keys & _OLDER_KEYS:
                    raise UsageError(f"{file}: '{min(older)}' is not supported; 2025-09 has {', '.join(_KEYS)}")
                if (misplaced := keys & _KEYS) and not (is_group and file.name == _SETTINGS):
                    place = f"the {_SETTINGS} of secret/ or of a folder directly in it"
                    raise UsageError(f"{file}: {min(misplaced)} belongs in {place}")

    def _group(self, name: str, folder: Path, tests: Sequence[Test], secret: ScoredGroup | None) -> ScoredGroup:
        """`secret` holds the settings of that group, unless this is it."""
        file = folder / _SETTINGS
        settings = read_yaml(file)
        aggregate = settings.get("score_aggregation", PASS_FAIL if secret else "sum")
        if aggregate not in (PASS_FAIL, "sum", "min"):
            raise UsageError(f"{file}: score_aggregation must be pass-fail, sum or min, not {aggregate!r}")
        high = _max_score(settings.get("max_score", "unbounded" if secret else 100), file)
        if high == math.inf and (aggregate == PASS_FAIL or (secret and secret.high < math.inf)):
            raise UsageError(f"{file}: this group needs a number as its max_score")
        if secret and secret.aggregate == PASS_FAIL != aggregate:
            raise UsageError(f"{file}: secret is pass-fail, so its groups must be too")
        requires = (*(secret.requires if secret else ()), *self._required(settings, file))
        own = ScoredGroup(name, (), aggregate, high=high, requires=requires)
        members = (not secret and self._subgroups(own, tests)) or self._tests(own, tests)
        self._has_tests[name] = True
        return ScoredGroup(name, members, aggregate, high=high, requires=requires)

    def _required(self, settings: dict[Any, Any], file: Path) -> list[str]:
        names = [name.rstrip("/") for name in words(settings.get("require_pass"), file)]
        for name in names:
            if name not in self._has_tests:
                raise UsageError(f"{file}: require_pass names '{name}', which is not an earlier group of tests")
        return [name for name in names if self._has_tests[name]]  # A sample with no tests is always passed.

    def _subgroups(self, secret: ScoredGroup, tests: Sequence[Test]) -> tuple[ScoredGroup, ...]:
        """A folder with no settings is not a group: it only keeps tests in order."""
        inside = by_folder(tests, 1)
        folders = {name: folder_of(own[0], 1) for name, own in inside.items() if own[0].name != name}
        groups = {name: folder for name, folder in folders.items() if (folder / _SETTINGS).is_file()}
        if groups and (loose := inside.keys() - groups):
            raise UsageError(f"{self._data}: secret/ has groups, and {min(loose)} is in no folder with a {_SETTINGS}")
        return tuple(self._group(name, folder, inside[name], secret) for name, folder in groups.items())

    def _tests(self, group: ScoredGroup, tests: Sequence[Test]) -> tuple[ScoredTest, ...]:
        maximum = group.high / len(tests) if group.aggregate == "sum" else group.high
        if group.aggregate == PASS_FAIL:
            rule = ScoreRule(forbidden=True, strict=True)
        elif maximum == math.inf:
            rule = ScoreRule(rejected=0, required=True, strict=True)
        else:
            rule = ScoreRule(accepted=maximum, rejected=0, maximum=maximum, strict=True)
        self.rules |= {test.name: rule for test in tests}
        return tuple(ScoredTest(test.name, maximum) for test in tests)


def _max_score(value: Any, file: Path) -> float:
    if value == "unbounded":
        return math.inf
    score = parse_score(str(value))
    if score is None or score < 0:
        raise UsageError(f"{file}: max_score must be 'unbounded' or a number that is not negative, not {value!r}")
    return score


def number(value: Any, place: str) -> float:
    score = parse_score(str(value))
    if score is None:
        raise UsageError(f"{place} must be a number, not {value!r}")
    return score


def by_folder(tests: Sequence[Test], depth: int) -> dict[str, list[Test]]:
    """The tests by the folder of theirs that lies `depth` levels below data/. A test in no such folder stands alone."""
    found: dict[str, list[Test]] = {}
    for test in tests:
        found.setdefault("/".join(test.name.split("/")[: depth + 1]), []).append(test)
    return found


def folder_of(test: Test, depth: int) -> Path:
    assert test.input
    return test.input.parents[test.name.count("/") - depth - 1]
