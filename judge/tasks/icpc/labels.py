"""Which verdicts a package expects of each of its submissions."""

from pathlib import Path
from typing import Any

from judge.core.errors import UsageError
from judge.tasks.expectations import ANY, Expectation, Rule, matches
from judge.tasks.icpc.settings import mapping, read_yaml, visible, words

_BY_FOLDER = {
    "accepted": {"permitted": ["AC"]},
    "rejected": {"required": ["WA", "TLE", "RTE"]},
    "wrong_answer": {"permitted": ["AC", "WA"], "required": ["WA"]},
    "time_limit_exceeded": {"permitted": ["AC", "TLE"], "required": ["TLE"]},
    "run_time_error": {"permitted": ["AC", "RTE"], "required": ["RTE"]},
    "brute_force": {"permitted": ["AC", "TLE", "RTE"], "required": ["TLE", "RTE"]},
}
_NOT_GROUPS = ("permitted", "required", "score", "message", "use_for_time_limit", "authors", "language", "entrypoint")


def read_expectations(folder: Path, legacy: bool) -> tuple[Expectation, ...]:
    file = folder / "submissions.yaml"
    stated = {str(pattern): mapping(fields, f"{file}: {pattern}") for pattern, fields in read_yaml(file).items()}
    patterns = {name: _BY_FOLDER.get(name, {}) | stated.get(name, {}) for name in [*_BY_FOLDER, *stated]}
    expectations = []
    for path in (path for group in visible(folder) for path in visible(group)):
        name = path.relative_to(folder).as_posix()
        applying = [fields for pattern, fields in patterns.items() if matches(pattern, name)]
        rules = tuple(rule for fields in applying for rule in _rules(fields, file))
        expectations.append(Expectation(name, path, rules, legacy, sets_time_limit=name.startswith("accepted/")))
    return tuple(expectations)


def _rules(fields: dict[Any, Any], file: Path, tests: str | None = None) -> list[Rule]:
    permitted, required = (tuple(words(fields.get(key), file)) or ANY for key in ("permitted", "required"))
    if unknown := {*permitted, *required} - set(ANY):
        raise UsageError(f"{file}: '{min(unknown)}' is not one of {', '.join(ANY)}")
    groups = {key: value for key, value in fields.items() if key not in _NOT_GROUPS and isinstance(value, dict)}
    nested = [] if tests else [rule for key, value in groups.items() for rule in _rules(value, file, str(key))]
    return [Rule(permitted, required, tests), *nested]
