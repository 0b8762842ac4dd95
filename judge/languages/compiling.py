"""Compiles a program's sources once, and keeps the result."""

import hashlib
import os
import re
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from judge.core.facts import Limits
from judge.core.verdicts import Heard, decide
from judge.languages.cache import new_folder
from judge.languages.errors import CompileError, MissingToolchain
from judge.languages.language import DRIVERS, Language, Sources, fill_in
from judge.languages.program import Program, allowing
from judge.languages.registry import is_source
from judge.languages.sources import files_used
from judge.languages.toolchains import Toolchain, find_toolchain
from judge.process.command import Command, Sandbox
from judge.process.talk import run_tool

COMPILER_LIMITS = Limits(cpu_seconds=60, memory_mib=2048)


def compile_once(sources: Sources, sandbox: Sandbox | None, cache_folder: Path) -> Program:
    language = sources.language
    toolchain = find_toolchain(language, sandbox is not None)
    files = files_used(sources)
    if sandbox:
        files = [file for file in files if _may_read(file, sources)]
    own_files = [sources.folder] if sources.folder else files
    own_sandbox = allowing(sandbox, DRIVERS, *toolchain.folders, *sources.include, *own_files)
    build = cache_folder / _cache_key(sources, files, toolchain, sandbox is not None)
    if not build.is_dir():
        try:
            _compile(sources, toolchain, own_sandbox, build)
        except CompileError:
            require_working(language, sandbox)
            raise
    argv = language.run_command(sources, toolchain.tool, build)
    return Program(tuple(argv), language.key, allowing(own_sandbox, build), from_source=True)


@cache
def require_working(language: Language, sandbox: Sandbox | None) -> None:
    """A toolchain that cannot build the smallest program is broken. Then a failed build is not the program's fault."""
    toolchain = find_toolchain(language, sandbox is not None)
    with tempfile.TemporaryDirectory(prefix="judge-toolchain-") as folder:
        source = Path(folder, f"smallest{language.suffixes[0]}")
        source.write_text(language.smallest_program)
        try:
            sandbox = allowing(sandbox, *toolchain.folders, source)
            _compile(Sources(language, source), toolchain, sandbox, Path(folder, "built"))
        except CompileError as error:
            where = " in the sandbox" if sandbox else ""
            raise MissingToolchain(f"{language.title} needs '{language.tool}', which fails{where}: {error}") from None


def _may_read(file: Path, sources: Sources) -> bool:
    """In the sandbox, naming a file in an `#include` must not be enough to open it."""
    real = file.resolve()
    if file == sources.main or any(real.is_relative_to(folder) for folder in sources.include):
        return True
    if not real.is_relative_to(sources.home.resolve()):
        return False
    # A single file may lie among the user's private files, so it gets only source code from its folder.
    return sources.folder is not None or is_source(file)


def _cache_key(sources: Sources, files: list[Path], toolchain: Toolchain, sandboxed: bool) -> str:
    tool_changed = os.stat(toolchain.tool).st_mtime_ns
    settings = (sources.language, sources.include, toolchain.tool, tool_changed, sandboxed)
    digest = hashlib.sha256(ascii(settings).encode())
    home = sources.home.resolve()
    for file in [*files, *sorted(DRIVERS.glob("*.*"))]:
        name = file.name if file.parent == DRIVERS else os.path.relpath(file, home)
        digest.update(hashlib.sha256(os.fsencode(name) + b"\0" + file.read_bytes()).digest())
    return digest.hexdigest()[:32]


def _compile(sources: Sources, toolchain: Toolchain, sandbox: Sandbox | None, target: Path) -> None:
    language = sources.language
    with new_folder(target) as build:
        compiler = fill_in(language.compile, sources, toolchain.tool, build)
        argv = (*compiler, *language.stage(sources, build), *language.link)
        ending, output = run_tool(Command(argv, str(build.parent), sandbox), COMPILER_LIMITS)
        if not ending.clean:
            if ending.stopped or not (output + ending.stderr).strip():
                raise CompileError(f"the compiler gave up: {decide(Heard(None, ''), ending, COMPILER_LIMITS).message}")
            raise CompileError(_with_short_paths(ending.stderr + output, sources, build).strip())
        shutil.rmtree(build / "src", ignore_errors=True)
        with suppress(FileNotFoundError):
            (build / "program").chmod(0o755)  # In the sandbox the linker's own chmod does nothing.


def _with_short_paths(text: str, sources: Sources, build: Path) -> str:
    text = re.sub(re.escape(f"{build}/") + r"(src/\d+/)?", "", text)
    return text.replace(f"{sources.home}/", "")
