"""Which files make up a program, and where it starts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from judge.core.errors import UsageError
from judge.core.text import decode
from judge.languages.table import ENDINGS, Language, language_of

HEADERS = (".h", ".hpp", ".hh", ".hxx", ".inc")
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
        for path in found:
            found += [other for other in dict.fromkeys(_references(path, self.language)) if other not in found]
        return found


def read_source(path: Path) -> str:
    return decode(path.read_bytes())


def find_sources(path: Path) -> Sources:
    """`path` is a source file, or a folder with one program in it at any depth."""
    path = path.absolute()
    if not path.is_dir():
        language = language_of(path)
        assert language
        return Sources(language, path)
    languages = {file: found for file in sorted(path.rglob("*")) if file.is_file() and (found := language_of(file))}
    if not languages:
        raise UnclearProgram(NO_SOURCE)
    used = {other for file, language in languages.items() for other in _references(file, language)}
    roots = [file for file in languages if file.resolve() not in used and file.name != "__init__.py"]
    starts = [file for file in roots if _can_start(file, languages[file])] or roots or list(languages)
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


def _references(path: Path, language: Language) -> Iterator[Path]:
    names = re.findall(language.local_reference, read_source(path)) if language.local_reference else []
    for name in names:
        for spelling in (name, name + language.suffixes[0], f"{name}/mod.rs"):
            try:
                other = (path.parent / spelling).resolve()
                if other.is_file() and other != path.resolve():
                    yield other
            except (OSError, ValueError):  # not a possible file name
                continue
