"""A package's YAML files and folder listings."""

from pathlib import Path
from typing import Any

import yaml

from judge.core.errors import UsageError
from judge.files import read_text
from judge.tables import MAX_SETTINGS_MIB

_MAX_DEPTH = 32
_MAX_VALUES = 50_000
_MAX_NUMBER_LENGTH = 100


class _Loader(yaml.SafeLoader):
    """Counts an alias as all that it stands for, so that a small file cannot grow into a huge value."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth = 0
        self._values = 0
        self._characters = 0

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        is_alias = self.check_event(yaml.AliasEvent)
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise self._past_limit(f"values are nested more than {_MAX_DEPTH} deep")
        node = super().compose_node(parent, index)
        self._depth -= 1
        self._count(node, self._depth, with_contents=is_alias)
        return node

    def _count(self, node: yaml.Node, depth: int, with_contents: bool) -> None:
        self._values += 1
        self._characters += len(node.value)
        if depth > _MAX_DEPTH or node.end_mark is None:  # The second is an alias inside its own anchor.
            raise self._past_limit(f"aliases nest values more than {_MAX_DEPTH} deep")
        if self._values > _MAX_VALUES or self._characters > MAX_SETTINGS_MIB << 21:
            raise self._past_limit(f"with its aliases written out, the file is too large (over {_MAX_VALUES:,} values)")
        if with_contents and isinstance(node, yaml.CollectionNode):
            parts = [part for pair in node.value for part in pair] if isinstance(node, yaml.MappingNode) else node.value
            for part in parts:
                self._count(part, depth + 1, with_contents)

    def _past_limit(self, cause: str) -> UsageError:
        return UsageError(f"line {self.line + 1}: {cause}")

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        """A value that is not what it looks like, such as the date 2025-13-45, stays text."""
        if not isinstance(node, yaml.ScalarNode):
            return super().construct_object(node, deep)
        if len(node.value) > _MAX_NUMBER_LENGTH:
            return node.value
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, OverflowError):
            self.recursive_objects.pop(node, None)
            return node.value


def read_yaml(path: Path) -> dict[Any, Any]:
    """A file that is absent or empty sets nothing."""
    if not path.exists():
        return {}
    text = read_text(path, MAX_SETTINGS_MIB)
    try:
        settings = yaml.load(text, _Loader)
    except UsageError as error:
        raise UsageError(f"{path}, {error}") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UsageError(f"{path}{line}: this is not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, TypeError, OverflowError, RecursionError) as error:
        raise UsageError(f"{path}: this is not valid YAML: {error}") from None
    return mapping(settings, str(path))


def mapping(value: Any, place: str) -> dict[Any, Any]:
    if not isinstance(value, dict | None):
        raise UsageError(f"{place} must hold 'key: value' lines")
    return value or {}


def words(value: Any, path: Path) -> list[str]:
    """Legacy packages write a list of words as one text."""
    items = value if isinstance(value, list) else [] if value is None else str(value).split()
    if isinstance(value, dict) or any(isinstance(item, list | dict) for item in items):
        raise UsageError(f"{path}: expected a flat list of words")
    return list(map(str, items))


def visible(folder: Path) -> list[Path]:
    """Leaves out what is hidden or switched off, and editors' backups."""
    paths = [path for path in folder.glob("*") if not path.name.startswith((".", "-", "#", "__MACOSX", "__pycache__"))]
    return sorted(path for path in paths if not path.name.endswith((".disabled", "~")))
