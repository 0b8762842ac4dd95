"""Reads a lab file, and names any mistake in it before anything runs."""

import difflib
import math
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from judge.core.cases import Generated, require_generated
from judge.core.errors import UsageError
from judge.core.facts import Rules
from judge.running.catalog import load_problem, problem_key
from judge.running.files import read_text
from judge.running.options import Options
from protocols.violations import printable

MAX_CASES = 10_000

_SETTINGS = {"batch": "true or false", "budget": "a number", "time_limit": "a number", "memory_limit": "a number"}
_LAB_KEYS = {"problem": "text", "title": "text", "seed": "a number", "group": "a list", **_SETTINGS}
_GROUP_KEYS = {"name": "text", "points": "a number", "family": "text", "n": "a list", "cases": "a number", **_SETTINGS}
_KINDS = {str: "text", int: "a number", float: "a number", bool: "true or false", list: "a list"}


@dataclass(frozen=True)
class Group:
    name: str
    points: float
    family: str
    sizes: tuple[int, ...]
    count: int  # of cases for each size
    rules: Rules

    def cases(self, seed: int) -> list[Generated]:
        return [Generated(self.family, n, index, seed) for n in self.sizes for index in range(self.count)]


@dataclass(frozen=True)
class Lab:
    path: Path
    title: str
    problem: str
    seed: int | None
    groups: tuple[Group, ...]

    @property
    def max_score(self) -> float:
        return total([group.points for group in self.groups])


def total(points: list[float]) -> float:
    exact = round(math.fsum(points), 6)
    return int(exact) if exact.is_integer() else exact


def read_lab(path: Path, problem: str | None = None, untrusted: Path | None = None) -> Lab:
    """`problem` stands in for the file's own, where the plug-in has moved. No code is loaded from `untrusted`."""
    text = read_text(path)
    with _within(str(path)):
        try:
            fields = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise UsageError(f"this is not valid TOML: {error}") from None
        if isinstance(fields.get("group"), dict):
            raise UsageError("each group starts with [[group]], in double brackets")
        _check_keys(fields, _LAB_KEYS, required=("problem", "group"))
        shared = {name: fields[name] for name in _SETTINGS if name in fields}
        Options(seed=fields.get("seed", 0), **shared)
        key = problem or problem_key(fields["problem"], path.parent)
        if untrusted and Path(key).is_absolute() and Path(key).resolve().is_relative_to(untrusted.resolve()):
            raise UsageError(f"the problem {key} lies among the submissions, and no code is loaded from there")
        title = printable(fields.get("title", load_problem(key).name))
        groups = tuple(_read_group(number, table, shared, key) for number, table in enumerate(fields["group"], 1))
        _check_together(groups)
    return Lab(path, title, key, fields.get("seed"), groups)


def _read_group(number: int, fields: Any, shared: dict[str, Any], key: str) -> Group:
    if not isinstance(fields, dict):
        raise UsageError("each group is a table that starts with [[group]]")
    with _within(f"group {number}" + (f" ('{fields['name']}')" if "name" in fields else "")):
        if type(fields.get("n")) is int:
            fields["n"] = [fields["n"]]
        _check_keys(fields, _GROUP_KEYS, required=("name", "points", "n"))
        if not 0 <= fields["points"] <= 10**9:
            raise UsageError(f"points must be from 0 to a billion, not {fields['points']}")
        family, settings = fields.get("family", "random"), {k: fields[k] for k in _SETTINGS if k in fields}
        options = Options(cases=fields.get("cases", 1), **shared | settings)
        for n in fields["n"]:
            if type(n) is not int:
                raise UsageError(f"n must list whole numbers, not {n!r}")
            require_generated(load_problem(key), family, n, options.batch)
        sizes, points = tuple(dict.fromkeys(fields["n"])), total([fields["points"]])
        return Group(printable(fields["name"]), points, family, sizes, options.cases or 1, options.rules(key))


def _check_keys(fields: dict[str, Any], kinds: dict[str, str], required: tuple[str, ...]) -> None:
    for name, value in fields.items():
        if name not in kinds:
            if name in _LAB_KEYS:
                raise UsageError(f"'{name}' belongs at the top of the file, before the first [[group]]")
            close = difflib.get_close_matches(name, kinds, 1)
            advice = f"did you mean '{close[0]}'?" if close else f"the keys are {', '.join(kinds)}"
            raise UsageError(f"there is no key '{name}'; {advice}")
        if _KINDS.get(type(value)) != kinds[name]:
            raise UsageError(f"'{name}' must be {kinds[name]}, not {value!r}")
    for name in required:
        if fields.get(name) in (None, "", []):
            raise UsageError(f"'{name}' is {'empty' if name in fields else 'missing'}")


def _check_together(groups: tuple[Group, ...]) -> None:
    names = [group.name for group in groups]
    for name in names:
        if names.count(name) > 1:
            raise UsageError(f"two groups are named '{name}'")
    cases = sum(len(group.sizes) * group.count for group in groups)
    if cases > MAX_CASES:
        raise UsageError(f"the groups hold {cases:,} cases, and a lab may have at most {MAX_CASES:,}")


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{place}: {error}") from None
