"""Makes the tests and answers that a package lacks, and keeps them in the cache. All of it runs in workers."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from judge.core.conventions import TESTLIB, Account, accepts, decide_against
from judge.core.errors import JudgeError
from judge.core.facts import Limits
from judge.core.verdicts import Verdict
from judge.files import write_bytes
from judge.languages.cache import default_cache, shelf_for
from judge.languages.inputs import digest_of
from judge.languages.machine import writing_in
from judge.process.relay import relay
from judge.tasks.testdata import Data, run_generator
from judge.tasks.tools import TOOL_MEMORY_MIB, Tool
from protocols.violations import quote

_LIMITS = Limits(60, TOOL_MEMORY_MIB)  # Whether the main solution is fast enough is for `verify` to say.
_LINE_END = re.compile(rb"\r?\n")


def store() -> Path:
    """Holds all that is made for any package. Only its owner may enter, because tests are secret."""
    folder = default_cache() / "polygon"
    with writing_in(folder):
        folder.mkdir(0o700, exist_ok=True)
    return folder


def place_for(files: Iterable[Path], *key: object) -> Path:
    """The folder for what is made from these files. It depends on their contents, and not on where they are."""
    return shelf_for(store(), [(file.name, digest_of(file)) for file in files], key, os.linesep)


def copy_resources(resources: list[Path]) -> Path:
    """A folder for the package's programs to run in, so that they find their resources and leave the package alone."""
    folder = place_for(resources, "resources")
    folder.mkdir(exist_ok=True)
    for file in resources:
        if not (folder / file.name).exists():
            write_bytes(folder / file.name, file.read_bytes())
    return folder


def with_native_line_ends(data: bytes) -> bytes:
    """testlib's validators accept only the line ends of the system that they run on."""
    return data.replace(b"\r\n", b"\n") if os.linesep == "\n" else _LINE_END.sub(b"\r\n", data)


@dataclass(frozen=True)
class Answerer:
    """A test's answer is what the interactor writes to its output file when the main solution plays."""

    solution: Tool
    interactor: Tool

    def __call__(self, data: Data, origin: str) -> bytes:
        with tempfile.TemporaryDirectory(prefix="judge-answer-") as name:
            given, empty = Data(data.input).paths(Path(name))
            output = Path(name, "output")
            output.touch()
            relayed = relay(
                (replace(self.solution, folder=name).command(_LIMITS), _LIMITS),
                (self.interactor.command(_LIMITS, given, str(output), empty), _LIMITS),
                partial(accepts, TESTLIB),
                None,
            )
            ending = relayed.interactor
            account = Account(TESTLIB, ending, ending.stderr.strip(), starved=relayed.starved_at is not None)
            decision = decide_against(account, relayed.contestant, _LIMITS)
            if decision.verdict is not Verdict.AC:
                cause = f"the package's main solution gets {decision.verdict} on it: {decision.message}"
                raise JudgeError(f"no answer can be made for {origin}, because {cause}")
            return output.read_bytes()


@dataclass(frozen=True)
class Wanted:
    """A test that lacks a file."""

    name: str
    input: Path
    answer: Path
    from_file: str | None = None  # the file that its generator writes; None for the standard output


@dataclass(frozen=True)
class Recipe:
    """Makes the tests that come from one run of a generator, or only the answer of one test."""

    tests: tuple[Wanted, ...]
    generator: Tool | None
    answerer: Answerer | None

    def tools(self) -> list[Tool]:
        """Those to build first."""
        generators = [replace(self.generator, arguments=())] if self.generator else []
        return [*generators, self.answerer.solution] if self.answerer else generators

    def __call__(self) -> None:
        if self.generator:
            self._generate(self.generator)
        for test in self.tests:
            if self.answerer and not test.answer.exists():
                write_bytes(test.answer, self.answerer(Data(test.input), f"the test {test.name}"))

    def _generate(self, generator: Tool) -> None:
        assert generator.folder
        with tempfile.TemporaryDirectory(prefix="judge-generate-") as name:
            shutil.copytree(generator.folder, name, dirs_exist_ok=True)
            printed = run_generator(replace(generator, folder=name), f"for the test {self.tests[0].name}")
            for test in self.tests:
                made = printed if test.from_file is None else _written(Path(name), test.from_file, test.name)
                write_bytes(test.input, with_native_line_ends(made))


def _written(folder: Path, wanted: str, test: str) -> bytes:
    """A generator may put zeros before a test's number."""
    files = sorted(filter(Path.is_file, folder.iterdir()), key=lambda file: file.name != wanted)
    for file in files:
        if file.name.lstrip("0") == wanted.lstrip("0"):
            return file.read_bytes()
    raise JudgeError(f"for the test {test}, the generator did not write the file {quote(wanted)}")
