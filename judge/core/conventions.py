"""What an outside interactor's ending means, and the verdict on a game against one."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from judge.core.facts import Ending, Limits, Stop
from judge.core.verdicts import Decision, Heard, Verdict, decide, describe_status

TESTLIB, ICPC, CODEJAM = "testlib", "icpc", "codejam"
STATUSES: Mapping[str, Mapping[int, Verdict]] = {
    TESTLIB: {0: Verdict.AC, 1: Verdict.WA, 2: Verdict.PE, 4: Verdict.PE, 8: Verdict.PE},
    ICPC: {42: Verdict.AC, 43: Verdict.WA},
    CODEJAM: {0: Verdict.AC, 1: Verdict.WA},
}
_TESTLIB_POINTS = 7
# Runtimes exit with 1 or 2 when a program crashes or cannot start, and in two conventions those are verdicts.
_CRASH_REPORT = re.compile(
    r"^(Traceback \(most recent call last\):|(Syntax|Indentation|Tab)Error: |Exception in thread \"|Node\.js v"
    r"|Error: (Could not find or load main class|Unable to access jarfile)|goroutine \d+ \[running\]"
    r"|\S+: (\d+: )?(can't open file|cannot open|Syntax error))",
    re.MULTILINE,
)
_OVERRUNS = {Stop.CPU: "ran past its time limit", Stop.MEMORY: "ran past its memory limit"}
_END_OF_INPUT = ("EOFError", "NoSuchElementException")


@dataclass(frozen=True)
class Account:
    """The facts about the judge's side of a game."""

    style: str
    ending: Ending
    message: str
    starved: bool = False  # It was told that the contestant's output had ended, after using all of it.
    sent_error: bool = False  # Code Jam's "-1", before any starving
    unflushed: bool = False  # A rerun proved that it held back its output.
    flooder: str | None = None
    unfinished: str = ""  # the contestant's last line, if that has no line feed
    checker: Ending | None = None


def accepting_status(style: str) -> int:
    return next(status for status, verdict in STATUSES[style].items() if verdict is Verdict.AC)


def decide_against(account: Account, ending: Ending, limits: Limits) -> Decision:
    """The first that applies: the judge's failure, its own rejection, a limit, a crash, any other rejection."""
    if account.unflushed:
        return Decision(Verdict.JE, "the interactor does not flush its output: on a terminal it says more")
    if account.flooder == "judge":
        return Decision(Verdict.JE, "the interactor wrote more than the judge relays")
    echoes = account.starved and not ending.clean
    said = _interpret("interactor", account.style, account.ending, account.message, after_failure=echoes)
    if account.checker:
        said = _interpret("checker", TESTLIB, account.checker, account.checker.stderr.strip(), after_failure=False)
    # If it was the judge that cut the contestant off, how the interactor took that is of no account.
    cut_off = account.starved and ending.stopped is not None
    if said.verdict is Verdict.JE and not cut_off:
        return said
    if said.verdict not in (Verdict.AC, Verdict.JE) and (account.sent_error or not account.starved):
        return said
    if account.flooder:
        return Decision(Verdict.OLE, "it wrote more than the judge relays", "Look for a loop that prints for ever.")
    accepted = said.verdict is Verdict.AC and not account.starved
    own = decide(Heard(None, None if accepted else "early", account.unfinished.encode("latin-1")), ending, limits)
    return said if own.verdict in (Verdict.AC, Verdict.WA) else own


def _interpret(role: str, style: str, ending: Ending, message: str, after_failure: bool) -> Decision:
    verdict = None if ending.stopped else STATUSES[style].get(ending.status)
    last_words = ending.stderr.strip()
    crashed = ending.status in (1, 2) and bool(_CRASH_REPORT.search(last_words))
    if verdict and (not crashed or after_failure or any(name in last_words for name in _END_OF_INPUT)):
        return Decision(verdict, None if verdict is Verdict.AC else message or f"the {role} rejected it")
    if ending.stopped:
        cause = _OVERRUNS.get(ending.stopped, "hung")
    elif crashed:
        cause = "crashed"
    elif style == TESTLIB and ending.status == _TESTLIB_POINTS:
        cause = "gave points, and scoring is not supported"
    elif style == ICPC and ending.status >= 0:
        cause = f"{describe_status(ending.status)}, and only 42 and 43 are verdicts"
    else:
        cause = describe_status(ending.status)
    when = "after the program had failed, " if after_failure else ""
    return Decision(Verdict.JE, ":\n".join(filter(None, [f"{when}the {role} {cause}", last_words or message])))
