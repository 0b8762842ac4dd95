"""A package's programs as tools, built from their sources."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from judge.core.errors import UsageError
from judge.tasks.polygon.descriptor import Descriptor
from judge.tasks.polygon.making import Answerer, copy_resources, place_for
from judge.tasks.tools import Tool
from protocols.violations import printable, quote


class Programs:
    def __init__(self, package: Descriptor) -> None:
        self._package = package
        self._resources = package.resources()
        self._folder = str(copy_resources(self._resources))
        self._digests: dict[object, str] = {}
        self.main = package.root.find("assets/solutions/solution[@tag='main']")
        self.validators = package.root.findall("assets//validator")

    def tool(self, role: str, program: Element) -> Tool:
        source = self._package.source(program)
        name = printable(self._package.name_of(source.path))
        if obstacle := source.obstacle():
            raise UsageError(f"the {role} ({name}) cannot be built: {obstacle}")
        include = tuple(dict.fromkeys(str(file.parent) for file in self._resources))
        return Tool(role, source.path, include=include, folder=self._folder)

    def interactor(self) -> Tool:
        program = self._package.root.find("assets/interactor")
        assert program is not None
        return self.tool("interactor", program)

    def checker(self) -> Tool | None:
        """Polygon puts the source of a standard checker, such as std::wcmp.cpp, into the package too."""
        program = self._package.root.find("assets/checker")
        if program is None:
            return None
        return self.tool(printable(f"checker {program.get('name', '')}".strip()), program)

    def answerer(self) -> Answerer | None:
        """None if there is no main solution that can be run."""
        if self.main is None or self._package.source(self.main).obstacle():
            return None
        return Answerer(self.tool("main solution", self.main), self.interactor())

    def generator(self, command: str) -> Tool:
        """`command` starts with the name of one of the package's executables."""
        name, *arguments = _split(command)
        for program in self._package.root.findall("files/executables/executable"):
            path = self._package.source(program).path
            if name in (path.stem, path.name, f"{path.stem}.exe"):
                return replace(self.tool(printable(f"generator {path.stem}"), program), arguments=tuple(arguments))
        raise UsageError(f"the command {quote(command)} names no generator of the package")

    def digest(self, tool: Tool) -> str:
        """It changes with anything that the tool is built from or may read."""
        if tool.source not in self._digests:
            files: list[Path] = [*replace(tool, arguments=()).files(), *self._resources]
            self._digests[tool.source] = place_for(files).name
        return self._digests[tool.source]


def sources_have(pattern: re.Pattern[bytes], tools: Iterable[Tool]) -> bool:
    files = [file for tool in tools for file in tool.files() if file.name != "testlib.h"]
    return any(pattern.search(file.read_bytes()) for file in files)


def _split(command: str) -> list[str]:
    """Quotes join words, and a backslash is an ordinary character."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    try:
        return list(words) or [""]
    except ValueError:
        raise UsageError(f"the command {quote(command)} has a quote that is not closed") from None
