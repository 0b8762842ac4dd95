"""Finished work, appended a line at a time, so that a killed run resumes where it was."""

import fcntl
import json
import os
import secrets
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from judge.core.errors import UsageError
from judge.core.problem import Picture
from judge.core.results import CaseResult
from judge.core.text import decode
from judge.core.verdicts import Verdict

FORMAT = 1
NAME = "journal.jsonl"


def draw_seed() -> int:
    return secrets.randbits(53)  # as much as every JSON reader keeps exactly


class Journal:
    """Also the lock on the results folder, and the keeper of the seed for a lab that names none."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / NAME
        self.results: dict[str, CaseResult] = {}
        try:
            self._file = os.fdopen(os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600), "r+b", 0)
        except OSError as error:
            raise UsageError(f"{self._path}: {error.strerror}") from None
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self.seed = self._load()
        except BaseException as error:
            self._file.close()
            if isinstance(error, BlockingIOError):
                raise UsageError(f"another 'judge grade' is writing to {folder}") from None
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._file.close()

    def add(self, key: str, result: CaseResult) -> None:
        self.results[key] = result
        if result.verdict is not Verdict.JE:  # The next run tries that case again.
            self._append({"key": key, "result": asdict(result)})

    def _append(self, record: dict[str, Any]) -> None:
        self._file.write(json.dumps(record).encode() + b"\n")

    def _load(self) -> int:
        data = self._file.read()
        header, *lines = decode(data).split("\n")
        if not data:
            seed = draw_seed()
            self._append({"format": FORMAT, "seed": seed})
            return seed
        try:
            version, seed = (int(json.loads(header)[name]) for name in ("format", "seed"))
        except (ValueError, LookupError, TypeError):
            raise UsageError(f"{self._path}, line 1: this is not a grading journal; use another --out") from None
        if version > FORMAT:
            raise UsageError(f"{self._path}: its format {version} is newer than this judge's {FORMAT}")
        for line in lines:
            try:
                record = json.loads(line)
                self.results[record["key"]] = _parse_result(record["result"])
            except (ValueError, LookupError, TypeError):
                continue  # A kill cut this line, so its case runs again.
        if not data.endswith(b"\n"):
            self._file.write(b"\n")
        return seed


def _parse_result(fields: dict[str, Any]) -> CaseResult:
    fields["verdict"] = Verdict(fields["verdict"])
    fields["dialogue"] = tuple(map(tuple, fields["dialogue"]))
    fields["picture"] = fields["picture"] and Picture(**fields["picture"])
    return CaseResult(**fields)
