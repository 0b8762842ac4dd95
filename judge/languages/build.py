"""Builds a source file once and keeps the result. Runs in a worker, because a compiler needs limits too."""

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
from judge.languages.program import Program, allowing
from judge.languages.sources import Sources, is_source
from judge.languages.staging import DRIVERS, is_function_style, java_main_class, stage
from judge.languages.table import Language
from judge.languages.toolchains import MissingToolchain, Toolchain, find_toolchain
from judge.process.command import Command, Sandbox
from judge.process.talk import run_tool

COMPILER_LIMITS = Limits(cpu_seconds=60, memory_mib=2048)


class CompileError(Exception):
    pass


def default_cache() -> Path:
    """The user's cache folder, or where that cannot be written, a private one among the temporary files."""
    with suppress(OSError, RuntimeError):
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "interactive-judge"
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder.absolute()
    folder = Path(tempfile.gettempdir()) / f"interactive-judge-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise PermissionError(f"{folder} belongs to another user; set XDG_CACHE_HOME to a folder of your own")
    return folder


def build(sources: Sources, sandbox: Sandbox | None, cache_folder: Path | None = None) -> Program:
    language = sources.language
    toolchain = find_toolchain(language, sandbox is not None)
    bare, sandbox = sandbox, allowing(sandbox, DRIVERS, *toolchain.folders, *_own_files(sources))
    folder = (cache_folder or default_cache()) / _fingerprint(sources, toolchain, sandbox is not None)
    if not folder.is_dir():
        folder.parent.mkdir(exist_ok=True)
        try:
            _compile(sources, toolchain, sandbox, folder)
        except CompileError:
            require_working(language, bare)
            raise

    names = {"tool": toolchain.tool, "tool_folder": os.path.dirname(toolchain.tool), "build": str(folder)}
    names["source"] = str(sources.main)
    if language.key == "java":
        names["main_class"] = java_main_class(sources, folder) or ""
        if not names["main_class"]:
            raise CompileError("no class has a 'public static void main(String[] args)'")
    argv = [word.format(**names) for word in language.run]
    if language.key == "python" and is_function_style(sources):
        argv.insert(1, str(DRIVERS / "driver.py"))
    return Program(tuple(argv), language.key, allowing(sandbox, folder), from_source=True)


@cache
def require_working(language: Language, sandbox: Sandbox | None) -> None:
    """A toolchain that cannot build the least program is broken, and that is no fault of a source."""
    toolchain = find_toolchain(language, sandbox is not None)
    with tempfile.TemporaryDirectory(prefix="judge-toolchain-") as folder:
        source = Path(folder, f"least{language.suffixes[0]}")
        source.write_text(language.least)
        try:
            sandbox = allowing(sandbox, *toolchain.folders, source)
            _compile(Sources(language, source), toolchain, sandbox, Path(folder, "built"))
        except CompileError as error:
            where = " in the sandbox" if sandbox else ""
            raise MissingToolchain(f"{language.title} needs '{language.tool}', which fails{where}: {error}") from None


def _own_files(sources: Sources) -> list[Path]:
    """What a sandboxed program may read. Naming a file in an `#include` must not be enough to open it."""
    if sources.folder:
        return [sources.folder]
    return [sources.main, *(file for file in sources.files() if _is_own(file, sources.main.resolve().parent))]


def _fingerprint(sources: Sources, toolchain: Toolchain, sandboxed: bool) -> str:
    digest = hashlib.sha256(repr((sources.language, toolchain.tool, sandboxed)).encode())
    digest.update(str(os.stat(toolchain.tool).st_mtime_ns).encode())
    home = (sources.folder or sources.main.parent).resolve()
    files = [file for file in sources.files() if file == sources.main or not sandboxed or _is_own(file, home)]
    for file in [*files, *sorted(DRIVERS.glob("*.*"))]:
        name = os.path.relpath(file, home) if file.parent != DRIVERS else file.name
        digest.update(hashlib.sha256(os.fsencode(name) + b"\0" + file.read_bytes()).digest())
    return digest.hexdigest()[:32]


def _is_own(file: Path, home: Path) -> bool:
    return file.resolve().is_relative_to(home) and is_source(file)


def _compile(sources: Sources, toolchain: Toolchain, sandbox: Sandbox | None, target: Path) -> None:
    """Build beside `target` and rename, so that two judges, or a kill, never leave half a build."""
    with tempfile.TemporaryDirectory(prefix="building-", dir=target.parent, ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "build")
        folder.mkdir()
        flags = [word.format(tool=toolchain.tool, build=folder) for word in sources.language.compile]
        argv = (*flags, *stage(sources, folder), *sources.language.link)
        ending, output = run_tool(Command(argv, scratch, sandbox), COMPILER_LIMITS)
        if not ending.clean:
            if ending.stopped or not (output + ending.stderr).strip():
                raise CompileError(f"the compiler gave up: {decide(Heard(None, ''), ending, COMPILER_LIMITS).message}")
            raise CompileError(_with_short_paths(ending.stderr + output, sources, folder).strip())
        shutil.rmtree(folder / "src", ignore_errors=True)
        with suppress(FileNotFoundError):
            (folder / "program").chmod(0o755)  # In the sandbox the linker's own chmod does nothing.
        try:
            folder.rename(target)
        except OSError:
            if not target.is_dir():
                raise


def _with_short_paths(text: str, sources: Sources, build: Path) -> str:
    text = re.sub(re.escape(f"{build}/") + r"(src/\d+/)?", "", text)
    return text.replace(f"{sources.folder or sources.main.parent}/", "")
