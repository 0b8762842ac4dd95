"""Text as people's editors save it, and long lists in messages."""

from __future__ import annotations

import codecs
from collections.abc import Sequence


def decode(data: bytes) -> str:
    """Undo any byte-order mark, UTF-16 and kind of line ending. What is not Unicode is taken as Windows-1252."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        text = data.decode("utf-32", "replace")
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace")
    elif b"\0" in data[:2] and len(data) % 2 == 0:
        text = data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", "replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").removesuffix("\x1a")


def first_few(items: Sequence[object], most: int) -> str:
    """As in "a, b, c and 7 more"."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more
