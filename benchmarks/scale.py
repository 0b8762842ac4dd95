"""Time and memory at ten times the usual size."""

import json
import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from benchmarks.tools import JUDGE, Row, alternate, command, compiled, insertion, ratio


def growth() -> Iterator[Row]:
    matrix = ["--time-limit=600", "--", compiled("benchmarks/bisect_cells.cpp"), "ornaments"]
    workloads = {
        "tournament, N = {:,}": (1000, ["tournament", "--n={}", "--cases=20", "--budget=200000", insertion()]),
        "adversary, N = {:,}": (
            1000,
            ["tournament", "--n={}", "--cases=3", "--family=adversary", "--budget=200000", insertion()],
        ),
        "ornaments, N = {:,}": (100, ["ornaments", "--n={}", *matrix]),
        "{:,} cases at N = 8": (10_000, ["tournament", "--n=8", "--cases={}", insertion()]),
    }
    for name, (usual, words) in workloads.items():
        for size in (usual, 10 * usual):
            yield {"work": name.format(size), **_measure([word.replace("{}", str(size)) for word in words])}
    for n in (100, 1000):
        yield {"work": f"keys, a tied input file, N = {n:,}", **_measure(["keys", "--batch", *_tied_keys(n)])}


def adversary_cost() -> Iterator[Row]:
    """An adversary's case, which includes a shuffled order, against that order alone."""
    for n, cases in ((1000, 10), (10_000, 1)):
        run = [JUDGE, "run", "tournament", f"--n={n}", f"--cases={cases}", "--jobs=1", "--budget=200000"]
        both = [command(*run, f"--family={family}", insertion()) for family in ("adversary", "transitive")]
        adversary, shuffled = alternate(*both, rounds=3)
        yield {
            "N": f"{n:,}",
            "adversary": f"{adversary:.1f} s",
            "shuffled order": f"{shuffled:.1f} s",
            "ratio": ratio(adversary / shuffled),
        }


def _tied_keys(n: int) -> list[str]:
    """The rows are proportional, so every assignment is best."""
    rows = (" ".join(f"{1 - (1 + i % 316) * (1 + j % 316) / 1e5:.5f}" for j in range(n)) for i in range(n))
    Path("tied.in").write_text("\n".join([str(n), *rows, "0\n"]))
    return ["--input=tied.in", "--", "sh", "-c", f"cat >/dev/null; seq {n}"]


def _cpu_of_children() -> float:
    return os.times().children_user + os.times().children_system


def _measure(words: list[str]) -> Row:
    start, peak_kib = _cpu_of_children(), 0
    with (
        open("report.json", "w") as report,
        subprocess.Popen([JUDGE, "run", "--json", "--jobs=1", *words], stdout=report) as running,
    ):
        while running.poll() is None:
            with suppress(OSError):
                workers = Path(f"/proc/{running.pid}/task/{running.pid}/children").read_text().split()
                statuses = "".join(Path(f"/proc/{pid}/status").read_text() for pid in [running.pid, *workers])
                peak_kib = max([peak_kib, *map(int, re.findall(r"VmHWM:\s*(\d+)", statuses))])
            time.sleep(0.05)
    elapsed, result = _cpu_of_children() - start, json.loads(Path("report.json").read_text())
    queries = sum(case["queries"] or 0 for case in result["cases"])
    return {
        "verdict": result["verdict"],
        "queries": f"{queries:,}",
        "CPU time": f"{elapsed:.1f} s",
        "a query": f"{elapsed / queries * 1e6:.0f} us" if queries else "",
        "largest judge process": f"{peak_kib / 1024:.0f} MiB",
    }
