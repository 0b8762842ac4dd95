"""Grades on a Dask cluster, a task for each submission. Dask places the tasks, and reruns those of a lost worker."""

import pickle
import uuid
from asyncio import CancelledError
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from judge.core.errors import UsageError
from judge.languages.configuring import Tables
from judge.workflows.lab import remote
from judge.workflows.lab.grading import Grading
from judge.workflows.lab.parcel import pack
from judge.workflows.lab.submissions import Submission
from protocols.violations import printable

_CONNECT_SECONDS = 10


def connect(address: str) -> Any:
    """A Dask client, to use in a `with` block."""
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--scheduler needs Dask; in the judge's checkout, run: pip install '.[cluster]'") from None
    if not address.strip():  # Dask would start a cluster of its own.
        raise UsageError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    client: Any = Client
    try:
        return client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception as error:  # Dask refuses a bad address in many ways, even by an assertion.
        raise UsageError(f"there is no Dask scheduler at {address}: {str(error) or type(error).__name__}") from None


def grade_on_cluster(client: Any, grading: Grading, submissions: Sequence[Submission], tables: Tables) -> None:
    """Fill the grading's memory. Whatever goes wrong with a task is a JE for its submission alone."""
    from distributed import as_completed

    uploads = {own.upload.digest: own.upload for own in submissions if own.upload}
    pending = {digest: upload for digest, upload in uploads.items() if grading.has_work(digest)}
    if not pending:
        return
    session, lab, run_id = grading.session, grading.lab, uuid.uuid4().hex
    rules = tuple(tuple(item.rules for item in group.unseeded) for group in lab.groups)
    order = remote.Order(
        pack(session, lab, grading.seed), replace(session.options, jobs=1), tables, grading.setting, rules
    )
    # As a task's result the lab is sent once, and unlike scattered data it outlives the worker that holds it.
    shared = client.submit(bytes, pickle.dumps(order), key=f"lab-{run_id}")
    works = [pickle.dumps(remote.Work(own.files, own.main, grading.known(digest))) for digest, own in pending.items()]
    futures = client.map(
        _task, works, key=f"grade-{run_id}", pure=False, version=remote.version(), run_id=run_id, order=shared
    )
    digests = dict(zip(futures, pending, strict=True))
    grading.tell(f"sent {len(pending):,} submissions; waiting for the cluster's workers")
    finished: Any = as_completed
    try:
        for done, future in enumerate(finished(futures, loop=client.loop), 1):
            _collect(grading, digests[future], future)
            future.release()
            grading.tell(f"graded {done:,} of {len(pending):,} submissions")
    finally:
        with suppress(Exception):  # A lost scheduler must not cost the marks.
            if client.status == "running":
                client.run(remote.end_run, run_id, on_error="ignore")


def _task(work: bytes, version: str, run_id: str, order: bytes) -> object:
    return remote.grade_one(version, run_id, order, work)


def _collect(grading: Grading, digest: str, future: Any) -> None:
    try:
        found, cases_run = future.result()
    except (Exception, CancelledError) as error:
        grading.give_up(
            digest, printable(f"the cluster's worker could not grade it: {str(error) or type(error).__name__}")
        )
        return
    grading.cases_run += cases_run
    for key, result in found.results.items():
        if grading.memory.results.get(key) != result:
            grading.memory.add(key, result)
    for key, fact in found.facts.items():
        grading.memory.remember(key, fact)
    grading.give_up(digest, "the cluster's worker did not judge all of its cases")
