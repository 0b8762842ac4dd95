"""A package's tests: where each file is or will be, and the recipes for those that are not there yet."""

import os
import re
from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element

from judge.core.cases import Test
from judge.core.errors import UsageError
from judge.files import file_name, write_bytes
from judge.tasks.polygon.descriptor import Descriptor, whole_number
from judge.tasks.polygon.making import Recipe, Wanted, place_for, with_native_line_ends
from judge.tasks.polygon.programs import Programs
from judge.tasks.tools import Tool
from protocols.violations import printable, quote

MAX_TESTS = 10_000
_PATTERN = re.compile(r"[^%]*%(0\d)?d[^%]*")


def group_name(written: str) -> str:
    return file_name(written)


class Testset:
    def __init__(self, package: Descriptor, element: Element, programs: Programs) -> None:
        self._package, self._element, self._programs = package, element, programs
        self._by_generator: dict[Tool, list[Wanted]] = defaultdict(list)
        self._unanswered: list[Wanted] = []
        self._needs_main = False
        count = whole_number(element, "test-count", MAX_TESTS)
        listed = element.findall("tests/test") or [Element("test")] * count
        if len(listed) != count:
            raise UsageError(f"<test-count> is {count}, and {len(listed)} tests are listed")
        self.tests = tuple(self._test(number, test) for number, test in enumerate(listed, 1))

    def recipes(self) -> tuple[Recipe, ...]:
        answerer = self._programs.answerer() if self._needs_main else None
        generated = (Recipe(tuple(tests), generator, answerer) for generator, tests in self._by_generator.items())
        return (*generated, *(Recipe((test,), None, answerer) for test in self._unanswered))

    def _test(self, number: int, element: Element) -> Test:
        stated = self._path("input-path-pattern", number)
        group, command, from_file = element.get("group"), element.get("cmd"), element.get("from-file")
        name = f"{group_name(group)}/{number:02}" if group else f"{number:02}"
        generator = None
        if os.path.isfile(stated):
            given = self._native(stated)
        elif command:
            generator = self._programs.generator(command)
            place = place_for([], self._programs.digest(generator), generator.arguments, from_file)
            given = place / self._package.name_of(stated)
        else:
            path = printable(self._package.name_of(stated))
            raise UsageError(f"the test {path} is not in the package, and has no command that makes it")
        answer = self._answer(number, given, is_generated=generator is not None)
        lacks_answer = not answer.exists()
        self._needs_main |= lacks_answer
        if generator and not given.exists():
            self._by_generator[generator].append(Wanted(name, given, answer, from_file))
        elif lacks_answer:
            self._unanswered.append(Wanted(name, given, answer))
        return Test(name, given, answer)

    def _answer(self, number: int, given: Path, is_generated: bool) -> Path:
        if self._element.find("answer-path-pattern") is not None:
            stated = self._path("answer-path-pattern", number)
            if os.path.isfile(stated):
                return self._native(stated)
        answerer = self._programs.answerer()
        if answerer is None:
            raise UsageError(
                f"test {number} has no answer, and there is no main solution in a supported language to make it"
            )
        makers = [self._programs.digest(tool) for tool in (answerer.solution, answerer.interactor)]
        if is_generated:  # The input may not exist yet, and its folder is named after all that it comes from.
            return given.with_name(f"{given.name}.{place_for([], makers).name}.a")
        return place_for([given], makers) / f"{given.name}.a"

    def _path(self, tag: str, number: int) -> Path:
        pattern = self._element.findtext(tag, "").strip()
        if not _PATTERN.fullmatch(pattern):
            raise UsageError(f"<{tag}> must be a path with one number in it, such as tests/%02d, not {quote(pattern)}")
        return self._package.path(pattern % number)

    def _native(self, file: Path) -> Path:
        """The file itself, or a copy with this system's line ends."""
        try:
            data = file.read_bytes()
        except OSError as error:
            raise UsageError(f"{printable(self._package.name_of(file))}: {error.strerror}") from None
        native = with_native_line_ends(data)
        if native == data:
            return file
        copy = place_for([file], "line ends") / self._package.name_of(file)
        if not copy.exists():
            write_bytes(copy, native)
        return copy
