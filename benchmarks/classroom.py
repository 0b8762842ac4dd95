"""A generated class with known marks, and how long it takes to grade."""

import csv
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
    for name in ("first run", "rerun with no change"):
        time = seconds(command(JUDGE, "grade", "lab.toml", "class", "--out=grades"))
        with open("grades/grades.csv") as file:
            right = sum(int(row["score"]) == expected[row["student"]] for row in csv.DictReader(file))
        yield {"work": name, "students": str(STUDENTS), "marks as expected": str(right), "time": f"{time:.1f} s"}
