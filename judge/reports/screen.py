"""Fits text to the user's terminal. Text for a pipe or a file is left as it is, so that it can be searched."""

import math
import os
import re
import sys
from textwrap import fill

import click

_USUAL_SIZE = os.terminal_size((80, 24))
_NARROWEST = 20
_FULL_LINE = 72  # An author who ends a line earlier than this means to end it.
_WORD = re.compile(r"[^\W\d_]{3}")
_TERM_AND_GAP = re.compile(r" +\S.*?\S {2,}(?=[^\W\d_]+ )")  # starts a row that explains a term
_QUOTED_COMMAND = re.compile(r"'judge [^']*'|`[^`]*`")
_GLUE = "\0"  # stands for a space at which a line must not break


def screen_size() -> os.terminal_size | None:
    """None unless standard output is a terminal."""
    if not (sys.__stdout__ and sys.__stdout__.isatty()):
        return None
    try:
        size = os.get_terminal_size(sys.__stdout__.fileno())
    except OSError:
        return _USUAL_SIZE
    return size if size.columns and size.lines else _USUAL_SIZE


def rows_left(text: str) -> float:
    """How many rows stay free on a screen that holds this text and the shell's next prompt."""
    size = screen_size()
    if size is None:
        return math.inf
    used = sum(max(1, math.ceil(len(line) / size.columns)) for line in click.unstyle(text).split("\n"))
    return size.lines - used - 1


def wrap(text: str, margin: int = 0) -> str:
    """Break long lines of prose at words. Commands, indented code and rows of numbers stay whole."""
    size = screen_size()
    if size is None:
        return text
    width = max(_NARROWEST, size.columns - margin - 1)
    return "\n".join(_wrap_line(line, width) for line in text.split("\n"))


def reflow(text: str, margin: int = 0) -> str:
    """As `wrap`, for prose that its author has already broken into lines of some other width."""
    if screen_size() is None:
        return text
    lines: list[str] = []
    goes_on = False
    for line in text.split("\n"):
        starts_item = line.startswith(("- ", "* "))
        if goes_on and _is_prose(line) and not starts_item:
            lines[-1] += f" {line}"
        else:
            lines.append(line)
        goes_on = _is_prose(line) and len(line) >= _FULL_LINE and not line.endswith((".", ":", ";"))
    return wrap("\n".join(lines), margin)


def _is_prose(line: str) -> bool:
    return bool(_WORD.search(line)) and not line.startswith((" ", "\t", "judge "))


def _wrap_line(line: str, width: int) -> str:
    if len(click.unstyle(line)) <= width:
        return line
    term = _TERM_AND_GAP.match(line)
    if not (term or _is_prose(line)):
        return line
    hanging = " " * (term.end() if term and term.end() < width // 2 else 4 if term else 0)
    glued = _QUOTED_COMMAND.sub(lambda command: command[0].replace(" ", _GLUE), line)
    wrapped = fill(glued, width, subsequent_indent=hanging, break_long_words=False, break_on_hyphens=False)
    return wrapped.replace(_GLUE, " ")
