"""The files of a lab's problem that the public groups need."""

import glob
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from judge.core.cases import Test
from judge.core.errors import UsageError
from judge.engine.session import Session
from judge.tables import read_toml
from judge.tasks.copying import FOLDER
from judge.tasks.icpc.domjudge import INI_FILE, TIME_LIMIT_FILE
from judge.tasks.loading import is_polygon
from judge.tasks.plugins import origin
from judge.tasks.task import Task, files_under
from judge.workflows.lab.groups import Group
from judge.workflows.lab.handout.plugin_copy import public_plugin
from judge.workflows.lab.handout.polygon_copy import public_polygon
from judge.workflows.lab.handout.toml_text import toml_text
from judge.workflows.lab.labfile import Lab

Files = dict[str, Path | bytes]  # by their places in the handout: a file to copy, or what to write

STATEMENT_FOLDERS = ("statement", "problem_statement", "attachments")
_PACKAGE_PARTS = (
    "problem.yaml",
    TIME_LIMIT_FILE,
    INI_FILE,
    "output_validator",
    "output_validators",
    "graders",
    "include",
    *STATEMENT_FOLDERS,
)
_TOOLS = ("interactor", "checker", "generator", "validator")


def public_problem(session: Session, lab: Lab, warn: Callable[[str], None]) -> tuple[str, Files]:
    """The PROBLEM that names the copy from the handout's folder, and the copy."""
    task = lab.task
    if task.has_own_rules:
        plugin = session.call(origin, task.key)
        if plugin is None:
            return task.key, {}
        file, attribute = plugin
        place = f"{FOLDER}/{file.name}"
        copy, shared = session.call(public_plugin, task.key, file)
        if shared:
            warn(f"students get these helpers of solve(), because other code uses them too: {', '.join(shared)}")
        return place + (f":{attribute}" if attribute else ""), {place: copy}

    public = _data_files(group for group in lab.groups if not group.hidden)
    hidden = _data_files(group for group in lab.groups if group.hidden) - public
    tests = [test for test in task.tests if test.input in public or _is_sample(test, hidden)]
    if is_polygon(Path(task.key)):
        if task.scoring and any(group.by_score for group in lab.groups if not group.hidden):
            raise UsageError("a handout cannot hold a Polygon package's points, so no public group may set score")
        return public_polygon(task, tests)
    secret = hidden | {file for test in task.tests for file in _files_of(test)} | {Path(os.path.abspath(lab.path))}
    secret -= {file for test in tests for file in _files_of(test)}
    place, files = (_package if Path(task.key).is_dir() else _interactor)(task, tests)
    return place, {name: source for name, source in files.items() if source not in secret}


def _is_sample(test: Test, hidden: set[Path]) -> bool:
    return test.name.startswith("sample/") and test.input not in hidden


def _files_of(test: Test) -> list[Path]:
    return [file for file in (test.input, test.answer) if file]


def _data_files(groups: Iterable[Group]) -> set[Path]:
    cases = [item.case for group in groups for item in group.unseeded]
    return {file for case in cases if isinstance(case, Test) for file in _files_of(case)}


def _package(task: Task, tests: list[Test]) -> tuple[str, Files]:
    """Only the parts that are known to be harmless."""
    root = Path(task.key)
    files = [file for part in _PACKAGE_PARTS for file in files_under(root / part)]
    files = [file for file in files if not _explains_solution(file.relative_to(root))]
    if any(map(_bundles_solution, files)):
        raise UsageError(
            f"{root} was exported from a plug-in, and its validator holds solve(); name the plug-in in the lab file"
        )
    for test in tests:
        assert test.input
        folders = [folder for folder in test.input.parents if folder.is_relative_to(root)]
        settings = [folder / name for folder in folders for name in ("testdata.yaml", "test_group.yaml")]
        files += filter(Path.is_file, [*_files_of(test), test.input.with_suffix(".yaml"), *settings])
    place = f"{FOLDER}/{root.name}"
    return place, {f"{place}/{file.relative_to(root).as_posix()}": file for file in files}


def _bundles_solution(file: Path) -> bool:
    """Every validator from `judge export` holds the empty `Problem.solve`. A second one is a plug-in's."""
    code = file.read_bytes() if file.suffix == ".py" else b""
    return b"Written by interactive-judge" in code and code.count(b"def solve(") > 1


def _explains_solution(path: Path) -> bool:
    """Older packages keep the solution's slides beside the statement."""
    is_named_so = any(part.lower().startswith(("solution", "editorial", "tutorial")) for part in path.parts)
    return path.parts[0] in STATEMENT_FOLDERS and is_named_so


def _interactor(task: Task, tests: list[Test]) -> tuple[str, Files]:
    """The copy keeps the layout, because the interactor file may name files above its own folder."""
    path = Path(task.key)
    sources = [Path(os.path.abspath(file)) for own in task.files for file in files_under(own)]
    root = Path(os.path.commonpath([file.parent for file in sources]))

    def place(file: Path) -> str:
        return f"{FOLDER}/{file.relative_to(root).as_posix()}"

    def relative(file: Path) -> str:
        return Path(os.path.relpath(file, path.parent)).as_posix()

    fields = read_toml(path)
    for role in fields.keys() & _TOOLS:
        for file in task.files:
            fields[role] = fields[role].replace(str(file), relative(file))
    named = fields.get("include", [])
    folders = [Path(os.path.abspath(path.parent / name)) for name in ([named] if isinstance(named, str) else named)]
    fields["include"] = [relative(own) for own in folders if any(own in file.parents for file in sources)]
    fields["tests"] = [glob.escape(relative(test.input)) for test in tests if test.input]
    files: Files = {place(file): file for file in sources}
    files[place(path)] = toml_text({name: value for name, value in fields.items() if value != []})
    return place(path), files
