"""How many queries the reference contestant's strategies need."""

import statistics
import sys
from collections.abc import Iterator

import judge
from benchmarks.tools import Row
from contestant.cli import PROBLEMS


def counts() -> Iterator[Row]:
    for problem, (strategies, _, _) in PROBLEMS.items():
        n, repeats = (1000, 30) if problem == "tournament" else (100, 5)
        for strategy in strategies:
            row = {"strategy": f"{problem}, N = {n}, {strategy}"}
            for family, cases in (("random", repeats), ("adversary", 1)):
                program = [sys.executable, "-P", "-m", "contestant", problem, "--strategy", strategy]
                report = judge.run(problem, program, family=family, n=n, cases=cases)
                mean = statistics.mean(case.queries or 0 for case in report.cases)
                row[family] = f"{mean:,.0f}" if report.verdict == "AC" else report.verdict
            yield row
