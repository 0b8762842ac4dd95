"""Turns a text into lines that hold something, and a line into words."""

from __future__ import annotations

import re
from typing import Callable, NamedTuple

from judge.core.errors import BadInput
from protocols.violations import excerpt, quote

SIZE = re.compile(r"\+?([0-9]+)(?:\.0*)?|[1-9]\.[0-9]{1,30}[eE]\+0?[0-9]")
# A spreadsheet writes these in its own language.
TRUTH_VALUES = {
    **dict.fromkeys(("false", "falsch", "faux", "falso"), "0"),
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero", "verdadeiro", "vero"), "1"),
}
_NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?%?"
_RUN_TOGETHER = r"[0-9.]+e[-+][0-9.]+e[-+][-+0-9.e]+"  # in columns of a fixed width that is too small
# What was meant as a cell, legal or not.
_VALUE = re.compile("|".join([_NUMBER, _RUN_TOGETHER, "nan?|-?inf", *TRUTH_VALUES]), re.IGNORECASE)
# A sign that touches what comes before it is not a comment: 40% is a cell, and a spreadsheet writes #REF! in one.
_COMMENT = re.compile(r"^\s*(?:#(?![,;\t])|%|//)|\s(?:#(?![A-Z/0]+[!?]|N/A)|//|% +[^\W\d])")
_NOTHING = re.compile(
    r'[\s,;"]*|(?=[+|:\s]*(?:--|==|__))[-=_+|:\s]*|\s*```\w*\s*|sep=.\s*|\[\d+ rows x \d+ columns\]\s*'
)
_NAMED_SIZE = re.compile(r"\s*(?:n|size)\s*[=:,;\s]\s*([0-9]+)[\s,;]*", re.IGNORECASE)
_UNNAMED_CORNER = re.compile(r'^"?Unnamed: 0"?(?=[,;\t])')  # pandas calls an empty corner so when it reads one.
_LEFT_OUT = re.compile(r"(?:^|[\s,])\.\.\.?(?:[\s,]|$)")
_PLAIN_SIGNS = {
    **dict.fromkeys(range(0x2500, 0x2580), "-"),  # the lines of a box
    **dict.fromkeys(map(ord, "│┃║┆┊"), "|"),
    ord("…"): "...",
}
_QUOTED_DECIMAL = re.compile(r'"([0-9]+),([0-9]+(?:[eE][-+][0-9]+|\s?%)?)"')
# A whole number has only zeros after a decimal comma, as in 15,00;1,00, unless it has an exponent.
_WHOLE_DECIMAL = re.compile(r'(?:^|[;\t"])[0-9]+,0+(?:[eE]\+00)?"?[;\t]|"[0-9]+,0+"|(?:^| )[0-9]+,00+ +[0-9]+,00')
_SCIENTIFIC_DECIMAL = re.compile(r'(?:^|[\s;"])[0-9],[0-9]{2,}[eE]\+[0-9]')
_MAX_TITLE_LENGTH = 100_000


class Form(NamedTuple):
    """What a problem's files may hold."""

    max_n: int
    is_cell: Callable[[str], bool]
    several: bool = False  # more matrices may follow, and a final 0
    fractions: bool = False  # every cell lies between 0 and 1
    bits: bool = False  # every cell is 0 or 1, so a row needs no spaces

    def may_hold_cells(self, line: Line) -> bool:
        """Whether a line of text ends like a row, so that skipping it could lose cells."""
        cells = [word for word in line.words()[-2:] if self.is_cell(word)]
        return len(cells) >= (1 if self.fractions else 2)

    def size(self, word: str, line: int) -> int:
        if not SIZE.fullmatch(word) or float(word) % 1 > 0:
            raise BadInput(f"expected N, a whole number from 1 to {self.max_n:,}, and found {quote(word)}", line)
        if float(word) > self.max_n:
            shown = f"{int(float(word)):,}" if float(word) < 1e15 else excerpt(word)
            raise BadInput(f"N is {shown}, and the judge takes at most {self.max_n:,}", line)
        return int(float(word))


class Line(NamedTuple):
    number: int
    text: str

    def words(self) -> list[str]:
        """Empty cells at either end are padding. One in the middle stays, as an empty word."""
        text = self.text.replace('"', "")
        if "," in text or ";" in text:
            text = text.replace(";", ",").strip(" \t,")
            if re.search(r",\s*,", text):
                return [word for cell in text.split(",") for word in cell.split() or [""]]
            text = text.replace(",", " ")
        return text.split()

    def cells(self) -> list[str]:
        words = self.words()
        if "" in words:
            raise BadInput("a cell is empty", self.number)
        return words

    def is_text(self) -> bool:
        """Whether it is a title or a note, and not numbers with a mistake in them."""
        words = self.text[:_MAX_TITLE_LENGTH].replace('"', "").replace(",", " ").replace(";", " ").split()
        if not words or not is_value(words[0]):
            return True
        return len(words) > 1 and 2 * sum(bool(re.match(r"[^\W\d]", w)) and not is_value(w) for w in words) >= len(
            words
        )


def is_value(word: str) -> bool:
    return bool(_VALUE.fullmatch(word))


def content_lines(text: str) -> list[Line]:
    """Without comments, ruled lines and the bars of a table."""
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.isascii():
            line = line.translate(_PLAIN_SIGNS)
        if ("#" in line or "%" in line or "/" in line) and (comment := _COMMENT.search(line)):
            line = line[: comment.start()]
        if _NOTHING.fullmatch(line):
            continue
        if ".." in line and _LEFT_OUT.search(line) and not re.search(r"[^\W\d]{2}", line):
            raise BadInput("'...' stands for cells that were not printed; save the whole matrix, as CSV", number)
        if "|" in line:
            line = line.strip().removeprefix("|").replace("|", ";")
        if "Unnamed" in line[:8]:
            line = _UNNAMED_CORNER.sub("", line)
        if "%" in line:
            line = re.sub(r"\s%", "%", line)
        if size := _NAMED_SIZE.fullmatch(line):
            line = size[1]
        lines.append(Line(number, line))
    return lines


def with_decimal_points(lines: list[Line], form: Form) -> list[Line]:
    if not _has_decimal_commas(lines, form):
        return lines
    if any(_QUOTED_DECIMAL.search(line.text) for line in lines):  # The other commas stand between cells.
        return [Line(number, _QUOTED_DECIMAL.sub(r"\1.\2", text)) for number, text in lines]
    return [Line(number, re.sub(r"(?<=[0-9]),(?=[0-9])", ".", text)) for number, text in lines]


def _has_decimal_commas(lines: list[Line], form: Form) -> bool:
    if not form.fractions:
        rows = [text[:200] for _, text in lines[-2:]]
        return len(rows) == 2 and all(map(_has_whole_decimals, rows))
    text = _joined(lines)
    if "," not in text or re.search(r"(?<!\w)0?\.[0-9]|\.[0-9]{1,30}[eE%]", text):
        return False
    if "%" in text:
        return not re.search(r"%,[0-9]", text)
    # No cell is 0, so a comma between a zero and a digit can only be a decimal comma.
    return bool(re.search(r'(?<![0-9])0,[0-9]|(?:^|[;\t"])[0-9],[0-9]+[eE]-[0-9]+[;\t"]', text, re.MULTILINE))


def _has_whole_decimals(row: str) -> bool:
    if _SCIENTIFIC_DECIMAL.search(row):
        return "." not in row
    return bool(_WHOLE_DECIMAL.search(row)) and not re.search(r"\d,0*[1-9]", row)


def _joined(lines: list[Line]) -> str:
    return "\n".join(line.text for line in lines)


def spaced_bits(lines: list[Line]) -> list[Line]:
    """Put spaces into rows such as 011. The first cell is 0, which tells a row from an N such as 10."""
    start = _joined(lines[:2])[:_MAX_TITLE_LENGTH]
    first_row = re.match(r"\s*(?:[1-9][0-9]*\s+)?(0[01]+)(?:\s|$)", start)
    if not first_row:
        return lines
    if len(first_row[1]) == 2 and (len(lines) > 3 or not re.fullmatch(r"\s*(2\s+)?0[01]\s+[01]{2}\s*", _joined(lines))):
        return lines  # Here 00 and 01 are numbers with a zero in front.
    spaced: list[Line] = []
    for line in lines:
        words = line.words()
        size = [words.pop(0)] if not spaced and not words[0].startswith("0") else []
        spaced.append(line if line.is_text() else Line(line.number, " ".join([*size, *"".join(words)])))
    return spaced
