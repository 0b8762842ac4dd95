"""C, built by GCC."""

import re
from collections.abc import Iterator
from pathlib import Path

from judge.languages.language import Language, Sources, read_source

_INCLUDE = re.compile(r'#\s*include\s*(?:"(?P<quoted>[^"\n]+)"|<(?P<angled>[^>\n]+)>)')


class C(Language):
    gcc_name = "c"  # Told to GCC, which would misread an extension in capitals.

    def references(self, file: Path, include: tuple[Path, ...]) -> Iterator[Path]:
        for match in _INCLUDE.finditer(read_source(file)):
            if match["quoted"]:
                yield file.parent / match["quoted"]
            for folder in include:
                yield folder / (match["quoted"] or match["angled"])

    def stage(self, sources: Sources, build: Path) -> list[str]:
        header_folders = [f"-I{folder}" for folder in sources.include]
        return [*header_folders, "-x", self.gcc_name, *super().stage(sources, build)]


LANGUAGE = C(
    key="c",
    title="C",
    suffixes=(".c",),
    header_suffixes=(".h", ".inc"),
    tool="gcc",
    compile=("{tool}", "-O2", "-std=gnu17", "-o", "{build}/program"),
    link=("-lm", "-pthread"),
    run=("{build}/program",),
    flush="fflush(stdout);",
    smallest_program="#include <stdio.h>\nint main(void) {}",
    entry_point=r"\bmain\s*\(",
    compiles_together=True,
)
