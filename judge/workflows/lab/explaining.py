"""Looks for the cause of each program's first failure. This changes no mark."""

from collections.abc import Sequence

from judge.engine.causes import Suspect, with_causes
from judge.workflows.lab.grading import Failed, Grading
from judge.workflows.lab.submissions import Submission


def explain_failures(grading: Grading, submissions: Sequence[Submission]) -> None:
    """The memory notes what is explained, so a run after a kill does only the rest."""
    uploads = {own.upload.digest: own.upload for own in submissions if own.upload}
    pending: dict[str, Failed] = {}
    for digest in uploads:
        failure = grading.first_failure(digest)
        if failure and _done_key(grading, digest, failure) not in grading.memory.facts:
            pending[digest] = failure
    if not pending:
        return
    grading.build({digest: uploads[digest] for digest in pending})
    pending = {digest: failure for digest, failure in pending.items() if digest in grading.builds}
    grading.tell(f"looking for the causes of {len(pending):,} failures")
    suspects = [Suspect(grading.builds[digest].program, own.item.rules, own.result) for digest, own in pending.items()]
    explained = with_causes(grading.session, grading.lab.task, suspects)
    for (digest, failure), result in zip(pending.items(), explained, strict=True):
        if result != failure.result:
            grading.memory.add(failure.key, result)
        grading.memory.remember(_done_key(grading, digest, failure), True)


def _done_key(grading: Grading, digest: str, failure: Failed) -> str:
    return grading.key(digest, "explained", failure.key)
