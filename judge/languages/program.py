"""A program that is ready to run."""

import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from judge.core.errors import UsageError
from judge.core.facts import Limits
from judge.languages.table import BY_KEY, ENDINGS, LANGUAGES, language_of
from judge.languages.toolchains import find_toolchain, installation
from judge.process.command import Command, Sandbox

PACKAGES_FOLDER = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Program:
    argv: tuple[str, ...]
    language: str | None = None
    sandbox: Sandbox | None = None
    from_source: bool = False

    def with_arguments(self, *arguments: str) -> "Program":
        return replace(self, argv=(*self.argv, *arguments))

    def command(self, limits: Limits, tty: bool = False) -> Command:
        flags = BY_KEY[self.language].memory_flags if self.language and self.from_source else ()
        memory = limits.memory_mib
        sizes = {
            "heap_mib": 2 * memory + 64,
            "young_mib": max(4, min(64, memory // 8)),
            "stack_mib": min(memory, 1024),
            "stack_kib": min(memory, 1024) * 900,  # short of the real stack, so that Node sees the overflow
        }
        argv = (self.argv[0], *(flag.format(**sizes) for flag in flags), *self.argv[1:])
        return Command(argv, sandbox=self.sandbox, tty=tty)


def allowing(sandbox: Sandbox | None, *paths: str | Path) -> Sandbox | None:
    return sandbox and Sandbox((*sandbox.readable, *map(str, paths)), (*sandbox.hidden, *references_in(*paths)))


def references_in(*prefixes: str | Path) -> list[str]:
    """Installed copies of the reference contestant. A submission that imported one would get full marks."""
    found = (copy for prefix in prefixes for copy in Path(prefix).glob("lib*/python3*/*-packages/contestant"))
    return list(map(str, found))


def from_command(argv: Sequence[str], sandbox: Sandbox | None) -> Program:
    """An executable with its arguments. As in a shell, relative paths start at the user's folder."""
    name, *arguments = argv
    local = not arguments and os.path.isfile(name)  # PROGRAM is a file first, and only then a name on the PATH
    executable = shutil.which(os.path.abspath(name) if local else name)
    if executable is None:
        raise UsageError(_why_not_runnable(name))
    executable = os.path.abspath(executable)
    language = next(filter(None, map(language_of, arguments)), None)
    if sandbox:
        # The program starts in its scratch folder, so the files that it names need their full paths.
        arguments = [os.path.abspath(word) if os.path.isfile(word) else word for word in arguments]
        sandbox = allowing(sandbox, *installation(executable), *filter(os.path.isfile, arguments))
        for known in LANGUAGES:
            if executable == shutil.which(known.tool):
                toolchain = find_toolchain(known, True)
                executable, sandbox = toolchain.tool, allowing(sandbox, *toolchain.folders)
                break
    return Program((executable, *arguments), language.key if language else None, sandbox)


def from_own_code(code: str, sandbox: Sandbox | None, *reads: str, site: bool = False) -> Program:
    """Python code that may import this distribution's packages, and nothing from the user's folder."""
    setup = f"import sys; sys.path.append({str(PACKAGES_FOLDER)!r}); "
    argv = (sys.executable, *(["-P"] if site else ["-I", "-S"]), "-c", setup + code)
    readable = (sys.prefix, sys.base_prefix, str(PACKAGES_FOLDER), *reads)
    return Program(argv, "python", sandbox and Sandbox(readable))


def _why_not_runnable(name: str) -> str:
    if os.path.isfile(name):
        return f"{name} is neither executable nor a source file ({ENDINGS})"
    return f"there is no file or command '{name}'"
