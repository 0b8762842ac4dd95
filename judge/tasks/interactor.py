"""Games against an outside interactor, in the testlib, ICPC or Code Jam convention."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from judge.core.cases import Case, Given, Test
from judge.core.conventions import CODEJAM, ICPC, TESTLIB, Account, accepts, decide_against
from judge.core.errors import UsageError
from judge.core.facts import Ending, Limits, Rules
from judge.core.points import points_given
from judge.core.results import CONTESTANT, JUDGE, Listen, Turn
from judge.core.score_files import ScoreRule, read_score_files
from judge.core.verdicts import Verdict
from judge.languages.program import Program
from judge.process.relay import Relayed, relay
from judge.process.system import SYSTEM
from judge.process.talk import run_tool
from judge.process.watchdog import handling_silence
from judge.tasks.referee import Counts, Played, Referee, Said, Transcript, says_more
from judge.tasks.testdata import Data, DataSource
from judge.tasks.tools import TOOL_MEMORY_MIB, Tool
from protocols.violations import printable, quote

MIN_SECONDS = 10.0
_MESSAGE_LINES = 4
_MESSAGE_BYTES = 2000


@dataclass
class PlayedRelay(Played):
    relayed: Relayed
    account: Account
    data: Data

    def counts(self) -> Counts:
        return Counts(self.data.n)

    def turns(self) -> Iterator[Turn]:
        for who, chunks in groupby(self.relayed.chunks, itemgetter(0)):
            yield who, b"".join(data for _, data in chunks)

    def said(self) -> Said:
        return _said(self.relayed)

    def header(self) -> dict[str, Any]:
        return {"interactor": asdict(self.account), **self.data.header()}

    def instance(self, name: str) -> Given:
        return self.data.given(name)


@dataclass(frozen=True)
class InteractorReferee(Referee):
    style: str
    interactor: Tool
    checker: Tool | None = None
    source: DataSource = DataSource()  # noqa: RUF009 (it is frozen)
    flags: tuple[str, ...] = ()  # for the interactor, after its files
    seconds: float | None = None  # None: twice the program's time, and at least MIN_SECONDS
    memory_mib: int = TOOL_MEMORY_MIB
    score_rule: ScoreRule | None = ScoreRule()  # noqa: RUF009 (it is frozen); for a case with no rule of its own

    def play(self, case: Case, program: Program, rules: Rules, listen: Listen | None) -> Played:
        data = self.source.data_of(case)
        relayed, account = self._play_once(data, program, rules, listen)
        decision = decide_against(account, relayed.contestant, rules.limits)
        if (
            decision.verdict is Verdict.IDLE and SYSTEM.has_terminals
        ):  # Not every system can tell a deadlock from a sleep.
            with handling_silence(test_early=True):
                again, _ = self._play_once(data, program, rules, None, interactor_tty=True)
            account = replace(account, unflushed=says_more(_said(relayed), _said(again), JUDGE))
            decision = decide_against(account, relayed.contestant, rules.limits)
        return PlayedRelay(relayed.contestant, decision, relayed, account, data)

    def read_input(self, path: Path, batch: bool) -> tuple[list[Case], list[str]]:
        if self.style == CODEJAM:
            return [], ["a Code Jam tool makes its own data, so --input is not used"]
        return [read_test(path)], []

    def recorded_case(self, transcript: Transcript, tests: Iterable[Case]) -> Case:
        header = transcript.header
        if "interactor" not in header:
            raise UsageError(f"it is a game of {quote(header['problem'])}, not of an outside interactor")
        if "test" in header:
            return Data.from_header(header).given(printable(header["case"]))
        for test in tests:
            if test.name == header["case"]:
                return test
        raise UsageError(f"it does not hold its test, and the problem has no test {quote(header['case'])}")

    def _play_once(
        self, data: Data, program: Program, rules: Rules, listen: Listen | None, interactor_tty: bool = False
    ) -> tuple[Relayed, Account]:
        own_limits = Limits(self.seconds or max(MIN_SECONDS, 2 * rules.limits.cpu_seconds), self.memory_mib)
        with tempfile.TemporaryDirectory(prefix="judge-connect-") as name:
            folder = Path(name)
            arguments = self._arguments(data, folder)
            relayed = relay(
                (program.command(rules.limits, rules.tty), rules.limits),
                (self.interactor.command(own_limits, *arguments, tty=interactor_tty), own_limits),
                partial(accepts, self.style),
                listen,
            )
            checked = None
            handed_on = relayed.interactor.clean and points_given(relayed.interactor) is None
            if self.checker and handed_on and relayed.contestant.clean:
                checked, _ = run_tool(self.checker.command(own_limits, *arguments), own_limits)
            notes = [_end_of(folder / "feedback" / f"{reader}message.txt") for reader in ("judge", "team")]
            scores = self._scores(data, folder / "feedback")
        message = "\n".join(filter(None, dict.fromkeys(notes))) or _last_lines(relayed.interactor.stderr)
        return relayed, replace(_account(self.style, relayed, message, checked), **scores)

    def _scores(self, data: Data, feedback: Path) -> dict[str, Any]:
        """The fields of an `Account` that are about scores. Only the last pass gives a score."""
        rule = data.score_rule or self.score_rule
        if self.style != ICPC or rule is None or (feedback / "nextpass.in").exists():
            return {}
        return {"score_rule": rule, "score_files": read_score_files(feedback)}

    def _arguments(self, data: Data, folder: Path) -> list[str]:
        given, answer = data.paths(folder)
        feedback = folder / "feedback"
        feedback.mkdir()
        files = {TESTLIB: [given, str(folder / "output"), answer], ICPC: [given, answer, f"{feedback}{os.sep}"]}
        return [*files.get(self.style, []), *self.flags, *data.arguments]


def read_test(path: Path) -> Test:
    if not (path.is_file() and os.access(path, os.R_OK)):
        raise UsageError(f"{path}: there is no such readable file")
    path = path.absolute()
    answers = [other for other in (path.with_suffix(".ans"), Path(f"{path}.a")) if other.is_file()]
    return Test(printable(path.stem), path, answers[0] if answers else None)


def check_again(transcript: Transcript) -> Played:
    """Decide again from the recorded facts. That needs no interactor."""
    facts = transcript.header["interactor"]
    endings = {role: Ending.from_json(facts[role]) for role in ("ending", "checker") if facts[role]}
    rule = {"score_rule": ScoreRule(**facts["score_rule"])} if facts.get("score_rule") else {}
    account, ending = Account(**facts | endings | rule), transcript.ending
    relayed = Relayed(ending, account.ending, transcript.turns, None, account.flooder)
    decision = decide_against(account, ending, transcript.rules.limits)
    return PlayedRelay(ending, decision, relayed, account, Data(n=transcript.header.get("n")))


def _account(style: str, relayed: Relayed, message: str, checked: Ending | None) -> Account:
    last_chunk = next((data for who, data in reversed(relayed.chunks) if who == CONTESTANT), b"")
    return Account(
        style,
        relayed.interactor,
        message,
        starved=relayed.starved_at is not None,
        sent_error=style == CODEJAM and _said(relayed)[JUDGE][-64:].split()[-1:] == [b"-1"],
        flooder=relayed.flooder,
        unfinished=last_chunk.rpartition(b"\n")[2][:100].decode("latin-1"),
        checker=checked,
    )


def _said(relayed: Relayed) -> Said:
    """Without what the interactor wrote after it had been told that the program failed."""
    return {who: relayed.said_by(who, relayed.starved_at) for who in (JUDGE, CONTESTANT)}


def _end_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - _MESSAGE_BYTES))
            return _last_lines(file.read().decode("utf-8", "backslashreplace"))
    except OSError:
        return ""


def _last_lines(text: str) -> str:
    return "\n".join([line.rstrip() for line in text.splitlines() if line.strip()][-_MESSAGE_LINES:])
