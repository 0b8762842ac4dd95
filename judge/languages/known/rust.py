"""Rust, built by rustc without Cargo."""

import re
from collections.abc import Iterator
from pathlib import Path

from judge.languages.language import Language, read_source

# Matches `mod name`, `include!("name")` and the macros like it, and `#[path = "name"]`.
_OTHER_FILE = re.compile(r'(?:\bmod\s+|\binclude\w*!\s*\(\s*"|#\[path\s*=\s*")([^";{\s]+)')


class Rust(Language):
    def references(self, file: Path, include: tuple[Path, ...]) -> Iterator[Path]:
        for name in _OTHER_FILE.findall(read_source(file)):
            for spelling in (name, f"{name}.rs", f"{name}/mod.rs", f"{file.stem}/{name}.rs"):
                yield file.parent / spelling


LANGUAGE = Rust(
    key="rust",
    title="Rust",
    suffixes=(".rs",),
    tool="rustc",
    compile=("{tool}", "-O", "--edition=2021", "--crate-name=program", "-o", "{build}/program"),
    run=("{build}/program",),
    flush="out.flush().unwrap();",
    smallest_program="fn main() {}",
    entry_point=r"\bfn\s+main\s*\(",
    locate=("--print", "sysroot"),
)
