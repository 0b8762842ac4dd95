"""Which files make up a program, and where it starts."""

import ast
import os
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from judge.core.errors import UsageError
from judge.core.text import decode
from judge.languages.table import ENDINGS, Language, language_of

_HEADERS = (".h", ".hpp", ".hh", ".hxx", ".inc")
_LITTER = {"__macosx", "__pycache__", "node_modules", "venv", "site-packages", "cmakefiles", "thumbs.db", "desktop.ini"}
_OWN_TEST = re.compile(r"(^|/)(tests?/|test_[^/]*$)|(_test|\.test|[a-z]Tests?)\.\w+$")
NO_SOURCE = f"there is no source file ({ENDINGS})"


class UnclearProgram(UsageError):
    """A folder holds no program, or several."""


@dataclass(frozen=True)
class Sources:
    language: Language
    main: Path
    others: tuple[Path, ...] = ()  # to name to the compiler as well
    folder: Path | None = None  # if the program is a whole folder

    def files(self) -> list[Path]:
        """All that a build depends on."""
        found = [self.main, *self.others]
        if self.folder:  # Not every way to name another file is known, so all count.
            found += [file for file in _files_in(self.folder) if file not in found and is_source(file)]
        for path in filter(is_source, found):  # An `#include` may name any file at all, so others are not opened.
            found += [other for other in dict.fromkeys(_references(path, self.language)) if other not in found]
        return found


def is_source(path: str | Path) -> bool:
    return bool(language_of(path)) or str(path).lower().endswith(_HEADERS)


def is_litter(name: str) -> bool:
    """What systems, editors and build tools leave among a program's files."""
    return name.startswith(".") or name.lower() in _LITTER


def read_source(path: Path) -> str:
    return decode(path.read_bytes())


def find_sources(path: Path, preferred: str = "__main__.py") -> Sources:
    """`path` is a source file, or a folder with one program in it at any depth."""
    path = path.absolute()
    if not path.is_dir():
        language = language_of(path)
        assert language
        return Sources(language, path)
    languages = {file: found for file in _files_in(path) if (found := language_of(file))}
    tests = {file for file in languages if _OWN_TEST.search(file.relative_to(path).as_posix())}
    languages = {file: found for file, found in languages.items() if file not in tests} or languages
    if not languages:
        raise UnclearProgram(NO_SOURCE)
    used = {other for file, language in languages.items() for other in _references(file, language)}
    roots = [file for file in languages if file.resolve() not in used and file.name != "__init__.py"]
    starts = [file for file in roots if _can_start(file, languages[file])] or roots or list(languages)
    starts = [file for file in starts if file.name in (preferred, "__main__.py")] or starts
    copies = [file for file in starts[1:] if file.read_bytes() == starts[0].read_bytes()]
    starts, roots = ([file for file in files if file not in copies] for files in (starts, roots))
    if len(starts) > 1:
        names = ", ".join(str(file.relative_to(path)) for file in starts[:6])
        raise UnclearProgram(f"it is ambiguous which of {len(starts)} files is the program: {names}")
    [main] = starts
    language = languages[main]
    others = [file for file in roots if file != main and languages[file] is language and language.compiles_together]
    return Sources(language, main, tuple(others), path)


def without_comments(source: str) -> str:
    """For the languages whose comments are C's."""
    return re.sub(r'("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?(?:\*/|\Z)', r"\1", source, flags=re.DOTALL)


def _can_start(path: Path, language: Language) -> bool:
    source = read_source(path)
    return bool(source.strip() and re.search(language.entry_point, without_comments(source)))


def _files_in(folder: Path) -> list[Path]:
    found: list[Path] = []
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not is_litter(name)]
        found += [Path(parent, name) for name in names if not is_litter(name)]
    return sorted(filter(Path.is_file, found))


def _references(path: Path, language: Language) -> Iterator[Path]:
    source, ending = read_source(path), language.suffixes[0]
    names = re.findall(language.local_reference, source) if language.local_reference else []
    for name in _python_imports(source) if language.key == "python" else names:
        for spelling in (name, name + ending, f"{name}/__init__.py", f"{name}/mod.rs", f"{path.stem}/{name}.rs"):
            try:
                other = (path.parent / spelling).resolve()
                if other.is_file() and other != path.resolve():
                    yield other
            except (OSError, ValueError):  # not a possible file name
                continue


def parse_python(source: str) -> ast.Module:
    """An empty module for what does not parse: the build names that fault."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def _python_imports(source: str) -> Iterator[str]:
    """Each module that an import may name, and each package above it, as a path."""
    for node in ast.walk(parse_python(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = getattr(node, "module", None) or ""
            for alias in node.names:
                yield from accumulate(f"{package}.{alias.name}".strip(".").split("."), "{}/{}".format)
