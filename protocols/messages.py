"""What the two sides say to each other, and how to read the numbers in it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from protocols.violations import BadMessage, MalformedAnswer, excerpt, quote

COMPARE = "compare"
ANSWER = "answer"
LESS, EQUAL, GREATER = "<", "=", ">"
MAX_DECIMAL_LENGTH = 64
DEBUG_HINT = "Standard output is for the judge alone. Print debug text to standard error."

_INTEGER = re.compile(r"([+-]?)0*([0-9]{1,19})([0-9]*)")
_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)\.?([0-9]*)(?:[eE]([+-]?[0-9]+))?")


def format_greeting(n: int, budget: int) -> str:
    return f"{n} {budget}\n"


def format_message(word: str, operands: Iterable[object]) -> str:
    return " ".join([word, *map(str, operands)]) + "\n"


def split_words(line: bytes) -> list[str]:
    # Splitting as bytes keeps Unicode's other spaces inside their word, where an error can show them.
    return [word.decode("utf-8", "surrogateescape") for word in line.split()]


def parse_message(line: bytes, query_word: str = COMPARE) -> tuple[bool, list[str]]:
    """Return whether a non-blank line is the answer, and its operands."""
    word, *operands = split_words(line)
    if word.lower() in (query_word.lower(), "?"):
        return False, operands
    if word.lower() in (ANSWER, "!"):
        return True, operands
    if is_integer(word):
        hint = f"Start a query with '{query_word}' and the answer with '{ANSWER}'. {DEBUG_HINT}"
    elif re.match(rf"({re.escape(query_word)}|{ANSWER}|\?|!)[0-9]", word, re.IGNORECASE):
        hint = "Put a space between the word and its first number."
    else:
        hint = DEBUG_HINT
    raise BadMessage(f"a message starts with '{query_word}' or '{ANSWER}'", hint)


def is_integer(word: str) -> bool:
    return _INTEGER.fullmatch(word) is not None


def parse_integer(word: str) -> int:
    """Read a whole number, such as `7`, `+7` or `-07`."""
    if len(word) < 19 and word.isascii() and word.isdigit():
        return int(word)
    match = _INTEGER.fullmatch(word)
    if not match:
        raise BadMessage(f"{quote(word)} is not a whole number")
    # `int` refuses thousands of digits. The first few hundred are already out of every range.
    sign, digits, more_digits = match.groups()
    return int(sign + digits + more_digits[:500])


def parse_index(word: str, n: int) -> int:
    """Read a number from 1 to `n`."""
    index = parse_integer(word)
    if not 1 <= index <= n:
        hint = "Indices start at 1, not 0." if index == 0 else None
        raise BadMessage(f"index {excerpt(word)} is outside 1..{n}", hint)
    return index


def parse_permutation(words: list[str], n: int) -> list[int]:
    """Read an answer that lists each of 1..n once. The result counts from 0."""
    numbers = [parse_integer(word) for word in words]
    if len(numbers) != n:
        counted = len(numbers) == n + 1 and numbers[0] == n
        hint = "Do not print N before the answer." if counted else None
        raise MalformedAnswer(f"the answer must list {n} numbers, and lists {len(numbers)}", hint)
    seen = set()
    for word, number in zip(words, numbers):
        if not 1 <= number <= n:
            hint = "Indices start at 1, not 0." if 0 in numbers and n not in numbers else None
            raise MalformedAnswer(f"the answer holds {excerpt(word)}, which is outside 1..{n}", hint)
        if number in seen:
            raise MalformedAnswer(f"the answer holds {number} twice")
        seen.add(number)
    return [number - 1 for number in numbers]


def parse_decimal(word: str, places: int) -> tuple[int, bool]:
    """Return the floor of word * 10**places, and whether that is exact.

    Exponents are clamped far outside every cell's range, so `1e999999999` costs nothing and still compares correctly.
    """
    if len(word) > MAX_DECIMAL_LENGTH:
        raise BadMessage(f"{quote(word)} is longer than {MAX_DECIMAL_LENGTH} characters")
    match = _DECIMAL.fullmatch(word)
    if not match:
        hint = "Write a decimal point, not a comma." if re.fullmatch(r"[0-9]+,[0-9]+", word) else None
        raise BadMessage(f"{quote(word)} is not a finite decimal number", hint)
    sign, whole, fraction, exponent = match.groups()
    shift = max(-200, min(200, int(exponent or 0))) + places - len(fraction)
    digits = int(sign + whole + fraction)
    if shift >= 0:
        return digits * 10**shift, True
    floor, remainder = divmod(digits, 10**-shift)
    return floor, remainder == 0
