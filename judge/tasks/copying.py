"""Copies a problem's files, so that it can be judged on another machine."""

import os
from pathlib import Path

from judge.tasks.loading import load_task
from judge.tasks.plugins import origin
from judge.tasks.task import files_under
from judge.tasks.tools import files_read

FOLDER = "problem"


def portable_copy(key: str) -> tuple[str, dict[str, bytes]]:
    """Files by their relative paths, and the PROBLEM that names the copy from their root. Runs in a worker."""
    task = load_task(key)
    if not task.files:
        return key, {}
    plugin = origin(key) if task.has_own_rules else None
    start, attribute = plugin or (Path(key), "")
    # An interactor file may name files above its own folder, and the copy keeps that layout.
    root = Path(os.path.commonpath([path.parent for path in task.files]))

    def place(path: Path) -> str:
        return f"{FOLDER}/{path.relative_to(root).as_posix()}"

    files = {place(file): file.read_bytes() for path in task.files for file in files_under(path)}
    for file in files_read(task.tools):  # such as a header that a macro names
        if file.is_relative_to(root.resolve()):
            files[place(root / file.relative_to(root.resolve()))] = file.read_bytes()
    return place(start) + (f":{attribute}" if attribute else ""), files
