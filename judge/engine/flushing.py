"""Tests whether a deadlock comes from a missing flush. On a terminal, most runtimes flush each line by themselves."""

from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec

from judge.core.cases import Case, is_adaptive
from judge.core.facts import Rules, Stop
from judge.core.results import CONTESTANT, Turn
from judge.core.verdicts import FLUSH_HINT
from judge.languages.program import Program
from judge.tasks.referee import Played, Referee, says_more

PROVED = "A missing flush is proved: on a terminal, which flushes every line, the program gets further."
READS_TOO_MUCH = (
    "If it does flush, then it reads more than it was sent: to the end of input, past a '\\n' in scanf's format, or a\n"
    "whole instance as in the batch form."
)


class _HeardEnough(Exception):
    pass


def flush_hint(referee: Referee, case: Case, program: Program, rules: Rules, played: Played) -> str:
    if _says_more_on_terminal(referee, case, program, rules, played):
        return f"{PROVED} Flush after every line.\n{program.flush_advice}"
    return f"{FLUSH_HINT}\n{program.flush_advice}\n{READS_TOO_MUCH}"


def _says_more_on_terminal(referee: Referee, case: Case, program: Program, rules: Rules, played: Played) -> bool:
    if rules.tty or played.ending.stopped is not Stop.DEADLOCK:
        return False
    if not find_spec("pexpect"):  # An exported autograder may have only the standard library.
        return False
    if is_adaptive(case):  # It may take several games. The instance repeats the one that was stuck.
        case = played.instance(case.name)
    before = played.said()
    after = {who: bytearray() for who in before}

    def listen(turn: Turn) -> None:
        who, data = turn
        if who in after:  # Standard error is no progress.
            after[who] += data
        if len(after[CONTESTANT]) > len(before[CONTESTANT]):
            raise _HeardEnough

    with suppress(_HeardEnough):
        referee.play(case, program, replace(rules, tty=True), listen)
    return says_more(before, {who: bytes(data) for who, data in after.items()}, CONTESTANT)
