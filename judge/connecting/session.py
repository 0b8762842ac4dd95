"""Prepares an interactor and a program, and judges each test."""

import os
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from judge.connecting.case import ConnectJob, Interactor, Test
from judge.core.conventions import CODEJAM, TESTLIB
from judge.core.errors import JudgeError, UsageError
from judge.core.facts import Limits
from judge.core.results import CaseResult, Report
from judge.core.verdicts import Decision
from judge.languages.program import Program
from judge.languages.registry import language_of
from judge.running.files import distinct
from judge.running.job import Listen
from judge.running.options import Options
from judge.running.pool import Pool
from judge.running.prepare import ProgramChoice, make_sandbox, prepare, protections
from judge.running.suite import Progress, gather
from protocols.violations import printable

DEFAULT_SECONDS = 2.0
INTERACTOR_MEMORY_MIB = 2048


@dataclass(frozen=True)
class Outside:
    """The judge's side, as the user names it."""

    style: str
    interactor: str
    checker: str | None = None
    seconds: float | None = None


def run_connected(
    outside: Outside, choice: ProgramChoice, options: Options, progress: Progress | None, listen: Listen | None
) -> Report:
    if outside.checker and outside.style != TESTLIB:
        raise UsageError("only the testlib convention has a checker step")
    limits, words = options.limits(DEFAULT_SECONDS), _split(outside.interactor)
    own_limits = Options(time_limit=outside.seconds).limits(max(10, 2 * limits.cpu_seconds), INTERACTOR_MEMORY_MIB)
    tests, warnings = _tests(options.inputs), []
    if outside.style == CODEJAM:
        warnings = ["a Code Jam tool makes its own data, so --input is not used"] if options.inputs else []
        tests = [Test("test", arguments=("0",) if len(words) == 1 else ())]
    with Pool(1 if listen else options.jobs, listen) as pool:
        try:
            checker = prepare_tool(pool, _split(outside.checker), "checker") if outside.checker else None
            interactor = Interactor(outside.style, prepare_tool(pool, words, "interactor"), own_limits, checker)
        except JudgeError as error:
            return Report.of_judge_error("interactor", str(error))
        secrets = [path for test in tests for path in (test.input, test.answer) if path]
        sandbox = make_sandbox(options.sandbox, *secrets, *filter(os.path.isfile, words))
        tests = options.only_the_case(tests)
        results = judge_tests(pool, interactor, tests, prepare(pool, choice, sandbox), limits, options, bool(listen))
        return Report(gather(results, len(tests), progress), tuple(warnings), protections(sandbox))


def judge_tests(
    pool: Pool,
    interactor: Interactor,
    tests: Sequence[Test],
    program: Program | Decision,
    limits: Limits,
    options: Options,
    verbose: bool = False,
) -> Iterable[CaseResult]:
    if isinstance(program, Decision):
        return [CaseResult(test.name, None, program.verdict, program.message) for test in tests]
    pairs = zip(tests, options.transcript_paths([test.name for test in tests]), strict=True)
    return pool.map(ConnectJob(interactor, test, program, limits, options.tty, path, verbose) for test, path in pairs)


def prepare_tool(pool: Pool, words: Sequence[str], role: str) -> Program:
    """Unlike a contestant's, a tool's source file may have arguments."""
    split = 1 if language_of(words[0]) else len(words)
    program = prepare(pool, words[:split], None)
    if isinstance(program, Decision):
        raise JudgeError(f"the {role} does not compile:\n{program.message}")
    return program.with_arguments(*words[split:])


def _split(text: str) -> list[str]:
    try:
        return [text] if os.path.exists(text) else shlex.split(text) or [""]
    except ValueError as error:
        raise UsageError(f"cannot split the command {text!r}: {error}") from None


def _tests(inputs: Sequence[Path]) -> Sequence[Test]:
    tests = []
    for path, name in zip(inputs, distinct(printable(path.stem) for path in inputs), strict=True):
        if not (path.is_file() and os.access(path, os.R_OK)):
            raise UsageError(f"{path}: there is no such readable file")
        answers = (other for other in (path.with_suffix(".ans"), Path(f"{path}.a")) if other.is_file())
        tests.append(Test(name, path.absolute(), next(map(Path.absolute, answers), None)))
    return tests or [Test("test")]
