"""One game against an outside interactor."""

import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from judge.core.conventions import CODEJAM, ICPC, TESTLIB, Account, accepting_status, decide_against
from judge.core.facts import Limits, Stop
from judge.core.results import CONTESTANT, JUDGE, CaseResult, Turn, last_lines
from judge.core.verdicts import FLUSH_HINT, Verdict
from judge.languages.program import Program
from judge.process.relay import Relayed, relay
from judge.process.talk import run_tool
from judge.running.case import flush_hint, measured, with_transcript
from judge.running.job import Job, Listen
from judge.running.transcripts import record

_MESSAGE_LINES = 4
_MESSAGE_BYTES = 2000


@dataclass(frozen=True)
class Interactor:
    style: str
    program: Program
    limits: Limits
    checker: Program | None = None


@dataclass(frozen=True)
class Test:
    name: str
    input: Path | None = None
    answer: Path | None = None
    arguments: tuple[str, ...] = ()


@dataclass(frozen=True)
class ConnectJob(Job[CaseResult]):
    interactor: Interactor
    test: Test
    program: Program
    limits: Limits
    tty: bool = False
    transcript: Path | None = None
    verbose: bool = False

    def execute(self, listen: Listen) -> CaseResult:
        if self.verbose:
            listen(("", self.test.name.encode("utf-8", "surrogateescape")))
        game, account = self._play(CONTESTANT if self.tty else None, listen if self.verbose else None)
        decision = decide_against(account, game.contestant, self.limits)
        if decision.verdict is Verdict.IDLE and game.contestant.stopped is Stop.DEADLOCK:
            account = replace(account, unflushed=self._says_more_on_terminal(JUDGE, game))
            decision = decide_against(account, game.contestant, self.limits)
        if decision.hint == FLUSH_HINT:
            proved = not self.tty and self._says_more_on_terminal(CONTESTANT, game)
            decision = replace(decision, hint=flush_hint(self.program, proved))
        dialogue = () if decision.verdict is Verdict.AC else last_lines(_turns(game))
        result = measured(self.test.name, None, game.contestant, decision, dialogue=dialogue)
        if not self.transcript:
            return result
        header = {"case": self.test.name, "interactor": asdict(account)}
        return with_transcript(
            result, self.transcript, record(header, self.limits, _turns(game), game.contestant, decision)
        )

    def failed(self, reason: str) -> CaseResult:
        return CaseResult(self.test.name, None, Verdict.JE, reason)

    def _play(self, on_terminal: str | None, listen: Listen | None = None) -> tuple[Relayed, Account]:
        host = self.interactor
        with tempfile.TemporaryDirectory(prefix="judge-connect-") as folder:
            arguments = self._arguments(Path(folder))
            game = relay(
                (self.program.command(self.limits, self.tty or on_terminal == CONTESTANT), self.limits),
                (host.program.with_arguments(*arguments).command(host.limits, on_terminal == JUDGE), host.limits),
                accepting_status(host.style),
                listen,
            )
            checker = None
            if host.checker and game.interactor.clean and game.contestant.clean:
                checker, _ = run_tool(host.checker.with_arguments(*arguments).command(host.limits), host.limits)
            notes = [_end_of(Path(folder, "feedback", f"{reader}message.txt")) for reader in ("judge", "team")]
        last_word = next((data for who, data in reversed(game.chunks) if who == CONTESTANT), b"")
        return game, Account(
            host.style,
            game.interactor,
            "\n".join(filter(None, dict.fromkeys(notes))) or _last_lines(game.interactor.stderr),
            starved=game.starved_at is not None,
            sent_error=host.style == CODEJAM and game.said_by(JUDGE, game.starved_at)[-64:].split()[-1:] == [b"-1"],
            flooder=game.flooder,
            unfinished=last_word.rpartition(b"\n")[2][:100].decode("latin-1"),
            checker=checker,
        )

    def _arguments(self, folder: Path) -> list[str]:
        empty, feedback = folder / "empty", folder / "feedback"
        empty.touch()
        feedback.mkdir()
        given, answer = str(self.test.input or empty), str(self.test.answer or empty)
        files = {TESTLIB: [given, str(folder / "output"), answer], ICPC: [given, answer, f"{feedback}/"]}
        return [*files.get(self.interactor.style, []), *self.test.arguments]

    def _says_more_on_terminal(self, speaker: str, game: Relayed) -> bool:
        """Both sides must repeat themselves, or a random interactor's other data would pass for progress."""
        again, _ = self._play(speaker)
        before, after = ({who: g.said_by(who, g.starved_at) for who in (JUDGE, CONTESTANT)} for g in (game, again))
        return after[speaker] != before[speaker] and all(after[who].startswith(before[who]) for who in before)


def _turns(game: Relayed) -> Iterator[Turn]:
    return ((who, b"".join(data for _, data in chunks)) for who, chunks in groupby(game.chunks, itemgetter(0)))


def _end_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - _MESSAGE_BYTES))
            return _last_lines(file.read().decode("utf-8", "backslashreplace"))
    except OSError:
        return ""


def _last_lines(text: str) -> str:
    return "\n".join([line.rstrip() for line in text.splitlines() if line.strip()][-_MESSAGE_LINES:])
