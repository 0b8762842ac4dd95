"""The Python API. The work happens in worker processes, so any thread may call it."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from judge.core.errors import UsageError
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
        inputs=_paths("inputs", inputs),
        family=family,
        n=n,
        cases=cases,
        seed=seed,
        budget=budget,
        time_limit=time_limit,
        memory_limit=memory_limit,
        jobs=jobs,
        transcripts=None if transcripts is None else _paths("transcripts", [transcripts])[0],
        sandbox=sandbox,
        tty=tty,
    )
    return run_problem(*_vetted(problem, program), options)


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
    report = run_stress(*_vetted(problem, program), options, _paths("out", [out])[0])
    if report.interrupted:
        raise KeyboardInterrupt
    return report


def _vetted(problem: PathLike, program: ProgramChoice) -> tuple[str, ProgramChoice]:
    _paths("problem", [problem])
    if program is not REFERENCE:
        _paths("program", program if isinstance(program, list | tuple) else [program])
    return problem_key(problem), program


def _paths(argument: str, value: Any) -> list[Path]:
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    for item in items:
        if not isinstance(item, str | os.PathLike):
            raise UsageError(f"{argument} takes text or paths, not {type(item).__name__}")
    return list(map(Path, items))
