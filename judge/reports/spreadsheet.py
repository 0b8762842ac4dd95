"""CSV files that a spreadsheet opens rightly, and in which users' text stays text."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from judge.files import write_text
from protocols.violations import printable


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    buffer = io.StringIO()
    csv.writer(buffer).writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    text = buffer.getvalue()
    # Excel needs the mark to read accents rightly, and scripts trip over it, so it is there only when needed.
    write_text(path, text, "utf-8" if text.isascii() else "utf-8-sig")


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, and in some countries a semicolon starts a cell."""
    pieces = printable(cell).replace("\n", "\\n").split(";")
    return ";".join(f"'{piece}" if piece.lstrip(' "').startswith(("=", "+", "-", "@")) else piece for piece in pieces)
