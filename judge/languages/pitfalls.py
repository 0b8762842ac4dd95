"""Code that often causes a fault in a program's dialogue. A hint names such code only if the source has it."""

from enum import Enum, auto
from typing import NamedTuple


class Symptom(Enum):
    UNFLUSHED = auto()  # It waits while its query is still in a buffer.
    NO_INPUT = auto()  # It never reads the first line.
    NO_ANSWER = auto()  # It exits, and its answer does not arrive.
    UNREAD = auto()  # It waits for no reply.
    LATE = auto()  # Something is left unread.
    NEWLINE = auto()  # A reply keeps its newline.
    UNMATCHED = auto()  # The replies change nothing, for another reason.
    TO_THE_END = auto()  # It waits for the end of the input.
    AHEAD = auto()  # It waits for what follows a line.


class Pitfall(NamedTuple):
    symptom: Symptom
    code: str  # a regular expression
    advice: str
