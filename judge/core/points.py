"""The points that a testlib interactor or checker gives. Its exit status alone does not show them."""

from __future__ import annotations

import math
import re

from judge.core.facts import Ending

POINTS_STATUS = 7  # of quitp
_PARTIAL_BASES = (0, 50)  # _pc(n) exits with n, or with n + 50 if it was built with -DTESTSYS
_PARTIAL = r"partially correct \((?P<partial>\d{1,9})\)"
_POINTS = r"points (?P<points>\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)(?!\S)"
# Each pattern finds the lines where testlib's message may start, and the last such line counts. A rejection may quote a
# program's words, so the other openings are listed too.
_AT_LINE_START = f"^(?:{_PARTIAL}|{_POINTS}|ok |wrong answer |wrong output format |unexpected eof |FAIL )"
# With these statuses it is no rejection. So the message may also follow debug output that has left its line open.
_BY_STATUS = {
    0: rf"^ok |^(?:(?!\bok ).)*?{_PARTIAL}",
    POINTS_STATUS: f"^.*?(?:{_PARTIAL}|{_POINTS})",
}


def points_given(ending: Ending) -> float | None:
    """None unless it ended with `_pc(n)` or `quitp`."""
    closings = list(re.finditer(_BY_STATUS.get(ending.status, _AT_LINE_START), ending.stderr, re.MULTILINE))
    if ending.stopped or ending.crashed or not closings:
        return None
    found = closings[-1].groupdict()
    partial, points = found["partial"], found.get("points")
    if partial and (ending.status - int(partial)) % 256 in _PARTIAL_BASES:
        return float(partial)
    if points and ending.status == POINTS_STATUS and math.isfinite(float(points)):
        return float(points)
    return None
