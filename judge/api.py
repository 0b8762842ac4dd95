"""The Python API. The work happens in worker processes, so any thread may call it."""

import os
from collections.abc import Iterable
from pathlib import Path

from judge.core.results import Report
from judge.dispatch import run_problem
from judge.running.catalog import problem_key
from judge.running.options import Options
from judge.running.prepare import REFERENCE, ProgramChoice
from judge.stressing.results import StressReport
from judge.stressing.session import DEFAULT_FOLDER, run_stress

__all__ = ["REFERENCE", "StressReport", "run", "stress"]

PathLike = str | os.PathLike[str]


def run(
    problem: PathLike,
    program: ProgramChoice,
    *,
    batch: bool = False,
    inputs: PathLike | Iterable[PathLike] = (),
    family: str | None = None,
    n: int | None = None,
    cases: int | None = None,
    seed: int = 0,
    budget: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    jobs: int | None = None,
    transcripts: PathLike | None = None,
    sandbox: bool = False,
    tty: bool = False,
) -> Report:
    """Judge a program as `judge run` does.

    `program` is the path of a source file or an executable, a command as a list of words, or `REFERENCE`.
    A program that fails gives a report. An argument that makes no sense raises `UsageError`.
    """
    options = Options(
        batch=batch,
        inputs=[Path(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(Path, inputs)),
        family=family,
        n=n,
        cases=cases,
        seed=seed,
        budget=budget,
        time_limit=time_limit,
        memory_limit=memory_limit,
        jobs=jobs,
        transcripts=None if transcripts is None else Path(transcripts),
        sandbox=sandbox,
        tty=tty,
    )
    return run_problem(problem_key(problem), program, options)


def stress(
    problem: PathLike,
    program: ProgramChoice,
    *,
    batch: bool = False,
    cases: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
    out: PathLike = DEFAULT_FOLDER,
    budget: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    jobs: int | None = None,
    sandbox: bool = False,
) -> StressReport:
    """Look for a failing instance and shrink it, as `judge stress` does. Its files go to the folder `out`."""
    options = Options(
        batch=batch,
        cases=cases,
        seconds=seconds,
        seed=seed,
        budget=budget,
        time_limit=time_limit,
        memory_limit=memory_limit,
        jobs=jobs,
        sandbox=sandbox,
    )
    report = run_stress(problem_key(problem), program, options, Path(out))
    if report.interrupted:
        raise KeyboardInterrupt
    return report
