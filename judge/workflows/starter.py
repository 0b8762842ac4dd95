"""Writes a program for a student to start from."""

from pathlib import Path

import jinja2

from judge.core.errors import UsageError
from judge.files import make_folder
from judge.languages.registry import LANGUAGES, language_named
from judge.problems import BUILT_IN

_ANSWERS = {
    "tournament": "all of 1..n, so that each is less than the next",
    "keys": "the key for each keyhole, so that the product of all 1 - p is greatest",
    "ornaments": "the ornament for each position, so that the product of their confidences is greatest",
}
_CELLS = {
    "keys": "the probability that key j explodes in keyhole i",
    "ornaments": "the confidence that ornament i stood in position j",
}


def write_starter(problem: str, language_name: str, folder: Path) -> Path:
    if problem not in BUILT_IN:
        raise UsageError(f"there are starters for {', '.join(BUILT_IN)}; not for '{problem}'")
    language = language_named(language_name)
    if language is None:
        choices = ", ".join(known.key for known in LANGUAGES)
        raise UsageError(f"there is no starter in '{language_name}'; choose from {choices}")
    path = folder / f"{language.starter_stem}{language.suffixes[0]}"
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("judge.languages", "known"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    text = templates.get_template(f"{language.key}.jinja").render(
        problem=problem,
        about=f"A starter for {problem}. 'judge show {problem}' gives the rules. Print debug text to standard error.",
        compares=f"-1, 0 or 1 as {_CELLS[problem]} is below, equal to or above v." if problem in _CELLS else "",
        task=f"Fill this in: list {_ANSWERS[problem]}.",
        so_far=f"As it stands, it is right only for n {'= 1' if problem in _CELLS else '<= 2'}.",
    )
    make_folder(folder)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise UsageError(f"{path} exists already, and is left as it is") from None
    return path
