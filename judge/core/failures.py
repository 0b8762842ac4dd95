"""Turns an exception in the judge or in a plug-in into a message."""

from __future__ import annotations

import os
import traceback
from pathlib import Path

from judge.core.errors import JudgeError
from protocols.violations import printable

_OWN_CODE = tuple(f"{Path(__file__).parents[2] / package}{os.sep}" for package in ("judge", "protocols"))
_MAX_FRAMES = 20


def describe_failure(error: BaseException) -> str:
    """The traceback. If it passes through a plug-in, only the plug-in's own frames are shown."""
    if isinstance(error, JudgeError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    shown = [frame for frame in frames if _is_foreign(frame.filename)] or frames
    summary = traceback.format_exception_only(type(error), error)
    lines = ["Traceback (most recent call last):\n", *traceback.format_list(shown[-_MAX_FRAMES:]), *summary]
    return printable(f"{summary[-1].strip()}\n{''.join(lines)}".rstrip())


def _is_foreign(filename: str) -> bool:
    return not filename.startswith((*_OWN_CODE, "<")) and "click" not in Path(filename).parts
