"""R, pandas and MATLAB print a wide matrix as blocks of columns, one below another. This joins them."""

from __future__ import annotations

import re

from judge.core.errors import BadInput
from judge.problems.grids.lines import Line

_MATLAB_HEADING = re.compile(r"\s*Columns? [0-9]+(?: (?:through|to|and) [0-9]+)?:?\s*")
_R_HEADING = re.compile(r"(?:\s*\[,[0-9]+\])+\s*|(?:\s+[VX][0-9]+)+\s*")
_R_LABEL = re.compile(r"^\s*\[([0-9]+),\]")
_PANDAS_LABEL = r"\s*\S+(?: \S+)*"  # Two spaces end it.


def joined_blocks(lines: list[Line]) -> list[Line]:
    """Other texts stay as they are, but for R's row labels, whose commas would split them."""
    lines = [
        Line(number, _R_LABEL.sub(r"row\1", text)) if "[" in text else Line(number, text) for number, text in lines
    ]
    if starts := [index for index, line in enumerate(lines) if _MATLAB_HEADING.fullmatch(line.text)]:
        return lines[: starts[0]] + _side_by_side(lines, starts, label="")
    starts = [index for index, line in enumerate(lines) if _R_HEADING.fullmatch(line.text)]
    continued = [index for index, line in enumerate(lines) if line.text.rstrip().endswith(" \\")]
    if continued:  # pandas marks each heading but the last.
        height = next((i for i, line in enumerate(lines[continued[0] + 1 :], 1) if line.text.startswith("  ")), 0)
        starts = list(range(continued[0], len(lines), height)) if height else []
    if len(starts) < 2:
        return lines
    return lines[: starts[0]] + _side_by_side(lines, starts, label=_PANDAS_LABEL if continued else r"\s*\S+")


def _side_by_side(lines: list[Line], starts: list[int], label: str) -> list[Line]:
    blocks = [lines[start + 1 : end] for start, end in zip(starts, [*starts[1:], len(lines)])]
    for start, block in zip(starts, blocks):
        if len(block) != len(blocks[0]):
            message = f"this block of columns has {len(block)} rows, and the first has {len(blocks[0])}"
            raise BadInput(message, lines[start].number)
    rows = []
    for pieces in zip(*blocks):
        cells = [cell for piece in pieces for cell in re.sub(f"^{label}", "", piece.text).split()]
        rows.append(Line(pieces[0].number, " ".join(cells)))
    return rows
