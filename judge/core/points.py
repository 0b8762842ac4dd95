"""The points that a testlib interactor or checker gives. Its exit status alone does not show them."""

from __future__ import annotations

import math
import re

from judge.core.facts import Ending

POINTS_STATUS = 7  # of quitp
_PARTIAL_BASES = (0, 50)  # _pc(n) exits with n, or with n + 50 if it was built with -DTESTSYS
# A program's words may be quoted in a rejection, so the other openings are listed too, and the last one counts.
_CLOSING_WORDS = (
    r"(?:partially correct \((?P<partial>\d{1,9})\)|points (?P<points>\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)(?!\S)"
    r"|ok |wrong answer |wrong output format |unexpected eof |FAIL )"
)
_AT_LINE_START = re.compile(f"^{_CLOSING_WORDS}", re.MULTILINE)
_FIRST_IN_LINE = re.compile(f"^.*?{_CLOSING_WORDS}", re.MULTILINE)


def points_given(ending: Ending) -> float | None:
    """None unless it ended with `_pc(n)` or `quitp`."""
    # Debug output may have left its line open. With another status, such words could be a quote in a rejection.
    pattern = _FIRST_IN_LINE if ending.status in (0, POINTS_STATUS) else _AT_LINE_START
    closings = list(pattern.finditer(ending.stderr))
    if ending.stopped or ending.crashed or not closings:
        return None
    partial, points = closings[-1].group("partial", "points")
    if partial and (ending.status - int(partial)) % 256 in _PARTIAL_BASES:
        return float(partial)
    if points and ending.status == POINTS_STATUS and math.isfinite(float(points)):
        return float(points)
    return None
