"""Whether verdicts hold while other processes keep every core busy."""

import math
import os
import subprocess
import sys
from collections.abc import Iterator

import judge
from benchmarks.tools import ROOT, Row

RUNS = 1000
_SPIN = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): sum(range(100_000))"  # It ends when we do.


def verdicts() -> Iterator[Row]:
    programs = sorted(ROOT.glob("tests/programs/[A-Z]*/*.*"))
    spinners = 2 * len(os.sched_getaffinity(0))
    busy = [subprocess.Popen([sys.executable, "-c", _SPIN, str(os.getpid())]) for _ in range(spinners)]
    runs, changed = 0, []
    try:
        for program in programs:
            expected = program.parent.name  # The tests hold that this is the verdict on a quiet machine.
            report = judge.run(
                "tournament",
                program,
                family="sorted",
                n=2,
                cases=math.ceil(RUNS / len(programs)),
                time_limit=0.5 if expected in ("TLE", "IDLE") and program.suffix != ".java" else None,
                memory_limit=256,
            )
            runs += len(report.cases)
            changed += [f"{program.name}: {case.verdict}" for case in report.cases if case.verdict != expected]
    finally:
        for process in busy:
            process.kill()
            process.wait()
    counts = {"programs": len(programs), "busy processes": spinners, "runs": runs, "changed verdicts": len(changed)}
    yield {name: f"{count:,}" for name, count in counts.items()} | {"which": ", ".join(sorted(set(changed)))}
