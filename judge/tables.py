"""Reads the TOML files that users write, and names any mistake in their keys."""

import difflib
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from judge.core.errors import UsageError
from judge.files import read_text

TEXT, NUMBER, FLAG, LIST, TABLE = "text", "a number", "true or false", "a list", "a table"
_KINDS = {str: TEXT, int: NUMBER, float: NUMBER, bool: FLAG, list: LIST, dict: TABLE}
MAX_SETTINGS_MIB = 1
# tomllib takes quadratic time and memory over the parts of one key.
_LONG_DOTTED_KEY = re.compile(
    r"""(?:^|[{,])[ \t\[]{0,99}+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){32}""", re.M
)


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib  # Few runs read TOML, and every run would wait for the import.

    text = read_text(path, MAX_SETTINGS_MIB)
    if _LONG_DOTTED_KEY.search(text):
        raise UsageError(f"{path}: a key is nested too deeply")
    try:
        fields = tomllib.loads(text)
        _check_digits(fields)
    except RecursionError:
        raise UsageError(f"{path}: the values are nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: this is not valid TOML: {error}") from None
    except ValueError:
        raise UsageError(f"{path}: a number has too many digits") from None
    return fields


def _check_digits(value: object) -> None:
    """Python can neither print a huge integer nor turn it into a float."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check_digits(item)
    elif isinstance(value, int) and abs(value) > 10**100:
        raise ValueError


def check_keys(fields: dict[str, Any], kinds: Mapping[str, str], required: tuple[str, ...] = ()) -> None:
    """Where a list is wanted, a single value is turned into a list of one."""
    for name, value in fields.items():
        if name not in kinds:
            close = difflib.get_close_matches(name, kinds, 1)
            advice = f"did you mean '{close[0]}'?" if close else f"the keys are {', '.join(kinds)}"
            raise UsageError(f"there is no key '{name}'; {advice}")
        kind = _KINDS.get(type(value))
        if kinds[name] == LIST and kind in (TEXT, NUMBER):
            fields[name] = [value]
        elif kind != kinds[name]:
            raise UsageError(f"'{name}' must be {kinds[name]}, not {value!r}")
    for name in required:
        if fields.get(name) in (None, "", []):
            raise UsageError(f"'{name}' is {'empty' if name in fields else 'missing'}")


def list_of(kind: type, fields: Mapping[str, Any], name: str) -> list[Any]:
    """The items of a list whose key has been checked. They must all be whole numbers, or all be text."""
    items: list[Any] = fields.get(name, [])
    for item in items:
        if type(item) is not kind:
            raise UsageError(f"{name} must list {'whole numbers' if kind is int else 'text in quotes'}, not {item!r}")
    return items


@contextmanager
def within(place: object) -> Iterator[None]:
    """Put `place` before the message of any `UsageError`."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{place}: {error}") from None
