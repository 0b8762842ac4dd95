"""Finds a problem by name or path: built in, a Python file, or an installed entry point."""

import importlib
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from judge.core.errors import JudgeError, UsageError
from judge.core.problem import AnyProblem, Problem
from judge.problems import BUILT_IN as BUILT_IN
from judge.running.job import describe_failure

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT_GROUP = "interactive_judge.problems"


def problem_key(name: str | os.PathLike[str], start: Path | None = None) -> str:
    """What `load_problem` takes, and what means the same in any process: a name, or an absolute path."""
    is_path = not isinstance(name, str) or "/" in name or name.endswith(".py") or name in (".", "..")
    text = os.fspath(name)
    if not is_path and (text in BUILT_IN or text in installed_problems()):
        return text
    path = (start or Path()) / text
    if not is_path and not path.is_dir():
        known = ", ".join([*BUILT_IN, *installed_problems()])
        raise UsageError(f"there is no problem '{text}'; choose from {known}, or give the path of one")
    if not path.exists():
        raise UsageError(f"{path}: there is no such file or folder")
    return os.path.abspath(path)


@cache
def installed_problems() -> "dict[str, EntryPoint]":
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)}


def loadable_problems(warn: Callable[[str], None]) -> dict[str, AnyProblem]:
    problems = {}
    for name in [*BUILT_IN, *installed_problems()]:
        try:
            problems[name] = load_problem(name)
        except (JudgeError, UsageError) as error:
            warn(str(error).partition("\n")[0])
    return problems


def plugin_file(key: str) -> Path:
    """The one file that defines a problem, for an export to carry along."""
    return Path(sys.modules[type(load_problem(key)).__module__].__file__ or "")


def is_package(key: str) -> bool:
    return os.path.isabs(key) and os.path.isdir(key)


def load_problem(key: str) -> AnyProblem:
    if is_package(key):
        raise UsageError(f"{key} is a folder; ICPC packages work with 'judge run' and 'judge verify'")
    # A long-lived caller of the API may edit a plug-in between runs, and its workers would see the new one.
    return _load(key, os.stat(key).st_mtime_ns if os.path.isabs(key) else 0)


@cache
def _load(key: str, version: int) -> AnyProblem:
    try:
        if key in BUILT_IN:
            module, _, name = BUILT_IN[key].partition(":")
            found: object = getattr(importlib.import_module(module), name)
        else:
            found = _run_file(key) if os.path.isabs(key) else installed_problems()[key].load()
        problem = instantiate(found, key)
    except UsageError:
        raise
    except (Exception, SystemExit) as error:
        raise JudgeError(f"the problem {key} failed to load: {describe_failure(error)}") from None
    return problem


def instantiate(found: object, key: str) -> AnyProblem:
    """`found` is a module with one problem class, or such a class, or an instance of one."""
    if isinstance(found, ModuleType):
        own = [c for c in vars(found).values() if isinstance(c, type) and c.__module__ == found.__name__]
        classes = [c for c in own if issubclass(c, Problem) and not any(c in other.__bases__ for other in own)]
        if len(classes) != 1:
            raise UsageError(f"{key} must define one subclass of judge.Problem, and defines {len(classes)}")
        [found] = classes
    problem = found() if isinstance(found, type) else found
    if not isinstance(problem, Problem):
        raise UsageError(f"{key} is not a judge.Problem")
    for attribute in ("name", "statement"):
        if not isinstance(getattr(problem, attribute, None), str):
            raise TypeError(f"{type(problem).__name__} needs a text '{attribute}'")
    if "random" not in problem.families():
        raise TypeError("families() must include 'random'")
    return problem


def _run_file(path: str) -> ModuleType:
    """Only this file is loaded: its folder does not join the import path, and gets no bytecode."""
    if not path.endswith(".py"):
        raise UsageError(f"{path} is not a problem: a plug-in is a .py file, and an ICPC package is a folder")
    module = ModuleType(f"judge_plugin_{Path(path).stem}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # dataclasses look for their module here
    exec(compile(Path(path).read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module
