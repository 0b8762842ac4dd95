"""Makes what the user named as PROGRAM ready to run."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from judge.core.errors import UsageError
from judge.core.verdicts import Decision, Verdict
from judge.languages.program import PACKAGES_FOLDER, Program, from_command, from_own_code, references_in
from judge.languages.table import language_of
from judge.process.command import Sandbox
from judge.running.catalog import BUILT_IN, load_problem
from judge.running.job import Job, Listen
from judge.running.pool import Pool
from protocols.violations import printable


class Reference(Enum):
    REFERENCE = "the reference contestant"


REFERENCE = Reference.REFERENCE
ProgramChoice = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | Reference


@dataclass(frozen=True)
class BuildJob(Job[Program | Decision]):
    """Gives a program, or the CE that stands in for it."""

    path: Path
    sandbox: Sandbox | None

    def execute(self, listen: Listen) -> Program | Decision:
        from judge.languages.build import CompileError, build
        from judge.languages.sources import UnclearProgram, find_sources

        try:
            return build(find_sources(self.path, preferred="main.py"), self.sandbox)
        except CompileError as error:
            missing = re.search("cannot find symbol|undefined reference", str(error)) and not self.path.is_dir()
            advice = "\nIf the program has several source files, name their folder." if missing else ""
            return Decision(Verdict.CE, printable(f"{error}{advice}"))
        except UnclearProgram as error:
            raise UsageError(f"{self.path}: {error}") from None
        except PermissionError as error:
            raise UsageError(str(error)) from None


def prepare(pool: Pool, choice: ProgramChoice, sandbox: Sandbox | None) -> Program | Decision:
    if isinstance(choice, Reference):
        raise UsageError("only a built-in problem or a plug-in has a reference contestant")
    words = [os.fspath(word) for word in ([choice] if isinstance(choice, str | os.PathLike) else choice)]
    if not words or not words[0]:
        raise UsageError("the command is empty")
    path = Path(words[0])
    if len(words) == 1 and language_of(path) and not path.exists():
        raise UsageError(f"{path}: there is no such file")
    if len(words) == 1 and (language_of(path) or path.is_dir()):
        return pool.call(BuildJob(path.absolute(), sandbox))
    if language_of(path) and not os.access(path, os.X_OK):
        raise UsageError(f"give one source file or folder, or a command after '--'; '{words[1]}' follows {path}")
    return from_command(words, sandbox)


def prepare_for(
    pool: Pool, problem: str, choice: ProgramChoice, batch: bool, sandbox: Sandbox | None
) -> Program | Decision:
    return reference(problem, batch, sandbox) if choice is REFERENCE else prepare(pool, choice, sandbox)


def has_reference(problem: str) -> bool:
    return problem in BUILT_IN or load_problem(problem).provides("solve")


def reference(problem: str, batch: bool, sandbox: Sandbox | None) -> Program:
    if problem in BUILT_IN:
        arguments = [problem, "--batch"] if batch else [problem]
        return from_own_code(f"from contestant.cli import main; main({arguments!r})", sandbox)
    if batch or not has_reference(problem):
        raise UsageError("a plug-in's reference contestant is its solve() method, which plays the interactive form")
    code = "import contestant.client as c, judge.running.catalog as j; sys.stdout = sys.stderr; "
    code += f"c.play(j.load_problem({problem!r}))"
    return from_own_code(code, sandbox, problem, site=True)


def make_sandbox(wanted: bool, *secrets: str | Path) -> Sandbox | None:
    if not wanted:
        return None
    from judge.process.sandbox import obstacle

    if reason := obstacle():
        raise UsageError(f"this machine cannot confine programs: {reason}")
    references = (str(PACKAGES_FOLDER / "contestant"), *references_in("/usr", "/usr/local"))
    return Sandbox(hidden=(*references, *map(os.path.abspath, secrets)))


def protections(sandbox: Sandbox | None) -> tuple[str, ...]:
    if sandbox is None:
        return ()
    from judge.process.sandbox import PROTECTIONS

    return PROTECTIONS
