"""Copies of all that a lab is made of, for grading on another machine."""

import os
from collections.abc import Set
from pathlib import Path
from typing import NamedTuple

from judge.core.cases import Test
from judge.core.errors import UsageError
from judge.engine.session import Session
from judge.files import read_text
from judge.tables import check_keys, list_of, read_toml
from judge.tasks.copying import FOLDER, portable_copy
from judge.tasks.task import files_under
from judge.workflows.lab.keys import GROUP_KEYS
from judge.workflows.lab.labfile import Lab

_PROGRAM_STARTS = (b"#!", b"\x7fELF")


class Parcel(NamedTuple):
    files: dict[str, bytes]  # by their relative paths
    lab: str  # the lab file's path
    problem: str  # what replaces the lab file's `problem`


def pack(session: Session, lab: Lab, seed: int, taken: Set[str] = frozenset()) -> Parcel:
    """`seed` is for a lab that names none. `taken` are top-level names that the copies must not use."""
    problem, problem_files = session.call(portable_copy, lab.task.key)
    lab_path, lab_files = _lab_files(lab, seed, taken | {FOLDER})
    if problem_files:  # The lab names its problem from its own folder.
        problem = "../" * lab_path.count("/") + problem
    return Parcel(problem_files | lab_files, lab_path, problem)


def allow_running(folder: Path) -> None:
    """Copies lose their modes on the way, and a problem's tool may be an executable."""
    for path in files_under(folder):
        with path.open("rb") as file:
            if file.read(4).startswith(_PROGRAM_STARTS):
                path.chmod(0o755)


def _lab_files(lab: Lab, seed: int, taken: Set[str]) -> tuple[str, dict[str, bytes]]:
    """The lab file's place, and its copy and inputs, laid out as they are here."""
    for table in read_toml(lab.path)["group"]:
        check_keys(table, GROUP_KEYS)
        if pattern := next(filter(os.path.isabs, list_of(str, table, "inputs")), None):
            raise UsageError(f"other machines will not have '{pattern}'; give inputs by their paths from the lab file")
    items = [item for group in lab.groups for item in group.unseeded if item.file]
    found = [item.file for item in items] + [item.case.answer for item in items if isinstance(item.case, Test)]
    inputs = {Path(os.path.abspath(file)) for file in found if file}
    copy = Path(os.path.abspath(lab.path)).with_name("lab.toml")
    root = Path(os.path.commonpath([file.parent for file in (copy, *inputs)]))
    prefix = "lab/" if any(file.relative_to(root).parts[0] in taken for file in (copy, *inputs)) else ""
    seed_line = f"seed = {seed}\n" if lab.seed is None else ""
    contents = {file: file.read_bytes() for file in inputs} | {copy: (seed_line + read_text(lab.path)).encode()}
    places = {file: prefix + file.relative_to(root).as_posix() for file in contents}
    return places[copy], {places[file]: data for file, data in contents.items()}
