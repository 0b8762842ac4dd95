"""Tells a fault of the machine from a fault of the program, when a build fails or its result cannot start."""

import errno
import os
import re
import shutil
import struct
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from judge.core.facts import MAX_BUILD_MIB, MAX_DISK_MIB, Ending, Stop
from judge.core.verdicts import describe_status
from judge.languages.errors import MachineFault
from judge.process.system import HOST

_DISK_IS_FULL = re.compile("No space left on device|Disk quota exceeded", re.IGNORECASE)
_ERROR_IN_SOURCE = re.compile(r":\d+:\d+: error: ")
# Only a compiler's driver sees how its parts end. It reports that on a line that names no place in the source.
_PART_FAILED = re.compile(
    r"""^(?: [ ]*(?:=[ ]note:[ ])?[^\s:]+:[ ](?:fatal[ ]|internal[ ]compiler[ ])?error:[ ]
             (?=.*terminated|vfork|cannot[ ]execute|unable[ ]to[ ]execute)
           | (?:[^\s:]+:[ ]|fatal[ ]error:[ ](?:runtime:[ ])?|(?:rustc-)?LLVM[ ]ERROR:[ ])(?=out[ ]of[ ]memory)
           | (?:error:[ ]linking[ ]with[ ].*|go[ ]build[ ].*|[\w-]+:[ ]/.*|/[^:\n]*):[ ](?=signal:[ ])
           | [^\s:]+:[ ](?:[^:\n]*:[ ])?(?=memory[ ]exhausted)
           | (?=virtual[ ]memory[ ]exhausted|memory[ ]allocation[ ]of[ ]|\#[ ]There[ ]is[ ]insufficient[ ]memory)
        )(?P<cause>.*)""",
    re.VERBOSE | re.MULTILINE,
)
_ELF_64 = b"\x7fELF\x02\x01"  # little-endian
_PT_INTERP = 3


def fault(cause: str) -> MachineFault:
    limits = own_ulimits()
    return MachineFault(f"{cause}\nThe judge runs under {limits}, which may be the cause." if limits else cause)


def own_ulimits() -> str:
    """The user's limits, as they would be set in bash."""
    finite = HOST.ulimits()
    return " and ".join(f"ulimit -{flag} {value if flag == 't' else value // 1024}" for flag, value in finite.items())


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Blames the machine for an OSError, unless it is about one of the user's own files."""
    try:
        yield
    except OSError as error:
        path = Path(error.filename or folder)
        is_ours = path.is_relative_to(folder) or folder.is_relative_to(path)
        if error.errno in (errno.EACCES, errno.ENOENT) and not is_ours:
            raise
        raise fault(f"cannot build in {folder}: {error.strerror or error}") from None


def rule_out_machine(ending: Ending, said: str, code: str, folder: Path, sandboxed: bool) -> None:
    """Raise MachineFault if a compiler failed because it, or a part of it, was killed or had no room.

    A program can make its compiler say anything. So words that stand in its `code` prove nothing.
    """
    if ending.stopped in (Stop.SLEEP, Stop.SILENCE) and ending.hindrance:
        raise MachineFault(f"the compiler hung: {ending.hindrance}")
    if ending.stopped:  # by the judge's own limits
        return
    complaint = _DISK_IS_FULL.search(said)
    death = _death_of_compiler(ending, said, code, sandboxed)
    # A compiler removes its files as it fails, so the disk may have some room again. A linker dies on a full one.
    suspects_disk = (complaint and complaint[0] not in code) or (death and "Bus error" in death)
    _require_room(folder, MAX_DISK_MIB if suspects_disk else 1)
    if suspects_disk and not _ERROR_IN_SOURCE.search(said) and shutil.disk_usage(folder).free < 2 * MAX_BUILD_MIB << 20:
        raise fault(f"cannot build in {folder}: the disk has too little room for this program")
    if death:
        raise fault(death)


def passed_file_limit(said: str) -> bool:
    return any("file size limit" in report[0].lower() for report in _PART_FAILED.finditer(said))


def _death_of_compiler(ending: Ending, said: str, code: str, sandboxed: bool) -> str | None:
    if ending.status < 0 or ending.status > 128:  # Shells and Java turn a signal into 128 and its number.
        return f"the compiler {describe_status(min(ending.status, 128 - ending.status))}"
    if _ERROR_IN_SOURCE.search(said):  # Then the program is wrong, whatever else has happened.
        return None
    hits_sandbox_cap = sandboxed and HOST.ulimits().get("f", MAX_BUILD_MIB << 20) >= MAX_BUILD_MIB << 20
    for report in _PART_FAILED.finditer(said):
        if report["cause"] not in code and not (hits_sandbox_cap and passed_file_limit(report[0])):
            return f"the compiler could not finish: {report[0].strip()}"
    return None


def _require_room(folder: Path, mib: int) -> None:
    """Really writes, because the free space that a disk reports leaves out quotas."""
    with writing_in(folder), tempfile.TemporaryFile(dir=folder) as probe:
        for _ in range(mib):
            probe.write(os.urandom(1 << 20))  # Zeros take no room on a disk that compresses.


def require_startable(executable: str) -> None:
    """The shell that starts a program would report these faults as if the program had failed."""
    if not os.path.exists(executable):
        raise fault(f"cannot start {executable}: there is no such file")
    if obstacle := HOST.start_obstacle(executable):
        raise fault(f"cannot start {executable}: {obstacle}")
    loader = _loader_of(executable)
    if loader and not shutil.which(loader):
        raise fault(f"cannot start {executable}: it needs {loader!r}, which is missing")


def _loader_of(executable: str) -> str | None:
    """The interpreter that a script's first line names, or the dynamic loader of a Linux executable."""
    with suppress(OSError, struct.error), open(executable, "rb") as file:
        head = file.read(4096)
        if script := re.match(rb"#![ \t]*(/[^ \t\n\0]+)", head):
            return os.fsdecode(script[1])
        if head.startswith(_ELF_64):
            table, entry_size, entries = struct.unpack_from("<32xQ14xHH", head)
            for number in range(entries):
                kind, start, size = struct.unpack_from("<I4xQ16xQ", head, table + number * entry_size)
                if kind == _PT_INTERP:
                    return os.fsdecode(head[start : start + size].partition(b"\0")[0])
    return None
