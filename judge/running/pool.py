"""Worker processes, one a core.

Timers, affinity and reaping are process-wide, so they live in the workers. The pool itself touches nothing
process-wide, which is why any thread may use one.
"""

import os
import select
import selectors
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from judge.core.errors import UsageError
from judge.core.verdicts import describe_status
from judge.process.system import SYSTEM
from judge.running import messages
from judge.running.job import Job, Listen, Result

_START = """\
import sys
if sys.argv[1] not in sys.path: sys.path.insert(0, sys.argv[1])
from judge.running.worker import main; main(int(sys.argv[2]))"""
_QUICK_SECONDS = 0.05


class _Task(NamedTuple):
    batch: object
    place: int
    job: Job[Any]
    packed: bytes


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
        self.tasks: deque[_Task] = deque()
        self.is_quick = False  # whether its last job was
        self._busy_since = 0.0

    def give(self, task: _Task) -> None:
        if not self.tasks:
            self._busy_since = time.monotonic()
        self.tasks.append(task)
        with suppress(BrokenPipeError):  # Its results pipe is closed too, and the pool finds that.
            messages.send(self.jobs.fileno(), task.packed)

    def finish(self) -> _Task:
        now = time.monotonic()
        self.is_quick, self._busy_since = now - self._busy_since < _QUICK_SECONDS, now
        return self.tasks.popleft()

    def dismiss(self) -> None:
        self.jobs.close()
        self.results.close()
        if self.tasks:
            self.process.terminate()

    def wait(self) -> int:
        try:
            return self.process.wait(timeout=5)
        except subprocess.TimeoutExpired:
            self.process.kill()
            return self.process.wait()


class Pool:
    def __init__(self, size: int | None = None, listen: Listen | None = None) -> None:
        self.size = size or SYSTEM.usable_cores()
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
        batch = object()
        queue = (_Task(batch, place, job, messages.pack(job)) for place, job in enumerate(jobs))
        upcoming = next(queue, None)
        done: list[tuple[int, Result]] = []
        while True:
            while upcoming and (worker := self._worker_for(upcoming)):
                worker.give(upcoming)
                upcoming = next(queue, None)
            yield from done  # only now, so that no worker waits while the caller thinks
            if not upcoming and not any(task.batch is batch for worker in self._workers for task in worker.tasks):
                return
            done = [item for key, _ in self._selector.select() if (item := self._collect(key.data, batch))]

    def _worker_for(self, task: _Task) -> _Worker | None:
        if all(worker.tasks for worker in self._workers):
            self.warm_up(len(self._workers) + 1)
        # Between quick jobs, the wait for the next would show. A job that waits in line must fit into the pipe.
        may_wait = len(task.packed) <= select.PIPE_BUF
        able = (w for w in self._workers if not w.tasks or (may_wait and w.is_quick and len(w.tasks) == 1))
        return min(able, key=lambda worker: len(worker.tasks), default=None)

    def _collect(self, worker: _Worker, batch: object) -> tuple[int, Any] | None:
        try:
            kind, value = messages.receive(worker.results.fileno())
        except EOFError:
            kind, value = "failed", f"the judge's worker process {describe_status(self._replace(worker))}"
        if kind == "turn":
            if self._listen:
                self._listen(value)
            return None
        task = worker.finish() if worker.tasks else None
        if task is None or task.batch is not batch:  # of a batch whose caller stopped early
            return None
        if kind == "refused":
            raise UsageError(value)
        return task.place, value if kind == "result" else task.job.failed(value)

    def _replace(self, dead: _Worker) -> int:
        """Pass on the job that waited in line, and return how the worker ended."""
        self._selector.unregister(dead.results)
        self._workers.remove(dead)
        dead.dismiss()
        if len(dead.tasks) > 1:
            self.warm_up(len(self._workers) + 1)
            self._workers[-1].give(dead.tasks.pop())
        return dead.wait()
