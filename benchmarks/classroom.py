"""A generated class with known marks, and how long it takes to grade.

To time another release on the same class, set OTHER_JUDGE to the full path of its `judge` command.
"""

import csv
import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks.tools import JUDGE, ROOT, Row, command, seconds

STUDENTS = 300
LAB = """\
problem = "tournament"
seed = 1
time_limit = 0.5

[[group]]
name = "any path"
points = 40
family = "regular"
n = [2, 5, 30]

[[group]]
name = "n log n"
points = 60
family = "adversary"
n = [300]
"""


def write_class(folder: Path, size: int) -> dict[str, int]:
    """Return each student's right score. No two submissions are equal, so none is spared."""
    examples = ROOT / "examples"
    kinds = [
        ("right.py", (examples / "right/binary_insertion.py").read_text(), 100),
        ("right.cpp", (examples / "right/binary_insertion.cpp").read_text(), 100),
        ("slow.py", (examples / "wrong/linear_insertion.py").read_text(), 40),
        ("wrong.py", (examples / "wrong/sort_by_wins.py").read_text(), 0),
        ("no_flush.c", (examples / "wrong/no_flush.c").read_text(), 0),
        ("broken.c", "int main(void) { return }\n", 0),
        ("looping.py", "for _ in range(10**9): pass\n", 0),
        ("empty.txt", "", 0),
    ]
    scores = {}
    for number in range(size):
        name, source, scores[f"student {number:03}"] = kinds[number % len(kinds)]
        path = folder / f"student {number:03}" / name
        path.parent.mkdir(parents=True)
        path.write_text(f"{source}{'#' if name.endswith('.py') else '//'} {number}\n")
    return scores


def grading() -> Iterator[Row]:
    Path("lab.toml").write_text(LAB)
    expected = write_class(Path("class"), STUDENTS)
    runs = [("first run", JUDGE, "grades"), ("rerun with no change", JUDGE, "grades")]
    if other := os.environ.get("OTHER_JUDGE"):
        runs.append(("first run of the other judge", other, "other-grades"))
    for name, judge, out in runs:
        cpu_before = _cpu_seconds()
        time = seconds(command(judge, "grade", "lab.toml", "class", f"--out={out}"))
        with open(f"{out}/grades.csv", encoding="utf-8-sig") as file:
            right = sum(int(row["score"]) == expected[row["student"]] for row in csv.DictReader(file))
        times = {"time": f"{time:.1f} s", "CPU time": f"{_cpu_seconds() - cpu_before:.1f} s"}
        yield {"work": name, "students": str(STUDENTS), "marks as expected": str(right), **times}


def _cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
