"""The folder where builds are kept.

Builds with the same key share a *shelf*. Each has a folder there, which never moves or changes, because another judge
may be running it. Its record is written last. A build counts only while its inputs and its own files match the record.
"""

import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from judge.languages.inputs import Inputs, digest_of
from judge.process.system import HOST

FOLDER_NAME = "interactive-judge"
_FORMAT = 1
_RECORD = "record.json"
_BUILDS_SEARCHED = 8  # Each edit of a header adds one to the shelf.


def default_cache() -> Path:
    """The user's cache folder. If that cannot be written, a private folder among the temporary files."""
    with suppress(OSError, RuntimeError):
        folder = Path(os.environ.get("XDG_CACHE_HOME") or HOST.cache_home()) / FOLDER_NAME
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder.absolute()
    return HOST.private_folder(FOLDER_NAME)


def shelf_for(cache: Path, *key: object) -> Path:
    return cache / hashlib.sha256(ascii((_FORMAT, key)).encode()).hexdigest()[:32]


def find_build(shelf: Path, home: Path) -> Path | None:
    """A whole build of the files that are in `home` today."""
    for record in sorted(shelf.glob(f"*/{_RECORD}"), reverse=True)[:_BUILDS_SEARCHED]:
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):  # The record is damaged.
            fields = json.loads(record.read_bytes())
            inputs, build = Inputs(**fields["inputs"]), record.with_name("build")
            # A copy of a program shares its build. It may name the original's files by their full paths.
            is_fresh = all(inputs.digest(place) == fields["digest"] for place in {home, Path(fields["home"])})
            is_whole = is_fresh and all(_state(build / name) == state for name, state in fields["outputs"].items())
            if is_whole and (Path(fields["home"]) == home or not _mentions(build, fields["home"])):
                return build
    return None


@contextmanager
def new_build(shelf: Path) -> Iterator[Path]:
    """An empty folder to build in. Its parent is for scratch files. Both are removed if the build fails."""
    shelf.mkdir(parents=True, exist_ok=True)
    build = Path(tempfile.mkdtemp(prefix=f"{time.time_ns():x}-", dir=shelf), "build")
    try:
        build.mkdir()
        yield build
    except BaseException:
        shutil.rmtree(build.parent, ignore_errors=True)
        raise
    for scratch in build.parent.iterdir():
        if scratch != build and scratch.is_dir():
            shutil.rmtree(scratch, ignore_errors=True)


def keep_build(build: Path, home: Path, inputs: Inputs, digest: str) -> None:
    outputs = {str(file.relative_to(build)): _state(file) for file in build.rglob("*") if file.is_file()}
    fields = {"format": _FORMAT, "home": str(home), "inputs": vars(inputs), "digest": digest, "outputs": outputs}
    build.with_name(_RECORD).write_text(json.dumps(fields))


def inputs_of(build: Path) -> Inputs:
    """What the compiler read. Nothing is known of a build that was not kept."""
    with suppress(FileNotFoundError):
        return Inputs(**json.loads(build.with_name(_RECORD).read_bytes())["inputs"])
    return Inputs()


def _mentions(build: Path, folder: str) -> bool:
    """A build that holds its folder's name, as from `__FILE__`, would send a copy of the program to the original."""
    return any(os.fsencode(folder) in file.read_bytes() for file in build.rglob("*") if file.is_file())


def _state(file: Path) -> str:
    return f"{file.stat().st_mode:o} {digest_of(file)}"
