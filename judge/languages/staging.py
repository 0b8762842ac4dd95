"""Turns sources into a compiler's arguments: copies where file names matter, and drivers for function style."""

import re
from pathlib import Path

from judge.languages.sources import Sources, read_source, without_comments

DRIVERS = Path(__file__).with_name("drivers")

_SPEAKS_FOR_ITSELF = {
    "cpp": r"\bmain\s*\(",
    "java": r"\bvoid\s+main\s*\(",
    "python": r"(?m)^[^#\n]*(\binput\s*\(|\bstdin\b|\bopen\s*\(\s*0)",
}


def is_function_style(sources: Sources) -> bool:
    """Whether this is a `class Solution` with `specialSort`, which expects `compare` as a function."""
    key = sources.language.key
    if key not in _SPEAKS_FOR_ITSELF:
        return False
    source = read_source(sources.main)
    code = source if key == "python" else without_comments(source)
    declared = re.search(r"\b(class|struct)\s+Solution\b", code) and re.search(r"\bspecialSort\s*\(", code)
    return bool(declared) and not re.search(_SPEAKS_FOR_ITSELF[key], code)


def stage(sources: Sources, build: Path) -> list[str]:
    files = [sources.main, *sources.others]
    if sources.language.key == "java":
        return _stage_java(files, build, is_function_style(sources))
    if sources.language.key == "go":  # Go passes over files with names such as `_a.go` and `a_test.go`.
        names = ["main.go", *(f"part{number}.go" for number in range(1, len(files)))]
        return [_write(build / name, read_source(file)) for name, file in zip(names, files, strict=True)]
    if sources.language.key == "cpp" and is_function_style(sources):
        first = ["-include", DRIVERS / "prelude.hpp", "-include", sources.main, DRIVERS / "driver.cpp"]
        return list(map(str, first))
    kind = {"c": ["-x", "c"], "cpp": ["-x", "c++"]}.get(sources.language.key, [])  # whatever the ending's case
    return [*kind, *map(str, files)]


def java_main_class(sources: Sources, build: Path) -> str | None:
    """The compiled class that has a `main`, preferring the one that the file is named for."""
    classes = [
        ".".join(path.relative_to(build).with_suffix("").parts)
        for path in sorted(build.rglob("*.class"))
        if b"\x00\x04main" in (code := path.read_bytes()) and b"([Ljava/lang/String;)V" in code
    ]
    wanted = _java_file_stem(sources.main, read_source(sources.main))
    return min(classes, key=lambda name: name.rpartition(".")[2] != wanted, default=None)


def _stage_java(files: list[Path], build: Path, function_style: bool) -> list[str]:
    """Java wants a file to be named for its public class, and course websites rename files."""
    staged = [str(DRIVERS / "Relation.java")] if function_style else []
    for number, file in enumerate(files):
        source = read_source(file)
        if function_style:  # on the first line, so that errors keep their line numbers
            source = "import java.util.*; " + re.sub(r"(?m)^package [\w.]+;", "", source)
        staged.append(_write(build / "src" / str(number) / f"{_java_file_stem(file, source)}.java", source))
    return staged


def _java_file_stem(file: Path, source: str) -> str:
    depth = 0
    literals = r"'(?:\\.|[^'\\])'|" + r'"(?:\\.|[^"\\\n])*"'
    pattern = literals + r"|[{}]|\bpublic\s+(?:\w+\s+)*?(?:class|interface|enum|record)\s+(\w+)"
    for match in re.finditer(pattern, without_comments(source)):
        depth += (match[0] == "{") - (match[0] == "}")
        if match[1] and depth == 0:
            return match[1]
    return file.stem


def _write(path: Path, source: str) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(source, encoding="utf-8")
    return str(path)
