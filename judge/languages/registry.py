"""The list of languages. A new one needs a module in `known/` and a line here."""

from pathlib import Path

from judge.languages.known import c, cpp, go, java, javascript, python, rust
from judge.languages.language import Language

LANGUAGES: tuple[Language, ...] = (
    c.LANGUAGE,
    cpp.LANGUAGE,
    python.LANGUAGE,
    java.LANGUAGE,
    javascript.LANGUAGE,
    rust.LANGUAGE,
    go.LANGUAGE,
)
EXTENSIONS = ", ".join(language.suffixes[0] for language in LANGUAGES)
NO_SOURCE = f"there is no source file ({EXTENSIONS})"
_HEADER_SUFFIXES = tuple(suffix for language in LANGUAGES for suffix in language.header_suffixes)


def language_of(path: str | Path) -> Language | None:
    return _with_suffix(Path(path).suffix)


def language_named(name: str) -> Language | None:
    """`name` is a key, a title, or a file extension with or without its dot."""
    for language in LANGUAGES:
        if name.lower() in (language.key, language.title.lower()):
            return language
    return _with_suffix("." + name.removeprefix("."))


def is_source(path: str | Path) -> bool:
    """Whether the name is that of a source file or a header."""
    return language_of(path) is not None or str(path).lower().endswith(_HEADER_SUFFIXES)


def _with_suffix(suffix: str) -> Language | None:
    for spelling in (suffix, suffix.lower()):  # The exact one comes first, because `.C` is C++ and `.c` is C.
        for language in LANGUAGES:
            if spelling in language.suffixes:
                return language
    return None
