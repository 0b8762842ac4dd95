"""The language tables of a lab and of `judge.toml` as one set, with the files that they name."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from judge.languages.configuring import SETTINGS_FILE, Tables, read_tables
from judge.languages.flags import paths_in, split_words
from judge.tables import read_toml
from judge.tasks.task import files_under

LANGUAGE_FOLDER = "languages"
# A flag such as -I. names the lab's whole folder, with its solutions and hidden tests.
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tcc", ".tpp")
_LIBRARIES = (".a", ".so", ".dylib", ".dll", ".lib", ".rlib", ".jar", ".class")


def public_languages(lab_file: Path, warn: Callable[[str], None]) -> tuple[Tables, dict[str, Path]]:
    tables: Tables = {}
    files: dict[str, Path] = {}
    for source in filter(Path.is_file, (Path(SETTINGS_FILE), lab_file)):
        home, written = source.absolute().parent, read_toml(source).get("language", {})
        copier = _Copier(home, files, warn)
        for own, (key, resolved) in zip(written.values(), read_tables(written, home).items(), strict=True):
            tables[key] = tables.get(key, {}) | copier.table(own, resolved)
    return tables, files


class _Copier:
    def __init__(self, home: Path, files: dict[str, Path], warn: Callable[[str], None]) -> None:
        self._home, self._files, self._warn = home, files, warn

    def table(self, written: dict[str, Any], resolved: dict[str, Any]) -> dict[str, Any]:
        """In `resolved`, the relative paths of `written` are absolute."""
        table = dict(resolved)
        if "tool" in table:
            table["tool"] = self._word(written["tool"], table["tool"], [table["tool"]])
        for name in table.keys() & {"flags", "compile", "run"}:
            words = split_words(written[name]) if isinstance(written[name], str) else written[name]
            paths = paths_in(table[name]) if name == "flags" else table[name][:1]
            table[name] = [self._word(*pair, paths) for pair in zip(words, table[name], strict=True)]
        return table

    def _word(self, written: str, resolved: str, paths: list[str]) -> str:
        path = max((path for path in paths if os.path.isabs(path) and resolved.endswith(path)), key=len, default=None)
        if path is None:
            return written
        if written == resolved or written.startswith("~") or not os.path.exists(path):
            self._warn(f"a language table names {path}, which other machines may not have")
            return written
        return resolved.removesuffix(path) + self._copy(Path(path))

    def _copy(self, path: Path) -> str:
        steps = Path(os.path.relpath(path, self._home)).parts
        place = "/".join([LANGUAGE_FOLDER, *("_" if step == ".." else step for step in steps)])
        if path.is_file():
            self._files[place] = path
            return place
        for file in files_under(path):
            if file.suffix.lower() in _HEADERS + _LIBRARIES:
                self._files[f"{place}/{file.relative_to(path).as_posix()}"] = file
        return place
