"""The points that a testlib interactor or checker gives. Its exit status alone does not show them."""

from __future__ import annotations

import math
import re

from judge.core.facts import Ending

POINTS_STATUS = 7  # of quitp
_PARTIAL_BASES = (0, 50)  # _pc(n) exits with n, or with n + 50 if it was built with -DTESTSYS
_GIVES_POINTS = r"partially correct \((?P<partial>\d{1,9})\)|points (?P<points>\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)(?!\S)"
# A program's words may be quoted in a rejection, so the other openings are listed too, and the last one counts.
_GIVES_NONE = "ok |wrong answer |wrong output format |unexpected eof |FAIL "
_AT_LINE_START = re.compile(f"^(?:{_GIVES_POINTS}|{_GIVES_NONE})", re.MULTILINE)
_ANYWHERE = re.compile(rf"{_GIVES_POINTS}|\bok ")


def points_given(ending: Ending) -> float | None:
    """None unless it ended with `_pc(n)` or `quitp`."""
    closings = list(_AT_LINE_START.finditer(ending.stderr))
    if not closings and ending.status in (0, POINTS_STATUS):  # With another status, such words could be a quote.
        # Debug output may have left its line open, so the message starts inside a line.
        closings = list(_ANYWHERE.finditer(ending.stderr))
        closings = [words for words in closings if _fits(words, ending.status)][:1]
    if ending.stopped or ending.crashed or not closings:
        return None
    partial, points = closings[-1].group("partial", "points")
    if partial and (ending.status - int(partial)) % 256 in _PARTIAL_BASES:
        return float(partial)
    if points and ending.status == POINTS_STATUS and math.isfinite(float(points)):
        return float(points)
    return None


def _fits(words: re.Match[str], status: int) -> bool:
    """Debug output may hold such words too, but the real message goes with the exit status."""
    return bool(words["points"]) == (status == POINTS_STATUS)
