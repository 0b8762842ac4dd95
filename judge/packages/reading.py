"""Reads an interactive package, and refuses by name whatever it would misjudge."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from judge.connecting.case import Test
from judge.core.errors import UsageError
from judge.running.files import read_text
from protocols.violations import printable

_LEGACY_VERSIONS = ("legacy", "legacy-icpc")
_NEW_VERSIONS = ("2025-09", "2023-07-draft", "2023-07")  # The drafts are the same in all that is read here.


@dataclass(frozen=True)
class Package:
    folder: Path
    legacy: bool
    validator: Path
    tests: tuple[Test, ...]
    time_limit: float | None  # None: it follows from the accepted submissions
    time_factor: float
    time_step: float
    memory_mib: int
    validator_seconds: float
    validator_mib: int


def read_package(folder: Path) -> Package:
    path = folder / "problem.yaml"
    if not path.is_file():
        raise UsageError(f"{folder} is not an ICPC package: it has no problem.yaml")
    settings = read_yaml(path)
    version = str(settings.get("problem_format_version") or "legacy")
    if version not in (*_LEGACY_VERSIONS, *_NEW_VERSIONS):
        raise UsageError(f"{path}: format version '{version}' is not supported; legacy and 2025-09 are")
    legacy = version in _LEGACY_VERSIONS
    _refuse_unsupported(folder, settings)
    limits = mapping(settings.get("limits"), f"{path}: limits")
    factors = limits | mapping(limits.get("time_multipliers"), f"{path}: time_multipliers")

    def limit(name: str, default: float) -> float:
        value = factors.get(name)
        if value is not None and (type(value) not in (int, float) or not 0 < value <= 2**20):
            raise UsageError(f"{path}: {name} must be a positive number, not {value!r}")
        return float(value or default)

    flags = words(settings.get("validator_flags"), path)
    tests = tuple(test for group in ("sample", "secret") for test in _tests(folder / "data", group, flags))
    if not tests:
        raise UsageError(f"{folder}: there is no .in file in data/sample or data/secret")
    return Package(
        folder,
        legacy,
        _validator(folder),
        tests,
        time_limit=limit("time_limit", 0) or None,
        time_factor=limit("time_multiplier", 5) if legacy else limit("ac_to_time_limit", 2),
        time_step=limit("time_resolution", 1),
        memory_mib=math.ceil(limit("memory", 2048)),
        validator_seconds=limit("validation_time", 60),
        validator_mib=math.ceil(limit("validation_memory", 2048)),
    )


def read_yaml(path: Path) -> dict[Any, Any]:
    """A file that is absent or empty sets nothing."""
    try:
        return mapping(yaml.safe_load(read_text(path)) if path.exists() else None, str(path))
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UsageError(f"{path}{line}: this is not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise UsageError(f"{path}: this is not valid YAML: {error}") from None


def mapping(value: Any, place: str) -> dict[Any, Any]:
    if not isinstance(value, dict | None):
        raise UsageError(f"{place} must hold 'key: value' lines")
    return value or {}


def words(value: Any, path: Path) -> list[str]:
    """Legacy packages write a list of words as one text."""
    items = value if isinstance(value, list) else [] if value is None else str(value).split()
    if any(isinstance(item, list | dict) for item in items):
        raise UsageError(f"{path}: expected a flat list of words")
    return list(map(str, items))


def visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if not path.name.startswith((".", "__MACOSX", "__pycache__")))


def _refuse_unsupported(folder: Path, settings: dict[Any, Any]) -> None:
    path = folder / "problem.yaml"
    kinds = words(settings.get("type"), path) + words(settings.get("validation"), path)
    present = {
        "scoring problems": "scoring" in kinds or "score" in kinds,
        "multi-pass problems": "multi-pass" in kinds,
        "submit-answer problems": "submit-answer" in kinds,
        "problems that are not interactive": "interactive" not in kinds,
        "constants": settings.get("constants"),
        "include/ folders": visible(folder / "include"),
        "static validators": visible(folder / "static_validator"),
        ".files folders of test cases": any((folder / "data").rglob("*.files")),
    }
    for feature, is_used in present.items():
        if is_used:
            raise UsageError(f"{folder}: {feature} are not supported")


def _validator(folder: Path) -> Path:
    found = (
        [folder / "output_validator"] if visible(folder / "output_validator") else visible(folder / "output_validators")
    )
    if len(found) != 1:
        raise UsageError(f"{folder}: an interactive package needs one output validator, and has {len(found)}")
    return found[0]


def _inputs(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """A group may be a link to another."""
    if folder.resolve() in above:
        raise UsageError(f"{folder}: this link leads to a folder that holds it")
    for path in sorted(visible(folder), key=lambda path: path.name.removesuffix(".in")):
        if path.is_dir():
            yield from _inputs(path, (*above, folder.resolve()))
        elif path.suffix == ".in":
            yield path


def _tests(data: Path, group: str, flags: list[str]) -> Iterator[Test]:
    for path in _inputs(data / group):
        if not path.exists():
            raise UsageError(f"{path}: this link leads nowhere")
        folders = [parent for parent in reversed(path.parents) if parent.is_relative_to(data)]
        files = [parent / name for parent in folders for name in ("testdata.yaml", "test_group.yaml")]
        arguments: list[str] = []
        for file in [*files, path.with_suffix(".yaml")]:  # The nearest setting wins.
            settings = read_yaml(file)
            if settings.get("args"):
                raise UsageError(f"{file}: arguments for the submission are not supported")
            for key in {"output_validator_flags", "output_validator_args"} & set(settings):
                arguments = words(settings[key], file)
        answer = path.with_suffix(".ans")
        name = printable(path.relative_to(data).with_suffix("").as_posix())
        yield Test(name, path, answer if answer.is_file() else None, (*flags, *arguments))
