"""A user's flags for a compiler."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from judge.core.errors import UsageError
from judge.process.system import HOST

_FLAG_AND_PATH = re.compile(r"(-I|-L|-isystem|-iquote|-include|@|)(.*)", re.DOTALL)
_BEFORE_A_PATH = ("-I", "-L", "-isystem", "-iquote", "-include", "-cp", "-classpath")
_LINKED_FILES = (".a", ".o", ".so", ".c", ".cpp")


def split_words(text: str) -> tuple[str, ...]:
    """As a shell splits them. On Windows a backslash is part of a path."""
    if "\0" in text:
        raise UsageError(f"{text!r} holds a NUL character")
    try:
        return tuple(HOST.split(text))
    except ValueError as error:
        raise UsageError(f"cannot split {text!r} into words: {str(error).lower()}") from None


def with_full_paths(flags: Sequence[str], home: Path) -> tuple[str, ...]:
    """A compiler runs in a folder of its own, and the user means paths that start at `home`."""
    return tuple(
        start + str(home.absolute() / path) if path and os.path.exists(home / path) else start + path
        for start, path in _with_paths_apart(flags)
    )


def paths_in(flags: Sequence[str]) -> list[str]:
    return [path for _, path in _with_paths_apart(flags) if os.path.isabs(path)]


def files_in(flags: Sequence[str]) -> list[str]:
    """The files that the flags name, and each place among the user's own folders where a `-l` may find a library."""
    paths = paths_in(flags)
    folders = [*filter(os.path.isdir, paths), *filter(None, os.environ.get("LIBRARY_PATH", "").split(os.pathsep))]
    libraries = [f"lib{flag[2:]}{suffix}" for flag in flags if flag.startswith("-l") for suffix in (".a", ".so")]
    return [*paths, *(os.path.join(folder, library) for folder in folders for library in libraries)]


def names_linked_file(flags: Iterable[str]) -> bool:
    return any(flag.endswith(_LINKED_FILES) for flag in flags)


def complains_of_flag(message: str, words: Iterable[str]) -> bool:
    """Whether a tool's first lines name one of the flags among these words. Its usage text may follow them."""
    start = "\n".join(message.splitlines()[:2])
    flags = [word.partition("=")[0] for word in words if word.startswith("-") and word.strip("-")]
    return any(re.search(rf"(?<![\w-]){re.escape(flag)}(?![\w-])", start) for flag in flags)


def _with_paths_apart(flags: Sequence[str]) -> Iterable[tuple[str, str]]:
    """Each flag in two parts, of which the second is a path or empty."""
    for previous, flag in zip(("", *flags), flags, strict=False):
        match = _FLAG_AND_PATH.fullmatch(flag)
        assert match
        start, rest = match.groups()
        is_path = start or previous in _BEFORE_A_PATH or (flag.endswith(_LINKED_FILES) and not flag.startswith("-"))
        yield (start, rest) if is_path else (flag, "")
