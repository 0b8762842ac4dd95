"""Reads a program's files into memory from a file, a folder or a zip. `fitting` keeps them within the limits."""

import errno
import hashlib
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from judge.languages.entries import BROKEN_ZIP, Entry, file_entry, in_folder, in_zip, is_zip
from judge.languages.errors import UnclearProgram
from judge.languages.fitting import Fitting
from judge.languages.known import cpp
from judge.languages.language import Sources
from judge.languages.project import made_by_tools
from judge.languages.registry import STANDARD, Languages
from judge.languages.sources import files_named

MAX_ZIP_MIB = 256
_MAX_ZIP_DEPTH = 2
_IMPOSSIBLE_NAME = (errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG)


@dataclass(frozen=True)
class Upload:
    """A program's files, by their relative paths."""

    files: dict[str, bytes]
    main: str | None = None  # set if the user named one source file, and it uses others
    languages: Languages = STANDARD
    left_out: tuple[str, ...] = ()  # files that the code names, and for which the limits leave no room

    @cached_property
    def digest(self) -> str:
        """Stored grading results are found by this, so it must stay the same from release to release."""
        text = repr(sorted(self.files.items())) + (self.main or "")
        return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:32]

    @property
    def source_files(self) -> dict[str, bytes]:
        return {name: data for name, data in self.files.items() if self.languages.is_source(name)}

    def unpack(self, folder: Path) -> None:
        """Write the files that are missing or damaged. Source files go first, so that no other can be in their way."""
        for name in sorted(self.files, key=self.languages.is_source, reverse=True):
            try:
                _restore(folder / name, self.files[name])
            except OSError as error:
                if error.errno not in _IMPOSSIBLE_NAME:
                    raise
                if self.languages.is_source(name):
                    raise UnclearProgram("a name in it is too long, or is both a file's and a folder's") from None


def _restore(file: Path, data: bytes) -> None:
    """Another judge may be reading the file, so it appears whole or not at all."""
    with suppress(FileNotFoundError):
        if file.read_bytes() == data:
            return
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{os.getpid()}.part")
    try:
        draft.write_bytes(data)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def read_upload(path: Path, languages: Languages = STANDARD) -> Upload:
    """Raises UnclearProgram for what is refused, and OSError for what cannot be read."""
    if path.is_dir():
        return read_entries(in_folder(path, skip=set()), languages)
    named = file_entry(path, path.name)
    if not languages.is_source(path):
        return read_entries([named], languages)
    # A source file brings along the files that it uses from its own folder, as it would when built in place.
    home = path.parent.resolve()
    sources = Sources(languages.of(path) or cpp.LANGUAGE, path.absolute())
    used = [file for file in files_named(sources) if file.is_relative_to(home) and not file.samefile(path)]
    upload = read_entries([named, *(file_entry(file, *file.relative_to(home).parts) for file in used)], languages)
    return replace(upload, main=named.path) if used else upload


def read_entries(entries: Iterable[Entry], languages: Languages = STANDARD) -> Upload:
    with ExitStack() as open_zips:
        listing = _Listing(open_zips, languages)
        listing.add(entries)
        made = made_by_tools([*listing.sources, *(entry.path for entry in listing.others)], languages)
        if not any(languages.of(path) for path in listing.sources if path not in made):
            listing.take_sources_saved_as_text(skip=made)
        if not listing.sources:
            if advice := languages.missing_table(entry.path for entry in listing.others):
                raise UnclearProgram(advice)
            held = ", ".join(listing.descriptions[:3])
            raise UnclearProgram(f"{languages.no_source}; it holds {held}" if held else "the submission is empty")
        fitting = Fitting(languages, made)
        fitting.take_sources(listing.sources.values())
        fitting.take_others(listing.others)
        return Upload(fitting.files, None, languages, tuple(fitting.left_out))


class _Listing:
    """Sorts entries into source files and others. A zip counts as a folder with the zip's name."""

    def __init__(self, open_zips: ExitStack, languages: Languages) -> None:
        self.sources: dict[str, Entry] = {}
        self.others: list[Entry] = []
        self.descriptions: list[str] = []  # of all that is not a source file, to explain a refusal
        self._open_zips = open_zips
        self._languages = languages
        self._room_for_zips = MAX_ZIP_MIB << 20

    def add(self, entries: Iterable[Entry], depth: int = 0) -> None:
        for entry in entries:
            if isinstance(entry.obstacle, OSError):
                raise entry.obstacle
            if entry.is_folder:
                continue
            if entry.obstacle:
                self.descriptions.append(f"{entry.path}, which {entry.obstacle}")
            elif self._languages.is_source(entry.path):
                self._add_source(entry)
            elif is_zip(entry.path) and depth < _MAX_ZIP_DEPTH:
                self._add_zip(entry, depth)
            else:
                self.others.append(entry)
                self.descriptions.append(entry.path)

    def take_sources_saved_as_text(self, skip: set[str]) -> None:
        for entry in self.others:
            if self._languages.is_saved_as_text(entry.path) and entry.path not in skip:
                self._add_source(entry.moved_to(*entry.parts[:-1], Path(entry.path).stem))
        self.others = [entry for entry in self.others if not self._languages.is_saved_as_text(entry.path)]

    def _add_source(self, entry: Entry) -> None:
        if entry.path in self.sources:
            raise UnclearProgram(f"it is ambiguous which of two files named {entry.path} is meant")
        self.sources[entry.path] = entry

    def _add_zip(self, entry: Entry, depth: int) -> None:
        assert entry.open
        if entry.size > self._room_for_zips:
            self.descriptions.append(f"{entry.path}, which is past the limit of {MAX_ZIP_MIB} MiB for zip files")
            return
        self._room_for_zips -= entry.size
        # Reading a zip jumps about in it, which is very slow inside another zip. So we read a copy.
        copy = self._open_zips.enter_context(tempfile.SpooledTemporaryFile(max_size=8 << 20))  # noqa: SIM115
        try:
            with entry.open() as file:
                shutil.copyfileobj(file, copy)
            archive = self._open_zips.enter_context(zipfile.ZipFile(copy))
        except BROKEN_ZIP:
            self.descriptions.append(f"{entry.path}, which is a damaged zip")
            return
        self.add((inner.moved_to(*entry.parts, *inner.parts) for inner in in_zip(archive)), depth + 1)
