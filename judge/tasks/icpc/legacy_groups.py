"""The groups of a legacy scoring package, from its testdata.yaml files."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from judge.core.cases import Test
from judge.core.errors import UsageError
from judge.core.score_files import ScoreRule
from judge.tasks.icpc.groups import by_folder, folder_of, number
from judge.tasks.icpc.settings import mapping, programs_in, read_yaml, words
from judge.tasks.scoring import AGGREGATES, ALWAYS_ACCEPT, FIRST_ERROR, WORST_ERROR, ScoredGroup, ScoredTest
from judge.tasks.tools import Tool

_DEFAULTS = {"on_reject": "break", "grading": "default", "accept_score": 1, "reject_score": 0, "range": "-inf inf"}
_INFINITIES = {"inf": math.inf, "+inf": math.inf, "-inf": -math.inf}


class LegacyGroups:
    def __init__(self, folder: Path, settings: dict[Any, Any], validator_scores: bool) -> None:
        self.rules: dict[str, ScoreRule] = {}  # by the test's name; `root` fills it
        self._folder, self._validator_scores = folder, validator_scores
        path = folder / "problem.yaml"
        grading = mapping(settings.get("grading") or settings.get("scoring"), f"{path}: grading")
        if moved := grading.keys() & _DEFAULTS:
            raise UsageError(f"{path}: {min(moved)} is not supported here; move it to data/testdata.yaml")
        self.minimise = _choice({"objective": "max"} | grading, "objective", ("min", "max"), path) == "min"

    def root(self, tests: Sequence[Test]) -> ScoredGroup:
        return self._group("", self._folder / "data", tests, _DEFAULTS)

    def _group(self, name: str, folder: Path, tests: Sequence[Test], inherited: dict[Any, Any]) -> ScoredGroup:
        file = folder / "testdata.yaml"
        settings = inherited | read_yaml(file)
        group = self._without_members(name, settings, file)
        accepted, rejected = (number(settings[key], f"{file}: {key}") for key in ("accept_score", "reject_score"))
        rule = ScoreRule(accepted, rejected, required=self._validator_scores, forbidden=not self._validator_scores)
        depth = name.count("/") + 1 if name else 0
        members: list[ScoredGroup | ScoredTest] = []
        for inner_name, inside in by_folder(tests, depth).items():
            if any(test.name == inner_name for test in inside):
                self.rules[inner_name] = rule
                members.append(ScoredTest(inner_name, math.inf if rule.required else max(accepted, rejected)))
            if deeper := [test for test in inside if test.name != inner_name]:
                members.append(self._group(inner_name, folder_of(deeper[0], depth), deeper, settings))
        return replace(group, members=tuple(members))

    def _without_members(self, name: str, settings: dict[Any, Any], file: Path) -> ScoredGroup:
        low, high = _range(settings["range"], file)
        stops = _choice(settings, "on_reject", ("break", "continue"), file) == "break"
        group = ScoredGroup(name, (), verdict_mode=WORST_ERROR, stops_at_failure=stops, low=low, high=high)
        flags = words(settings.get("grader_flags"), file)
        if _choice(settings, "grading", ("default", "custom"), file) == "custom":
            return replace(group, grader=Tool("grader", self._grader(file), tuple(flags)))
        for flag in flags:  # The last of a kind wins. Others are passed over: they may be meant for a custom grader.
            if flag in AGGREGATES:
                group = replace(group, aggregate=flag)
            elif flag in (WORST_ERROR, FIRST_ERROR, ALWAYS_ACCEPT):
                group = replace(group, verdict_mode=flag)
        accept_if_any = "accept_if_any_accepted" in flags
        return replace(group, accept_if_any_accepted=accept_if_any, ignore_sample="ignore_sample" in flags)

    def _grader(self, file: Path) -> Path:
        found = programs_in(self._folder / "graders")
        if len(found) != 1:
            raise UsageError(f"{file}: 'grading: custom' needs one program in graders/, and there are {len(found)}")
        return found[0]


def _choice(settings: dict[Any, Any], key: str, choices: tuple[str, str], file: Path) -> Any:
    if settings[key] not in choices:
        raise UsageError(f"{file}: {key} must be {' or '.join(choices)}, not {settings[key]!r}")
    return settings[key]


def _range(value: Any, file: Path) -> tuple[float, float]:
    ends = [_INFINITIES.get(word) or number(word, f"{file}: each end of range") for word in words(value, file)]
    if len(ends) != 2 or ends[0] > ends[1]:
        raise UsageError(f"{file}: range must be the least score and the greatest, not {value!r}")
    return ends[0], ends[1]
