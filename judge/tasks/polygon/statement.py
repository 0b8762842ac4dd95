"""A package's statement as plain text."""

import os
import re
from xml.etree.ElementTree import Element

from judge.files import read_text
from judge.tasks.polygon.descriptor import Descriptor
from judge.tasks.task import Statement

_MAX_MIB = 1
_HEADINGS = {"InputFile": "Input", "OutputFile": "Output", "Interaction": "Interaction", "Note": "Note"}
_SIGNS = {"le": "<=", "leq": "<=", "ge": ">=", "geq": ">=", "ne": "!=", "neq": "!=", "cdot": "*", "times": "x"}
_WORDS = {
    **{command: f"\n{heading}\n\n" for command, heading in _HEADINGS.items()},
    **_SIGNS,
    **dict.fromkeys(["dots", "ldots", "cdots"], "..."),
    **dict.fromkeys(["Example", "Examples"], ""),
    "item": "\n-",
}
# In order. Markup that is not known stays as it is, so that no meaning is lost.
_REWRITES = (
    (r"\\begin\{problem\}.*", ""),
    (r"\\exmpfile.*", ""),
    (r"\\(begin|end)\{(problem|example|itemize|enumerate|center)\}", ""),
    (r"\\(?:t|tt|bf|it|texttt|textbf|textit|emph|text|mathrm)\{([^{}]*)\}", r"\1"),
    (r"(?<!\\)\$", ""),
    (r"``|''", '"'),
    (r"\\,|~", " "),
    (r"\\([%&_#$])", r"\1"),
)


def read_statement(package: Descriptor) -> Statement:
    name = _in_best_language(package.root.findall("names/name"))
    title = "" if name is None else name.get("value", "")
    stated = _in_best_language(package.root.findall("statements/statement[@type='application/x-tex'][@path]"))
    path = None if stated is None else package.path(stated.attrib["path"])
    text = _plain(read_text(path, _MAX_MIB)) if path and os.path.isfile(path) else ""
    return Statement(title, f"{title}\n\n{text}".strip())


def _in_best_language(elements: list[Element]) -> Element | None:
    return min(elements, key=lambda element: element.get("language") != "english", default=None)


def _plain(tex: str) -> str:
    text = "\n".join(tex.splitlines())
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    text = re.sub(r"\\([A-Za-z]+)", lambda command: _WORDS.get(command[1], command[0]), text)
    return re.sub(r"\n{3,}", "\n\n", text).strip()
