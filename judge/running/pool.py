"""Worker processes, one a core.

Timers, affinity and reaping are process-wide, so they live in the workers. The pool itself touches nothing
process-wide, which is why any thread may use one.
"""

import os
import selectors
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from judge.core.errors import UsageError
from judge.core.verdicts import describe_status
from judge.running import messages
from judge.running.job import Job, Listen, Result

_START = """\
import sys
if sys.argv[1] not in sys.path: sys.path.insert(0, sys.argv[1])
from judge.running.worker import main; main(int(sys.argv[2]))"""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker:
    def __init__(self) -> None:
        # Its own session keeps it alive to clean up, whatever is sent to the judge's process group.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[2]), str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        assert self.process.stdin and self.process.stdout
        self.jobs, self.results = self.process.stdin, self.process.stdout
        self.task: tuple[object, int, Job[Any]] | None = None  # whose batch, the job's place in it, the job

    def dismiss(self) -> None:
        self.jobs.close()
        self.results.close()
        if self.task:
            self.process.terminate()

    def wait(self) -> int:
        try:
            return self.process.wait(timeout=5)
        except subprocess.TimeoutExpired:
            self.process.kill()
            return self.process.wait()


class Pool:
    def __init__(self, size: int | None = None, listen: Listen | None = None) -> None:
        self.size = size or usable_cores()
        self._listen = listen
        self._workers: list[_Worker] = []
        self._selector = selectors.DefaultSelector()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._selector.close()
        for worker in self._workers:
            worker.dismiss()
        for worker in self._workers:
            worker.wait()

    def warm_up(self, count: int) -> None:
        """Start workers for `count` jobs now, so that they load while the caller prepares."""
        while len(self._workers) < min(count, self.size):
            self._workers.append(worker := _Worker())
            self._selector.register(worker.results, selectors.EVENT_READ, worker)

    def call(self, job: Job[Result]) -> Result:
        return next(self.map([job]))

    def map(self, jobs: Iterable[Job[Result]]) -> Iterator[Result]:
        """The results in the jobs' order. The caller may stop early."""
        early: dict[int, Result] = {}
        due = 0
        for place, result in self.as_completed(jobs):
            early[place] = result
            while due in early:
                yield early.pop(due)
                due += 1

    def as_completed(self, jobs: Iterable[Job[Result]]) -> Iterator[tuple[int, Result]]:
        """Each result with its job's place, as soon as it is there."""
        batch, queue = object(), enumerate(jobs)
        upcoming = next(queue, None)
        done: list[tuple[int, Result]] = []
        while True:
            while upcoming and (worker := self._idle_worker()):
                self._assign(worker, batch, *upcoming)
                upcoming = next(queue, None)
            yield from done  # only now, so that no worker waits while the caller thinks
            if not upcoming and not any(worker.task and worker.task[0] is batch for worker in self._workers):
                return
            done = [item for key, _ in self._selector.select() if (item := self._collect(key.data, batch))]

    def _idle_worker(self) -> _Worker | None:
        if all(worker.task for worker in self._workers):
            self.warm_up(len(self._workers) + 1)
        return next((worker for worker in self._workers if not worker.task), None)

    def _assign(self, worker: _Worker, batch: object, place: int, job: Job[Any]) -> None:
        worker.task = batch, place, job
        try:
            messages.send(worker.jobs.fileno(), job)
        except BrokenPipeError:
            return  # Its results pipe is closed too, so `_collect` reports the death.

    def _collect(self, worker: _Worker, batch: object) -> tuple[int, Any] | None:
        try:
            kind, value = messages.receive(worker.results.fileno())
        except EOFError:
            self._selector.unregister(worker.results)
            self._workers.remove(worker)
            worker.dismiss()
            kind, value = "failed", f"the judge's worker process {describe_status(worker.wait())}"
        if kind == "turn":
            if self._listen:
                self._listen(value)
            return None
        task, worker.task = worker.task, None
        if task is None or task[0] is not batch:  # of a batch whose caller stopped early
            return None
        if kind == "refused":
            raise UsageError(value)
        return task[1], value if kind == "result" else task[2].failed(value)
