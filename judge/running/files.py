"""Reads users' files with errors that name the cause, and writes ours whole or not at all."""

import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from judge.core.errors import BadInput, UsageError
from judge.core.problem import AnyProblem
from judge.core.text import decode
from protocols.violations import Violation

MAX_FILE_MIB = 1024


def read_text(path: Path) -> str:
    limit = MAX_FILE_MIB << 20
    try:
        with path.open("rb") as file:
            data = b"" if os.fstat(file.fileno()).st_size > limit else _read_up_to(file, limit + 1)
            if len(data) > limit or os.fstat(file.fileno()).st_size > limit:
                raise UsageError(f"{path}: the file is larger than {MAX_FILE_MIB} MiB")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    return decode(data)


def _read_up_to(file: Any, limit: int) -> bytes:
    data = bytearray()
    while len(data) < limit and (chunk := file.read(1 << 20)):
        data += chunk
    return bytes(data)


def read_instances(problem: AnyProblem, path: Path) -> tuple[list[Any], list[str]]:
    """The instances in an input file, and warnings about them."""
    try:
        instances = problem.parse_file(read_text(path))
    except UsageError:
        raise
    except (ValueError, Violation) as error:
        line = f", line {error.line}" if isinstance(error, BadInput) and error.line else ""
        raise UsageError(f"{path}{line}: {error}") from None
    warnings = []
    for number, hidden in enumerate(instances, 1):
        if not 1 <= problem.size(hidden) <= problem.max_n:
            raise UsageError(f"{path}: N must be from 1 to {problem.max_n:,}, not {problem.size(hidden):,}")
        if warning := problem.warning(hidden):
            warnings.append(f"{path}{f', case {number}' if len(instances) > 1 else ''}: {warning}")
    return instances, warnings


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    data = text.encode(encoding)
    try:
        if not os.path.isdir(path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
        if os.path.lexists(path) and not stat.S_ISREG(os.lstat(path).st_mode):  # such as /dev/stdout
            path.write_bytes(data)
            return
        draft = os.path.join(path.parent, f".{os.getpid()}-{id(data)}.part")
        with open(draft, "wb") as file:
            file.write(data)
        os.replace(draft, path)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def require_folder(path: Path) -> None:
    """Refuse now, before any work is done, a folder that could not be made or written later."""
    nearest = next(place for place in [path.absolute(), *path.absolute().parents] if os.path.exists(place))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise UsageError(f"cannot write in {path}: {nearest} is {'read-only' if nearest.is_dir() else 'a file'}")


def make_folder(path: Path) -> None:
    require_folder(path)
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot make the folder {path}: {error.strerror}") from None


def make_empty_folder(path: Path) -> None:
    make_folder(path)
    if any(path.iterdir()):
        raise UsageError(f"{path} is not empty, and is left as it is; name a new folder")


def file_name(name: str) -> str:
    """`name` as one harmless part of a path."""
    return re.sub(r"[^\w.-]+", "_", name).strip("._").encode()[:160].decode(errors="ignore") or "unnamed"


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with a number added to each repeat."""
    taken: dict[str, str] = {}
    for name in names:
        candidate, number = name, 1
        while candidate.casefold() in taken:
            number += 1
            candidate = f"{name}-{number}"
        taken[candidate.casefold()] = candidate
    return list(taken.values())
