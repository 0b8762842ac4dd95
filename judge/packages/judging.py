"""Judges a program, or every labelled submission, on a package's tests."""

import math
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from judge.connecting.case import Interactor
from judge.connecting.session import judge_tests, prepare_tool
from judge.core.conventions import ICPC
from judge.core.errors import JudgeError, UsageError
from judge.core.facts import Limits
from judge.core.results import FORMAT, Report
from judge.core.verdicts import Verdict
from judge.languages.build import COMPILER_LIMITS
from judge.languages.program import Program
from judge.languages.registry import NO_SOURCE, language_of
from judge.packages.expectations import COARSE, Expectation, read_expectations
from judge.packages.reading import Package, read_package
from judge.process.command import Command
from judge.process.talk import run_tool
from judge.running.job import Job, Listen
from judge.running.options import Options
from judge.running.pool import Pool
from judge.running.prepare import REFERENCE, ProgramChoice, make_sandbox, prepare, protections
from judge.running.suite import Progress, gather

_SECONDS_WHILE_TIMING = 60.0


@dataclass(frozen=True)
class Verified:
    expectation: Expectation
    report: Report | None  # None if it could not be run here
    surprise: str | None

    @property
    def actual(self) -> str | None:
        return COARSE[self.report.verdict] if self.report else None

    def to_json(self) -> dict[str, Any]:
        run = self.report.to_json() if self.report else {"verdict": None, "cases": []}
        outcome = {"expected": self.expectation.label, "actual": self.actual, "as_expected": not self.surprise}
        details = {"verdict": run["verdict"], "message": self.surprise, "cases": run["cases"]}
        return {"name": self.expectation.name, **outcome, **details}


@dataclass(frozen=True)
class Verification:
    time_limit: float | None
    submissions: tuple[Verified, ...]

    @property
    def has_judge_error(self) -> bool:
        return any(item.actual == Verdict.JE for item in self.submissions)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "as_expected": not any(item.surprise for item in self.submissions),
            "time_limit": self.time_limit,
            "submissions": [item.to_json() for item in self.submissions],
        }


def run_package(
    folder: Path, choice: ProgramChoice, options: Options, progress: Progress | None, listen: Listen | None
) -> Report:
    for name in ("batch", "inputs", "family", "n", "cases", "budget"):
        if getattr(options, name) not in (None, False, (), []):
            raise UsageError(f"a package brings its own tests, so it takes no --{name.replace('inputs', 'input')}")
    with _opened(folder, options, listen) as bench:
        tests, sandbox = options.only_the_case(bench.package.tests), make_sandbox(options.sandbox, folder / "data")
        program = prepare(bench.pool, bench.accepted()[0].path if choice is REFERENCE else choice, sandbox)
        limits = bench.limits(options)
        results = judge_tests(bench.pool, bench.validator, tests, program, limits, options, bool(listen))
        return Report(gather(results, len(tests), progress), protections=protections(sandbox))


def verify_package(folder: Path, options: Options, tell: Callable[[str], None]) -> Verification:
    with _opened(folder, options, None) as bench:
        expectations = read_expectations(bench.package)
        if not expectations:
            raise UsageError(f"{folder}: there is no submission in submissions/")
        limits, verified = bench.limits(options), []
        for done, expectation in enumerate(expectations):
            tell(f"{done} of {len(expectations)} submissions; now {expectation.name}")
            verified.append(bench.verify(expectation, limits))
    return Verification(limits.cpu_seconds, tuple(verified))


@dataclass
class _Bench:
    package: Package
    pool: Pool
    validator: Interactor

    def accepted(self) -> list[Expectation]:
        found = [item for item in read_expectations(self.package) if item.name.startswith("accepted/")]
        if not found:
            raise UsageError(f"{self.package.folder} has no accepted submission; name a PROGRAM and a --time-limit")
        return found

    def limits(self, options: Options) -> Limits:
        package = self.package
        return options.limits(options.time_limit or package.time_limit or self._infer_seconds(), package.memory_mib)

    def verify(self, expectation: Expectation, limits: Limits) -> Verified:
        try:
            if not (expectation.path.is_dir() or language_of(expectation.path)):
                raise UsageError(NO_SOURCE)
            program = prepare(self.pool, expectation.path, None)
        except UsageError as error:
            return Verified(expectation, None, f"not run: {error}")
        report = Report(tuple(judge_tests(self.pool, self.validator, self.package.tests, program, limits, Options())))
        errors = [case for case in report.cases if case.verdict is Verdict.JE]
        return Verified(expectation, report, expectation.breach(errors or report.cases))

    def _infer_seconds(self) -> float:
        package, generous = self.package, Limits(_SECONDS_WHILE_TIMING, self.package.memory_mib)
        reports = filter(None, (self.verify(item, generous).report for item in self.accepted()))
        times = [case.cpu_seconds or 0 for report in reports for case in report.cases if case.verdict is Verdict.AC]
        return max(1, math.ceil(max(times, default=0) * package.time_factor / package.time_step)) * package.time_step


@contextmanager
def _opened(folder: Path, options: Options, listen: Listen | None) -> Iterator[_Bench]:
    package = read_package(folder.absolute())
    with (
        tempfile.TemporaryDirectory(prefix="judge-package-") as scratch,
        Pool(1 if listen else options.jobs, listen) as pool,
    ):
        source = package.validator
        if (source / "build").is_file() or (source / "run").is_file():
            program = pool.call(_BuildScript(shutil.copytree(source, Path(scratch, "validator"))))
        else:
            program = prepare_tool(pool, [str(source)], "output validator")
        yield _Bench(package, pool, Interactor(ICPC, program, Limits(package.validator_seconds, package.validator_mib)))


@dataclass(frozen=True)
class _BuildScript(Job[Program]):
    """A validator may bring a `build` script, which leaves a `run` to start."""

    folder: Path

    def execute(self, listen: Listen) -> Program:
        build, run = self.folder / "build", self.folder / "run"
        if build.is_file():
            build.chmod(0o755)
            ending, output = run_tool(Command((str(build),), str(self.folder)), COMPILER_LIMITS)
            if not (ending.clean and run.is_file()):
                raise JudgeError(f"the output validator's build script failed:\n{output}{ending.stderr}")
        run.chmod(0o755)
        return Program((str(run),))
