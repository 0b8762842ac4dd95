"""A unit of work for a worker: plain data with one method, so that any executor could carry it."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from judge.core.errors import JudgeError
from judge.core.results import Turn
from protocols.violations import printable

Result = TypeVar("Result")
Listen = Callable[[Turn], None]

_OWN_CODE = tuple(f"{Path(__file__).parents[2] / package}/" for package in ("judge", "protocols"))


class Job(ABC, Generic[Result]):
    @abstractmethod
    def execute(self, listen: Listen) -> Result:
        """Runs in a worker. What is passed to `listen` reaches the pool's listener at once."""

    def failed(self, reason: str) -> Result:
        """Runs in the caller, when `execute` raised or its worker died."""
        raise JudgeError(reason)


def describe_failure(error: BaseException) -> str:
    """The traceback, cut down to a plug-in author's own frames where there are some."""
    if isinstance(error, JudgeError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    foreign = [f for f in frames if not f.filename.startswith((*_OWN_CODE, "<")) and "/click/" not in f.filename]
    summary = traceback.format_exception_only(error)
    lines = ["Traceback (most recent call last):\n", *traceback.format_list((foreign or frames)[-20:]), *summary]
    return printable(f"{summary[-1].strip()}\n{''.join(lines)}".rstrip())
