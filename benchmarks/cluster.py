"""A class on a Dask cluster on loopback, against a local run on the same cores."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.classroom import LAB, write_class
from benchmarks.tools import JUDGE, Row, command, ratio, seconds

STUDENTS = 96
_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
_START_SECONDS = 120


def overhead() -> Iterator[Row]:
    Path("cluster.toml").write_text(LAB)
    write_class(Path("cluster-class"), STUDENTS)
    cores = len(os.sched_getaffinity(0))
    grade = [JUDGE, "grade", "cluster.toml", "cluster-class"]
    with ExitStack() as cluster:
        address = cluster.enter_context(scheduler(Path.cwd()))
        for _ in range(cores):
            cluster.enter_context(worker(address))
        local = seconds(command(*grade, "--out=local"))
        remote = seconds(command(*grade, "--out=remote", "--scheduler", address))
    same = Path("local/grades.csv").read_bytes() == Path("remote/grades.csv").read_bytes()
    times = {"local": f"{local:.1f} s", "cluster": f"{remote:.1f} s", "ratio": ratio(remote / local)}
    yield {"work": f"{STUDENTS} students, {cores} cores", **times, "same marks": "yes" if same else "NO"}


@contextmanager
def scheduler(folder: Path) -> Iterator[str]:
    """Gives its address."""
    file = folder / "scheduler.json"
    with _dask(["scheduler", "--port", "0", "--scheduler-file", str(file)], {}):
        deadline = time.monotonic() + _START_SECONDS
        while not (file.exists() and file.read_text().rstrip().endswith("}")):
            if time.monotonic() > deadline:
                raise TimeoutError("the scheduler did not start")
            time.sleep(0.05)
        yield json.loads(file.read_text())["address"]


@contextmanager
def worker(address: str, variables: Mapping[str, str] | None = None) -> Iterator[subprocess.Popen[bytes]]:
    with _dask(["worker", address, "--nthreads", "1", "--no-nanny"], variables or {}) as process:
        yield process


@contextmanager
def _dask(words: list[str], variables: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """It runs in a folder of its own, as on another machine."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        environment = {**os.environ, "TMPDIR": home, **variables}
        argv = [sys.executable, "-m", "dask", *words, *_LOOPBACK]
        with subprocess.Popen(argv, cwd=home, env=environment, stderr=subprocess.DEVNULL) as process:
            try:
                yield process
            finally:
                process.kill()
