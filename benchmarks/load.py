"""Whether verdicts hold while other processes keep every core busy."""

import math
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import judge
from benchmarks.tools import ROOT, Row

RUNS = 20_000
LEAST_RUNS = 10  # of each program
_SPIN = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): sum(range(100_000))"  # It ends when we do.


def verdicts() -> Iterator[Row]:
    """After a first round, the programs share the time equally, so the quick ones run most often."""
    programs = sorted(ROOT.glob("tests/programs/[A-Z]*/*.*"))
    spinners = 2 * len(os.sched_getaffinity(0))
    busy = [subprocess.Popen([sys.executable, "-c", _SPIN, str(os.getpid())]) for _ in range(spinners)]
    try:
        results = {program: _judge(program, LEAST_RUNS) for program in programs}
        speeds = {program: 1 / max(case.wall_seconds or 1 for case in cases) for program, cases in results.items()}
        for program, speed in speeds.items():
            results[program] += _judge(program, math.ceil(RUNS * speed / sum(speeds.values())))
    finally:
        for process in busy:
            process.kill()
            process.wait()
    # A program's folder is named for its verdict on a quiet machine, and the tests hold that it is.
    changed = [
        f"{program.name}: {case.verdict}"
        for program, cases in results.items()
        for case in cases
        if case.verdict != program.parent.name
    ]
    runs = sum(map(len, results.values()))
    counts = {"programs": len(programs), "busy processes": spinners, "runs": runs, "changed verdicts": len(changed)}
    yield {name: f"{count:,}" for name, count in counts.items()} | {"which": ", ".join(sorted(set(changed)))}


def _judge(program: Path, runs: int) -> list[judge.CaseResult]:
    is_slow = program.parent.name in ("TLE", "IDLE") and program.suffix != ".java"
    limit = 0.5 if is_slow else None
    return list(
        judge.run("tournament", program, family="sorted", n=2, cases=runs, time_limit=limit, memory_limit=256).cases
    )
