"""Turns sources into a compiler's arguments: copies where file names matter, and drivers for function style."""

import ast
import re
from pathlib import Path

from judge.languages.sources import Sources, parse_python, read_source, without_comments

DRIVERS = Path(__file__).with_name("drivers")

_MAIN = {"cpp": r"\bmain\s*\(", "java": r"\bvoid\s+main\s*\("}
_JAVA_LANDMARKS = re.compile(
    r"""  '(?:\\.|[^'\\])' | "(?:\\.|[^"\\\n])*" | [{}] | (?P<main>\bvoid\s+main\s*\()
        | \b(?P<public>public\s+(?:\w+\s+)*?)? (?:class|interface|enum|record) \s+ (?P<name>\w+)  """,
    re.VERBOSE,
)


def is_function_style(sources: Sources) -> bool:
    """Whether this is a `class Solution` with `specialSort`, which expects `compare` as a function."""
    key, source = sources.language.key, read_source(sources.main)
    code = without_comments(source) if key in _MAIN else source
    if not (re.search(r"\b(class|struct)\s+Solution\b", code) and re.search(r"\bspecialSort\s*\(", code)):
        return False
    return not re.search(_MAIN[key], code) if key in _MAIN else key == "python" and not _reads_input(source)


def _reads_input(python: str) -> bool:
    """Code under `if __name__ == "__main__"` does not count: there it is the author's own trial."""
    statements = [
        s for s in parse_python(python).body if not (isinstance(s, ast.If) and "__name__" in ast.dump(s.test))
    ]
    uses = (
        node for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Call | ast.Attribute)
    )
    return any(re.match(r"input\(|open\(0|(sys\.)?stdin\b", ast.unparse(node)) for node in uses)


def stage(sources: Sources, build: Path) -> list[str]:
    files = [sources.main, *sources.others]
    if sources.language.key == "java":
        return _stage_java(files, build, is_function_style(sources))
    if sources.language.key == "go":  # Go passes over files with names such as `_a.go` and `a_test.go`.
        names = ["main.go", *(f"part{number}.go" for number in range(1, len(files)))]
        return [_write(build / name, read_source(file)) for name, file in zip(names, files, strict=True)]
    if sources.language.key == "cpp" and is_function_style(sources):
        label = sources.main.name.replace("\\", "").replace('"', "")
        prelude, driver = ((DRIVERS / name).read_text() for name in ("prelude.hpp", "driver.cpp"))
        text = f'{prelude}#line 1 "{label}"\n{read_source(sources.main)}\n#line 1 "driver.cpp"\n{driver}'
        whole = _write(build / "src" / "whole.cpp", text)
        return ["-iquote", str(sources.main.parent), whole, *map(str, sources.others)]
    kind = {"c": ["-x", "c"], "cpp": ["-x", "c++"]}.get(sources.language.key, [])  # whatever the ending's case
    return [*kind, *map(str, files)]


def java_main_class(sources: Sources, build: Path) -> str | None:
    """The compiled class to start. A helper class may have a `main` of its own for testing."""
    classes = [
        ".".join(path.relative_to(build).with_suffix("").parts)
        for path in sorted(build.rglob("*.class"))
        if b"\x00\x04main" in (code := path.read_bytes()) and b"([Ljava/lang/String;)V" in code
    ]
    source = read_source(sources.main)
    starters = [name for name, _, has_main in _java_classes(source) if has_main]
    likely = [name for name in (_java_file_stem(sources.main, source), "Main", "Solution") if name in starters]
    ranked = (full for name in [*likely, *starters] for full in classes if full.rpartition(".")[2] == name)
    return next(ranked, next(iter(classes), None))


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
    return next((name for name, is_public, _ in _java_classes(source) if is_public), file.stem)


def _java_classes(source: str) -> list[tuple[str, bool, bool]]:
    """Each top-level class's name, whether it is public, and whether it declares a `main`."""
    classes: list[tuple[str, bool, bool]] = []
    depth = 0
    for match in _JAVA_LANDMARKS.finditer(without_comments(source)):
        depth += (match[0] == "{") - (match[0] == "}")
        if match["name"] and depth == 0:
            classes.append((match["name"], bool(match["public"]), False))
        elif match["main"] and depth == 1 and classes:
            classes[-1] = (*classes[-1][:2], True)
    return classes


def _write(path: Path, source: str) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(source, encoding="utf-8")
    return str(path)
