"""Runs a solution that is written as `class Solution`, and speaks the protocol for it."""

import functools
import os
import sys
import types
import typing


def compare(a: int, b: int) -> bool:
    print("compare", a, b, flush=True)
    return sys.stdin.readline().strip() == "<"


def main(path: str) -> None:
    sys.path[0] = os.path.dirname(path)
    sys.modules["solution"] = module = types.ModuleType("solution")  # dataclasses look for their module here
    module.__file__, names = path, vars(module)
    # Online judges provide these names, so published solutions use them without an import.
    names.update(List=typing.List, cmp_to_key=functools.cmp_to_key, functools=functools, compare=compare)  # noqa: UP006
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec"), names)
    names["compare"] = compare  # Some solutions define a dummy.
    n = int(sys.stdin.readline().split()[0])
    print("answer", *names["Solution"]().specialSort(n))


if __name__ == "__main__":
    main(sys.argv[1])
