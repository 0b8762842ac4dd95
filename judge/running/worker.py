"""A worker process: takes jobs on standard input and returns results on standard output."""

import gc
import os
import sys
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

from judge.core.errors import UsageError
from judge.process.system import SYSTEM, Dismissed, Overdue
from judge.running import case, messages  # noqa: F401  (`case` loads now, while the judge is still preparing)
from judge.running.job import Job, describe_failure


def main(parent: int) -> NoReturn:
    jobs, results = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # A plug-in's prints must not land among the results.
    _hide_nothing_from_programs()
    SYSTEM.start_worker(parent, lambda: None)
    gc.freeze()
    with suppress(EOFError, BrokenPipeError, Dismissed):
        while True:
            job = messages.receive(jobs)
            messages.send(results, messages.pack(_execute(job, results)))
    os._exit(0)


def _execute(job: Job[Any], results: int) -> tuple[str, object]:
    try:
        with SYSTEM.working():
            return "result", job.execute(partial(_report_turn, results))
    except UsageError as error:
        return "refused", str(error)
    except (Exception, SystemExit, Overdue) as error:
        return "failed", describe_failure(error)
    finally:
        sys.stdout.flush()


def _report_turn(results: int, turn: object) -> None:
    messages.send(results, messages.pack(("turn", turn)))


def _hide_nothing_from_programs() -> None:
    """These settings flush a program's output for it, so it would pass here and hang on any other judge."""
    for name in ("PYTHONUNBUFFERED", "_STDBUF_O"):
        os.environ.pop(name, None)
