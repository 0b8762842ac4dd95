"""Which verdicts a package expects of its solutions, by their tags."""

from dataclasses import replace
from xml.etree.ElementTree import Element

from judge.tasks.expectations import ANY, Expectation, Rule
from judge.tasks.polygon.descriptor import Descriptor
from judge.tasks.polygon.testset import group_name
from protocols.violations import printable, quote

_NOT_RUN = "do-not-run"
_BY_TAG = {
    "main": Rule(("AC",), ANY),
    "accepted": Rule(("AC",), ANY),
    "rejected": Rule(ANY, ("WA", "TLE", "RTE")),
    "wrong-answer": Rule(("AC", "WA"), ("WA",)),
    "presentation-error": Rule(("AC", "WA"), ("WA",)),
    "time-limit-exceeded": Rule(("AC", "TLE"), ("TLE",)),
    "time-limit-exceeded-or-accepted": Rule(("AC", "TLE"), ANY),
    "time-limit-exceeded-or-memory-limit-exceeded": Rule(("AC", "TLE", "RTE"), ("TLE", "RTE")),
    "memory-limit-exceeded": Rule(("AC", "RTE"), ("RTE",)),
    "runtime-error": Rule(("AC", "RTE"), ("RTE",)),
    "failed": Rule((*ANY, "JE"), ("JE",)),  # It makes the checker fail.
}


def read_expectations(package: Descriptor, testset: str) -> tuple[tuple[Expectation, ...], list[str]]:
    """The solutions to verify, and warnings about what is not checked."""
    expectations, warnings = [], []
    for solution in package.root.findall("assets/solutions/solution"):
        if solution.get("tag") == _NOT_RUN:
            continue
        source = package.source(solution)
        name = printable(package.name_of(source.path))
        rules = []
        for tagged in _tags(solution, testset):
            tag, group = tagged.get("tag", ""), tagged.get("group")
            if tag in _BY_TAG:
                rules.append(replace(_BY_TAG[tag], tests=group_name(group) if group else None))
            elif tag != _NOT_RUN:
                warnings.append(f"{name} has the unknown tag {quote(tag)}, which is not checked")
        expectation = Expectation(name, source.path, tuple(rules), first_failure_only=False, obstacle=source.obstacle())
        expectations.append(expectation)
    return tuple(expectations), warnings


def _tags(solution: Element, testset: str) -> list[Element]:
    extra = solution.findall("extra-tags/extra-tag")
    return [solution, *(tag for tag in extra if tag.get("testset", testset) == testset)]
