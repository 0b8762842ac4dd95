"""Reads a lab file, and names any mistake in it before a submission runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from judge.core.cases import Case, Generated, Test
from judge.core.errors import UsageError
from judge.core.facts import Rules
from judge.engine.options import Options
from judge.engine.session import Session
from judge.languages.configuring import Tables, configure, local_tables, read_tables
from judge.tables import FLAG, LIST, NUMBER, TABLE, TEXT, check_keys, list_of, read_toml, within
from judge.tasks.expectations import matches
from judge.tasks.loading import problem_key
from judge.tasks.task import Task
from judge.workflows.lab.seeds import seed_warnings
from protocols.violations import printable

MAX_CASES = 10_000

_SETTINGS = {"batch": FLAG, "budget": NUMBER, "time_limit": NUMBER, "memory_limit": NUMBER}
_LAB_KEYS = {"problem": TEXT, "title": TEXT, "seed": NUMBER, "group": LIST, "language": TABLE, **_SETTINGS}
_GROUP_KEYS = {"name": TEXT, "points": NUMBER, "family": TEXT, "n": LIST, "cases": NUMBER, "tests": LIST, **_SETTINGS}


@dataclass(frozen=True)
class Group:
    name: str
    points: float
    rules: Rules
    tests: tuple[Test, ...]
    family: str
    sizes: tuple[int, ...]
    count: int  # of generated cases for each size

    def cases(self, seed: int) -> list[Case]:
        return [
            *self.tests,
            *(Generated(self.family, n, index, seed) for n in self.sizes for index in range(self.count)),
        ]


@dataclass(frozen=True)
class Lab:
    path: Path
    title: str
    task: Task
    seed: int | None
    groups: tuple[Group, ...]

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*self.task.warnings, *seed_warnings(self.seed))

    @property
    def max_score(self) -> float:
        return total([group.points for group in self.groups])


def total(points: list[float]) -> float:
    exact = round(math.fsum(points), 6)
    return int(exact) if exact.is_integer() else exact


def read_lab(
    session: Session,
    path: Path,
    problem: str | None = None,
    untrusted: Path | None = None,
    tables: Tables | None = None,
) -> Lab:
    """`problem` replaces the file's own, where that has moved. No code is loaded from the folder `untrusted`.

    The session gets the lab's languages. Their tables add to `tables`, which by default are those of `judge.toml`.
    """
    tables = local_tables(untrusted) if tables is None else tables
    fields = read_toml(path)
    session.hide(path)
    with within(path):
        if isinstance(fields.get("group"), dict):
            raise UsageError("each group starts with [[group]], in double brackets")
        check_keys(fields, _LAB_KEYS, required=("problem", "group"))
        session.languages = configure(tables, read_tables(fields.get("language", {}), path.parent))
        shared = {name: fields[name] for name in _SETTINGS if name in fields}
        Options(seed=fields.get("seed", 0), **shared)
        key = problem_key(problem or fields["problem"], path.parent)
        if untrusted and Path(key).is_absolute() and Path(key).resolve().is_relative_to(untrusted.resolve()):
            raise UsageError(f"the problem {key} lies among the submissions, and no code is loaded from there")
        task = session.load(key)
        groups = []
        for number, table in enumerate(fields["group"], 1):
            if not isinstance(table, dict):
                raise UsageError("each group is a table that starts with [[group]]")
            with within(f"group {number}" + (f" ('{table['name']}')" if "name" in table else "")):
                groups.append(_read_group(session, task, table, shared))
        _check_together(groups)
    return Lab(path, printable(fields.get("title", task.name)), task, fields.get("seed"), tuple(groups))


def _read_group(session: Session, task: Task, fields: dict[str, Any], shared: dict[str, Any]) -> Group:
    for name in fields:
        if name in _LAB_KEYS and name not in _GROUP_KEYS:
            raise UsageError(f"'{name}' belongs at the top of the file, before the first [[group]]")
    needs_n = "family" in fields or "cases" in fields or not (task.tests or "tests" in fields)
    check_keys(fields, _GROUP_KEYS, required=("name", "points", "n") if needs_n else ("name", "points"))
    if not 0 <= fields["points"] <= 10**9:
        raise UsageError(f"points must be from 0 to a billion, not {fields['points']}")
    settings = shared | {name: fields[name] for name in _SETTINGS if name in fields}
    options = Options(cases=fields.get("cases", 1), **settings)
    family, sizes = fields.get("family", "random"), tuple(dict.fromkeys(list_of(int, fields, "n")))
    for n in sizes:
        task.require_generator().space.require(family, n, options.batch)
    patterns = list_of(str, fields, "tests")
    tests = _tests(task, patterns) if patterns or sizes else task.tests
    rules = session.rules(task, options)
    return Group(printable(fields["name"]), total([fields["points"]]), rules, tests, family, sizes, options.cases or 1)


def _tests(task: Task, patterns: Sequence[str]) -> tuple[Test, ...]:
    chosen: set[Test] = set()
    for pattern in patterns:
        if not task.tests:
            raise UsageError(f"{task.name} has no tests of its own for 'tests' to pick from")
        found = [test for test in task.tests if any(matches(pattern, name) for name in _names_of(test))]
        if not found:
            raise UsageError(f"no test matches '{pattern}'; the first is named {task.tests[0].name}")
        chosen.update(found)
    return tuple(test for test in task.tests if test in chosen)


def _names_of(test: Test) -> list[str]:
    """Its name; and the same with its file's extension, or with the folder that its name starts in."""
    if test.input is None:
        return [test.name]
    folder = test.input.parents[test.name.count("/")].name
    return [f"{start}{test.name}{end}" for start in ("", f"{folder}/") for end in ("", test.input.suffix)]


def _check_together(groups: Sequence[Group]) -> None:
    names = [group.name for group in groups]
    for name in names:
        if names.count(name) > 1:
            raise UsageError(f"two groups are named '{name}'")
    cases = sum(len(group.tests) + len(group.sizes) * group.count for group in groups)
    if cases > MAX_CASES:
        raise UsageError(f"the groups hold {cases:,} cases, and a lab may have at most {MAX_CASES:,}")
