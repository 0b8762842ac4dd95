"""Makes what the user named as PROGRAM ready to run."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from judge.core.errors import UsageError
from judge.core.verdicts import Decision, Verdict
from judge.languages.build import BuildSettings, CompileError, build, source_of
from judge.languages.program import PACKAGES_FOLDER, Program, from_command, from_own_code, references_in
from judge.process.command import Sandbox
from judge.process.system import SYSTEM
from judge.running.catalog import BUILT_IN, load_problem
from judge.running.job import Job, Listen
from judge.running.pool import Pool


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
        try:
            return build(self.path, BuildSettings(self.sandbox))
        except CompileError as error:
            return Decision(Verdict.CE, str(error))


def prepare(pool: Pool, choice: ProgramChoice, sandbox: Sandbox | None) -> Program | Decision:
    if isinstance(choice, Reference):
        raise UsageError("only a built-in problem or a plug-in has a reference contestant")
    words = [os.fspath(word) for word in ([choice] if isinstance(choice, str | os.PathLike) else choice)]
    source = source_of(words)
    return pool.call(BuildJob(source, sandbox)) if isinstance(source, Path) else from_command(source, sandbox)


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
    if reason := SYSTEM.sandbox_obstacle():
        raise UsageError(f"this machine cannot confine programs: {reason}")
    references = (str(PACKAGES_FOLDER / "contestant"), *references_in("/usr", "/usr/local"))
    return Sandbox(hidden=(*references, *map(os.path.abspath, secrets)))


def protections(sandbox: Sandbox | None) -> tuple[str, ...]:
    if sandbox is None:
        return ()
    return SYSTEM.sandbox_protections()
