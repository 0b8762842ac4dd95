"""What the benchmarks share."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
JUDGE = str(Path(sys.executable).with_name("judge"))
ROUNDS = 5

Work = Callable[[], object]
Row = dict[str, str]


@cache
def compiled(source: str, *macros: str) -> str:
    """`source` is relative to the repository. The program lands in the current folder."""
    program = Path("-".join([Path(source).stem, *macros])).absolute()
    compiler = ["gcc"] if source.endswith(".c") else ["g++", "-x", "c++"]
    subprocess.run([*compiler, "-O2", *(f"-D{macro}" for macro in macros), ROOT / source, "-o", program], check=True)
    return str(program)


def insertion() -> str:
    return compiled("examples/right/binary_insertion.cpp")


def command(*words: object, status: int = 0) -> Work:
    def run() -> None:
        done = subprocess.run(list(map(str, words)), capture_output=True, text=True, errors="replace")
        if done.returncode != status:
            sys.exit(f"{words} exited with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")

    return run


def joined(first: Sequence[object], second: Sequence[object], status: int = 0) -> None:
    """Run two programs with each one's output as the other's input."""
    (first_in, second_out), (second_in, first_out) = os.pipe(), os.pipe()
    pair = [
        subprocess.Popen(list(map(str, words)), stdin=stdin, stdout=stdout)
        for words, stdin, stdout in ((first, first_in, first_out), (second, second_in, second_out))
    ]
    for descriptor in (first_in, first_out, second_in, second_out):
        os.close(descriptor)
    if [process.wait() for process in pair] != [status, 0]:
        sys.exit(f"{first} and {second} did not agree")


def seconds(work: Work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def alternate(*works: Work, rounds: int = ROUNDS) -> list[float]:
    """Each one's median time. They take turns, so that a change in the machine's speed hits all alike."""
    times = [[seconds(work) for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def ratio(value: float) -> str:
    return f"{value:.2f}x"
