"""Faults in a contestant's output, and how to quote that output safely."""

from __future__ import annotations

_IN_ORDINARY_TEXT = "\n\xa0\u202f\u3000\u200c\u200d"  # Names in many languages need these spaces and joiners.


class Violation(Exception):
    """The contestant's fault. `message` states the fact and `hint` the likely cause."""

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message)
        self.message = str(message)  # A plug-in may pass an exception or a number.
        self.hint = None if hint is None else str(hint)


class BadMessage(Violation):
    """A line that the protocol does not allow."""


class WrongAnswer(Violation):
    """A well-formed answer that is not right."""


class MalformedAnswer(WrongAnswer):
    """An answer that is wrong for every instance, such as one that repeats a number."""


class TooManyQueries(Violation):
    """One query more than the budget."""


class TooMuchOutput(Violation):
    """A line, or all output together, is longer than its limit."""


def printable(text: str | bytes, kept: str = _IN_ORDINARY_TEXT) -> str:
    """Escape all but `kept` and visible characters, so that text stays text in a terminal or file."""
    if isinstance(text, bytes):
        text = text.decode("utf-8", "surrogateescape")
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in kept else _escape(c) for c in text)


def _escape(character: str) -> str:
    if "\udc80" <= character <= "\udcff":  # a byte that was not UTF-8
        return f"\\x{ord(character) - 0xDC00:02x}"
    return character.encode("unicode_escape").decode()


def excerpt(text: str | bytes, limit: int = 60) -> str:
    """The start of `text`, on one line, with every invisible character shown."""
    return printable(text[:limit], kept="") + ("..." if len(text) > limit else "")


def quote(text: str | bytes) -> str:
    return f"'{excerpt(text)}'"
