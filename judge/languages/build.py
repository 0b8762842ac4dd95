"""The one way from what the user named to a program that can run. Every command uses it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from judge.core.errors import UsageError
from judge.languages.archive import Upload, read_upload
from judge.languages.cache import default_cache
from judge.languages.compiling import COMPILER_LIMITS, compile_once, require_working
from judge.languages.entries import is_zip
from judge.languages.errors import CompileError, MachineFault, MissingToolchain, UnclearProgram
from judge.languages.machine import writing_in
from judge.languages.program import Program, from_command
from judge.languages.registry import language_of
from judge.languages.sources import find_sources, holds_only_zipped_program
from judge.process.command import Sandbox
from judge.process.system import HOST
from protocols.violations import printable

__all__ = [
    "COMPILER_LIMITS",
    "BuildSettings",
    "CompileError",
    "MachineFault",
    "MissingToolchain",
    "UnclearProgram",
    "build",
    "require_working",
    "source_of",
]

_MAX_PASSED_OVER = 20  # A Program is sent to a worker with every case, so it must stay small.
_MISSING_DEFINITION = re.compile("cannot find symbol|undefined reference")  # the words of javac and of the linker


@dataclass(frozen=True)
class BuildSettings:
    sandbox: Sandbox | None = None
    cache: Path | None = None  # where builds are kept; None is the user's cache folder
    include: tuple[str, ...] = ()  # further folders with headers, for C and C++
    flags: tuple[str, ...] = ()  # further flags for the compiler; they win over ours
    for_debugging: bool = False


def source_of(words: Sequence[str]) -> Path | tuple[str, ...]:
    """What the user typed as PROGRAM: the path of a source file, folder or zip, or else a command."""
    if not words or not words[0]:
        raise UsageError("the command is empty")
    path = Path(words[0])
    if len(words) == 1 and _holds_source(path):
        if not path.exists():
            raise UsageError(f"{path}: there is no such file")
        return path.absolute()
    if language_of(path) and HOST.start_obstacle(str(path)):
        raise UsageError(f"give one source file or folder, or a command after '--'; '{words[1]}' follows {path}")
    return tuple(words)


def build(source: Path | Upload | tuple[str, ...], settings: BuildSettings) -> Program:
    """A path is a source file, folder, zip or executable. A tuple is a command.

    Call this in a worker, because a compiler runs under limits too.
    Raises CompileError, UnclearProgram, MissingToolchain or MachineFault.
    """
    if isinstance(source, tuple):
        return from_command(source, settings.sandbox)
    if isinstance(source, Upload):
        return _build_upload(source, settings)
    if not _holds_source(source):
        return from_command([str(source.absolute())], settings.sandbox)
    try:
        is_packed = holds_only_zipped_program(source) if source.is_dir() else is_zip(source.name)
        return _build_upload(read_upload(source), settings) if is_packed else _build_in_place(source, settings)
    except UnclearProgram as error:
        raise UnclearProgram(printable(f"{source}: {error}")) from None
    except (PermissionError, FileNotFoundError) as error:
        raise UsageError(str(error)) from None


def _holds_source(path: Path) -> bool:
    return language_of(path) is not None or is_zip(path.name) or path.is_dir()


def _build_upload(upload: Upload, settings: BuildSettings) -> Program:
    """Each upload has a cache of its own, so that one student's build is never used for another's files."""
    cache = (settings.cache or default_cache()).absolute() / f"upload-{upload.digest}"
    folder = cache / "files"
    with writing_in(cache):
        upload.unpack(folder)
    return _build_in_place(folder / upload.main if upload.main else folder, replace(settings, cache=cache))


def _build_in_place(path: Path, settings: BuildSettings) -> Program:
    include = tuple(Path(folder).resolve() for folder in settings.include)
    sources = replace(find_sources(path), include=include)
    if not sources.language.only_checks:
        sources = replace(sources, language=replace(sources.language, flags=settings.flags))
    if settings.for_debugging:
        sources = replace(sources, language=sources.language.for_debugging())
    main = sources.main.relative_to(sources.home).as_posix()
    passed_over = tuple(file.relative_to(sources.home).as_posix() for file in sources.passed_over[:_MAX_PASSED_OVER])
    try:
        program = compile_once(sources, settings.sandbox, (settings.cache or default_cache()).absolute())
    except CompileError as error:
        message = str(error)
        if sources.folder is None and _MISSING_DEFINITION.search(message):
            message += "\nIf the program has several source files, name their folder."
        raise CompileError(printable(message), main, passed_over) from None
    return replace(program, main=main, passed_over=passed_over, folder=str(sources.home))
