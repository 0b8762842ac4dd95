"""A package's YAML files and folder listings."""

from pathlib import Path
from typing import Any

import yaml

from judge.core.errors import UsageError
from judge.files import read_text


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
