"""Grades a class again and again while things go wrong. `test_resilience.py` runs it, with a small disk on `disk/`.

It prints the marks that each run left, as JSON. The last run is not disturbed.
"""

import csv
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from random import Random

OUT, FILLER = Path("disk/out"), Path("disk/filler")
TRIES = 20  # On a busy machine the judge may finish before a fault strikes.
GRADE = [sys.executable, "-m", "judge", "grade", "lab.toml", "class", f"--out={OUT}", "--jobs=2"]


def children(pid):
    with suppress(OSError):
        return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
    return []


def compilers(pid, name):
    """The judge's processes of this name that are building a right program."""
    found = []
    for child in children(pid):
        with suppress(OSError):
            program, *arguments = Path(f"/proc/{child}/cmdline").read_text().split("\0")
            if program.endswith(name) and any("right" in word for word in arguments):
                found.append(child)
        found += compilers(child, name)
    return found


def finished_cases():
    with suppress(OSError):
        return (OUT / "journal.jsonl").read_text().count("\n")
    return 0


def wait_for(judge, condition):
    while judge.poll() is None and not (found := condition()):
        time.sleep(0.002)
    return found if judge.returncode is None else None


def kill_one(pids, random):
    if pids:
        with suppress(ProcessLookupError):
            os.kill(random.choice(pids), signal.SIGKILL)
    return bool(pids)


def fill_disk(room):
    free = os.statvfs("disk")
    with suppress(OSError):
        FILLER.write_bytes(bytes(max(0, free.f_bavail * free.f_frsize - room)))
    return True


def disturb(fault, judge, random):
    """Return whether the fault struck while the judge was still running."""
    if fault in ("gcc", "cc1"):
        return kill_one(wait_for(judge, lambda: compilers(judge.pid, fault)), random)
    if fault == "disk while building":
        return bool(wait_for(judge, lambda: compilers(judge.pid, "cc1"))) and fill_disk(random.choice([0, 4096, 12288]))
    goal = finished_cases() + random.randint(1, 3)
    if not wait_for(judge, lambda: finished_cases() >= goal):
        return False
    if fault == "disk while judging":
        return fill_disk(0)
    return kill_one(children(judge.pid) if fault == "worker" else [judge.pid], random)


def grade(fault, random):
    with subprocess.Popen(GRADE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as judge:
        struck = fault and disturb(fault, judge, random)
        errors = judge.stderr.read()
    marks = {}
    with suppress(FileNotFoundError), open(OUT / "grades.csv") as file:
        marks = {row["student"]: row["score"] for row in csv.DictReader(file)}
    FILLER.unlink(missing_ok=True)
    return {"fault": fault, "struck": struck, "status": judge.returncode, "errors": errors, "marks": marks}


def main(seed):
    random, runs = Random(seed), []
    for fault in ["cc1", "gcc", "disk while building", "worker", "disk while judging", "judge"]:
        for _ in range(TRIES):
            # A new comment makes a student's work new, so that every run has something to build and to judge.
            with open(random.choice(sorted(Path("class").glob("right*.c"))), "a") as source:
                source.write(f"// {fault}\n")
            runs.append(grade(fault, random))
            if runs[-1]["struck"]:
                break
    runs.append(grade(None, random))
    print(json.dumps({"runs": runs, "drafts": [path.name for path in OUT.rglob("*.part")]}))


if __name__ == "__main__":
    main(int(sys.argv[1]))
