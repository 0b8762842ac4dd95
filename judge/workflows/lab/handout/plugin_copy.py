"""A plug-in as students get it."""

import ast
import sys
from pathlib import Path

from judge.core.errors import UsageError
from judge.core.problem import Problem
from judge.tables import within
from judge.tasks.plugins import load_problem
from judge.workflows.lab.handout.stripping import without_solution

_IMPORTABLE = {*sys.stdlib_module_names, "judge", "protocols"}


def public_plugin(key: str, file: Path) -> bytes:
    """Runs in a worker."""
    kind = type(load_problem(key))
    with within(file):
        for base in kind.__mro__:
            if "solve" in vars(base) and base is not Problem and base.__module__ != kind.__module__:
                raise UsageError(f"solve() is inherited from {base.__module__}, so it cannot be left out of a handout")
        classes = [own for own in vars(sys.modules[kind.__module__]).values() if isinstance(own, type)]
        names = {base.__name__ for own in [kind, *classes] if issubclass(own, Problem) for base in own.__mro__}
        tree = without_solution(file.read_bytes(), names)
        _require_self_contained(tree)
    return f"{ast.unparse(tree)}\n".encode()


def _require_self_contained(tree: ast.Module) -> None:
    """An import under `try` is taken to be optional."""
    optional = {inner for node in ast.walk(tree) if isinstance(node, ast.Try) for inner in ast.walk(node)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id == "__file__":
            raise UsageError(f"line {node.lineno}: a handout has no files beside the plug-in; put their data into it")
        if not isinstance(node, ast.Import | ast.ImportFrom) or node in optional:
            continue
        start = f"{'.' * node.level}{node.module or ''}." if isinstance(node, ast.ImportFrom) else ""
        for name in (start + alias.name for alias in node.names):
            if name.partition(".")[0] not in _IMPORTABLE or name.startswith("judge.strategies"):
                raise UsageError(
                    f"line {node.lineno}: students have only Python and the judge, so they cannot import {name}"
                )
