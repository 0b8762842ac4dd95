"""How long a user waits to learn what is wrong."""

import json
import subprocess
from collections.abc import Iterator

import judge
from benchmarks.tools import JUDGE, ROOT, Row, compiled, seconds

_PLANTED = [
    ("tournament", "BY_WINS"),
    ("tournament", "REVERSED"),
    ("ornaments", "SUM"),
    ("keys", "GREEDY"),
    ("ornaments", "INVERSE"),
    ("tournament", "CRASH_FROM_337"),
    ("tournament", "MERGE_SHORTCUT"),
]


def stress() -> Iterator[Row]:
    for problem, bug in _PLANTED:
        yield _stress(problem, bug)
    yield _stress("tournament", "MERGE", "--cases=10000")


def deadlocks() -> Iterator[Row]:
    for name in ("no_flush.c", "no_flush.py", "NoFlush.java", "no_flush.go", "waits_for_all_input.js"):
        report = judge.run("tournament", ROOT / "tests/programs/IDLE" / name, n=2, cases=5, jobs=1)
        slowest = max(case.wall_seconds or 0 for case in report.cases)
        yield {"program": name, "verdict": report.verdict, "from its start, slowest of 5": f"{slowest:.2f} s"}


def _stress(problem: str, bug: str, *options: str) -> Row:
    source = f"tests/programs/planted/{'tournament' if problem == 'tournament' else 'matrix'}.cpp"
    words = [JUDGE, "stress", problem, "--json", *options, "--", compiled(source), bug, problem]
    report = {}
    time = seconds(lambda: report.update(json.loads(subprocess.run(words, capture_output=True).stdout)))
    size = report["counterexample"]["n"] if report["counterexample"] else ""
    found = {"verdict": report["verdict"], "cases": f"{report['cases_run']:,}", "shrunk to N": str(size)}
    return {"program": f"{problem}, {bug.lower().replace('_', ' ')}", **found, "time": f"{time:.1f} s"}
