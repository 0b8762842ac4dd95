"""The points of a package's tests and groups."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from xml.etree.ElementTree import Element

from judge.core.cases import Test
from judge.core.errors import UsageError
from judge.core.score_files import ScoreRule, parse_score
from judge.tasks.polygon.programs import sources_have
from judge.tasks.polygon.testset import group_name
from judge.tasks.scoring import PASS_FAIL, ScoredGroup, ScoredTest, Scoring
from judge.tasks.tools import Tool
from protocols.violations import quote

_EACH_TEST, _COMPLETE_GROUP = "each-test", "complete-group"
_GIVES_POINTS = re.compile(rb"\b(quitpi?|_pc|_points)\b")


def with_points(
    testset: Element, tests: Sequence[Test], judges: Iterable[Tool]
) -> tuple[tuple[Test, ...], Scoring | None]:
    """The tests with their points, and how these add up. `judges` are the interactor and the checker."""
    if not any(map(_points, testset.findall(".//*[@points]"))):
        return tuple(tests), None
    _refuse_partial_points(judges)
    members: dict[str, list[ScoredTest]] = {}
    scored = []
    for test, element in zip(tests, testset.findall("tests/test") or [Element("test")] * len(tests), strict=True):
        points = _points(element)
        members.setdefault(test.name.rpartition("/")[0], []).append(ScoredTest(test.name, points))
        scored.append(replace(test, score_rule=ScoreRule(accepted=points, rejected=0, maximum=points)))
    loose = members.pop("", [])
    stated = {group_name(group.get("name", "")): group for group in testset.findall("groups/group")}
    groups = {name: _group(name, stated.get(name, Element("group")), own) for name, own in members.items()}
    return tuple(scored), Scoring(ScoredGroup("", (*loose, *_in_order(groups))), legacy=False)


def _points(element: Element) -> float:
    points = parse_score(element.get("points", "0"))
    if points is None or not 0 <= points <= 10**9:
        raise UsageError(f"points must be a number from 0 to {10**9:,}, not {quote(element.attrib['points'])}")
    return points


def _refuse_partial_points(judges: Iterable[Tool]) -> None:
    """Contest systems differ in how a program's points combine with those of the test."""
    if sources_have(_GIVES_POINTS, judges):
        raise UsageError("points for tests together with points from the checker or the interactor are not supported")


def _group(name: str, element: Element, tests: list[ScoredTest]) -> ScoredGroup:
    requires = tuple(group_name(other.get("group", "")) for other in element.findall("dependencies/dependency"))
    group = ScoredGroup(name, tuple(tests), requires=requires)
    policy = element.get("points-policy", _EACH_TEST)
    if policy not in (_EACH_TEST, _COMPLETE_GROUP):
        raise UsageError(f"the points-policy {quote(policy)} is not supported")
    total = math.fsum(test.maximum for test in tests)
    if policy == _COMPLETE_GROUP:
        return replace(group, aggregate=PASS_FAIL, high=_points(element) or total)
    if _points(element) and not total:
        raise UsageError(f"the group {name} is scored test by test, and its tests have no points")
    return group


def _in_order(groups: dict[str, ScoredGroup]) -> list[ScoredGroup]:
    """Each comes after those that it depends on."""
    for group in groups.values():
        if missing := set(group.requires) - set(groups):
            raise UsageError(f"the group {group.name} depends on the group {min(missing)}, which has no test")
    places = {name: place for place, name in enumerate(groups)}
    if all(places[other] < places[name] for name, group in groups.items() for other in group.requires):
        return list(groups.values())
    try:
        order = TopologicalSorter({name: group.requires for name, group in groups.items()}).static_order()
        return [groups[name] for name in order]
    except CycleError:
        raise UsageError("the groups depend on each other in a circle") from None
