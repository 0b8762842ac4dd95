"""Runs a solution that is written as `class Solution`, and speaks the protocol for it."""

import functools
import os
import sys
import typing


def compare(a: int, b: int) -> bool:
    print("compare", a, b, flush=True)
    return sys.stdin.readline().strip() == "<"


def main(path: str) -> None:
    sys.path[0] = os.path.dirname(path)
    # Online judges provide these names, so published solutions use them without an import.
    names: dict[str, typing.Any] = {"List": typing.List, "cmp_to_key": functools.cmp_to_key}  # noqa: UP006
    names.update(__name__="solution", __file__=path, functools=functools, compare=compare)
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec"), names)
    names["compare"] = compare  # Some solutions define a dummy.
    n = int(sys.stdin.readline().split()[0])
    print("answer", *names["Solution"]().specialSort(n))


if __name__ == "__main__":
    main(sys.argv[1])
