"""Writes settings as TOML, in the layout that people give lab files."""

import json
import re
from typing import Any

from judge.core.results import FORMAT


def toml_text(fields: dict[str, Any]) -> bytes:
    lines = [f"# Written by interactive-judge, format {FORMAT}."]
    lines += _pairs({name: value for name, value in fields.items() if name not in ("language", "group")})
    for name, table in fields.get("language", {}).items():
        lines += ["", f"[language.{_key(name)}]", *_pairs(table)]
    for table in fields.get("group", ()):
        lines += ["", "[[group]]", *_pairs(table)]
    return "\n".join([*lines, ""]).encode("utf-8", "replace")


def _pairs(table: dict[str, Any]) -> list[str]:
    return [f"{_key(name)} = {_value(value)}" for name, value in table.items()]


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_pairs(value))} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")  # JSON allows that one raw.
