"""Writes a program for a student to start from."""

from pathlib import Path

import jinja2

from judge.core.errors import UsageError
from judge.languages.table import LANGUAGES, Language
from judge.running.catalog import BUILT_IN
from judge.running.files import make_folder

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
    language = _language(language_name)
    path = folder / f"{'Solution' if language.key == 'java' else 'solution'}{language.suffixes[0]}"
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("judge.lab", "starters"),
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


def _language(name: str) -> Language:
    for language in LANGUAGES:
        if name.lower() in (language.key, language.title.lower(), language.suffixes[0][1:]):
            return language
    raise UsageError(f"there is no starter in '{name}'; choose from {', '.join(entry.key for entry in LANGUAGES)}")
