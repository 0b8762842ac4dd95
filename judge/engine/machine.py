"""Finds the crashes that a full disk explains, so that the program is not blamed for them."""

import shutil
import tempfile

from judge.core.facts import MAX_DISK_MIB, Ending
from judge.core.verdicts import Decision, Verdict

_FULL_DISK_MESSAGES = ("No space left on device", "Disk quota exceeded", "No usable temporary directory")
_NO_ROOM_BYTES = 1 << 16


def excuse(decision: Decision, ending: Ending) -> Decision:
    """The disk must really be short of room: a program cannot talk its way to a JE."""
    if decision.verdict is not Verdict.RE or ending.stopped:
        return decision
    complains = any(text in ending.stderr for text in _FULL_DISK_MESSAGES)
    folder = tempfile.gettempdir()
    if shutil.disk_usage(folder).free >= (MAX_DISK_MIB << 20 if complains else _NO_ROOM_BYTES):
        return decision
    message = f"the disk of {folder} is full, and that may be why the program failed"
    return Decision(Verdict.JE, message, "Make room there, or set TMPDIR to another folder.")
