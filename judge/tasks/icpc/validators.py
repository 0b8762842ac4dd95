"""A package's input validators, their arguments for each test, and the tests that they must refuse."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from judge.core.cases import Test
from judge.tasks.icpc.settings import programs_in, read_yaml, words
from judge.tasks.tools import Tool
from judge.tasks.validation import VALID_IN_ICPC, Arguments, InputValidator, Validation
from protocols.violations import printable

_FOLDERS = ("input_validators", "input_format_validators")
_INVALID_FOLDERS = ("invalid_input", "invalid_inputs")  # The second is the 2023-07 draft's name.
_KEYS = ("input_validator_flags", "input_validator_args")


def read_validation(folder: Path, tests: Sequence[Test]) -> Validation:
    data = folder / "data"
    invalid = tuple(
        Test(printable(path.relative_to(data).with_suffix("").as_posix()), path)
        for name in _INVALID_FOLDERS
        for path in sorted((data / name).rglob("[!.]*.in"))
    )
    read_once = cache(read_yaml)
    stated: dict[str, tuple[Any, Path]] = {}
    for test in (*tests, *invalid):
        for file in _settings_files(data, test):  # The nearest setting wins.
            for key in _KEYS:
                if key in read_once(file):
                    stated[test.name] = (read_once(file)[key], file)
    validators = []
    arguments: dict[tuple[str, str], Arguments] = {}
    for source in _sources(folder):
        name = printable(source.relative_to(folder).as_posix())
        own = {test: _arguments_for(source, value, file) for test, (value, file) in stated.items()}
        groups = tuple(dict.fromkeys(own.get(test.name, ()) for test in reversed(tests)))  # The last is often widest.
        validators.append(InputValidator(name, Tool("input validator", source), (VALID_IN_ICPC,), groups))
        arguments |= {(name, test): given for test, given in own.items()}
    return Validation(tuple(validators), arguments, invalid)


def _sources(folder: Path) -> list[Path]:
    return [path for name in _FOLDERS for path in programs_in(folder / name)]


def _settings_files(data: Path, test: Test) -> list[Path]:
    assert test.input
    folders = [parent for parent in reversed(test.input.parents) if parent.is_relative_to(data)]
    groups = [parent / name for parent in folders for name in ("testdata.yaml", "test_group.yaml")]
    return [*groups, test.input.with_suffix(".yaml")]


def _arguments_for(source: Path, value: Any, file: Path) -> Arguments:
    """A map gives arguments only to the validators that it names."""
    if isinstance(value, dict):
        by_name = {value["name"]: value.get("flags")} if isinstance(value.get("name"), str) else value
        value = by_name.get(source.name, by_name.get(source.stem))
    return tuple(words(value, file))
