"""Errors that are not the contestant's."""

from __future__ import annotations


class UsageError(ValueError):
    """The user asked for something impossible, or gave a bad file. Exit status 2."""


class BadInput(ValueError):
    """The text of an instance is illegal or ambiguous."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class JudgeError(Exception):
    """The judge, a plug-in or an outside interactor failed. Exit status 3."""
