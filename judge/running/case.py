"""One case: a game, a program, and the verdict on them."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from judge.core.cases import Generated, Given, start_game
from judge.core.dialogue import Batch, Dialogue, Game
from judge.core.facts import Ending, Rules, Stop
from judge.core.results import CaseResult, last_lines
from judge.core.verdicts import FLUSH_HINT, Decision, Verdict, decide
from judge.languages.program import Program
from judge.process.talk import talk
from judge.running.catalog import load_problem
from judge.running.files import write_text
from judge.running.job import Job, Listen
from protocols.violations import printable

MAX_N_TO_PICTURE = 10
READS_TOO_MUCH = (
    "If it does flush, then it reads more than it was sent: to the end of input, past a '\\n' in scanf's format, or a\n"
    "whole instance as in the batch form."
)
FLUSH_PROVED = "A missing flush is proved: on a terminal, which flushes every line, the program gets further."


@dataclass(frozen=True)
class Failure:
    """A failed case with all that is needed to run it again or to save it."""

    result: CaseResult
    instance: Given
    transcript: str


@dataclass(frozen=True)
class Outcome:
    result: CaseResult
    failure: Failure | None = None  # where the job asked for it


@dataclass(frozen=True)
class CaseJob(Job[Outcome]):
    rules: Rules
    case: Generated | Given
    program: Program
    transcript: Path | None = None
    verbose: bool = False
    keep_failure: bool = False

    def execute(self, listen: Listen) -> Outcome:
        game = self._start(self.rules.budget)
        if self.verbose:
            listen(("", self.case.name.encode("utf-8", "surrogateescape")))
        command = self.program.command(self.rules.limits, self.rules.tty)
        ending = talk(command, self.rules.limits, game, listen if self.verbose else None)
        decision = decide(game.finish(ending.clean), ending, self.rules.limits)
        if decision.hint == FLUSH_HINT:
            decision = replace(decision, hint=flush_hint(self.program, self._flush_is_proved(game, ending)))
        result = summarise(self.case.name, game, ending, decision)
        keep = self.keep_failure and result.verdict is not Verdict.AC
        if not (keep or self.transcript):
            return Outcome(result)
        from judge.running.transcripts import record_game

        instance = Given.of(game.problem, self.case.name, game.instances())
        text = record_game(game, instance, self.rules.limits, ending, decision)
        return Outcome(
            with_transcript(result, self.transcript, text), Failure(result, instance, text) if keep else None
        )

    def failed(self, reason: str) -> Outcome:
        return Outcome(CaseResult(self.case.name, self.case.n, Verdict.JE, reason))

    def _start(self, budget: int | None) -> Game:
        return start_game(load_problem(self.rules.problem), self.case, self.rules.batch, budget)

    def _flush_is_proved(self, game: Game, ending: Ending) -> bool:
        if self.rules.tty or ending.stopped is not Stop.DEADLOCK:
            return False
        if not find_spec("pexpect"):  # An exported autograder may have only the standard library.
            return False
        again = self._start(self.rules.budget)
        talk(self.program.command(self.rules.limits, tty=True), self.rules.limits, _Until(again, len(game.output)))
        return again.output != game.output and again.output.startswith(game.output)


def with_transcript(result: CaseResult, path: Path | None, text: str) -> CaseResult:
    if path is None:
        return result
    write_text(path, text)
    return replace(result, transcript=str(path))


def flush_hint(program: Program, proved: bool) -> str:
    hint = f"{FLUSH_PROVED} Flush after every line." if proved else FLUSH_HINT
    hint += f"\n{program.flush_advice}"
    return hint if proved else f"{hint}\n{READS_TOO_MUCH}"


def summarise(name: str, game: Game, ending: Ending, decision: Decision) -> CaseResult:
    counts = {}
    if isinstance(game, Dialogue):
        counts = {"queries": game.queries, "budget": game.budget, "lower_bound": game.problem.lower_bound(game.n)}
    result = measured(name, game.n, ending, decision, **counts)
    if decision.verdict is Verdict.AC:
        return result
    picture = None
    if game.n <= MAX_N_TO_PICTURE:
        instances = game.instances()
        failing = instances[min(game.solved, len(instances) - 1) if isinstance(game, Batch) else 0]
        picture = game.problem.picture(failing, game.answer)
    return replace(result, dialogue=last_lines(game.turns(), 40 if picture else 12), picture=picture)


def measured(name: str, n: int | None, ending: Ending, decision: Decision, **details: Any) -> CaseResult:
    return CaseResult(
        name,
        n,
        decision.verdict,
        decision.message and printable(decision.message),
        decision.hint and printable(decision.hint),
        cpu_seconds=ending.cpu_seconds,
        wall_seconds=ending.wall_seconds,
        peak_mib=ending.peak_mib,
        stderr="" if decision.verdict is Verdict.AC else printable(ending.stderr.replace("\r\n", "\n").expandtabs(4)),
        **details,
    )


class _Wrapped:
    """A game as the I/O loop sees it."""

    def __init__(self, game: Game) -> None:
        self.game, self.opening = game, game.opening
        self.shortcut, self.absorb = game.shortcut, game.absorb

    def room(self) -> int:
        return 0

    @property
    def finished(self) -> bool:
        return self.game.finished

    @property
    def fault(self) -> object:
        return self.game.fault

    def feed(self, chunk: bytes) -> bytes:
        return self.game.feed(chunk)


class _Until(_Wrapped):
    """Ends the program once it has written more than `size` bytes."""

    def __init__(self, game: Game, size: int) -> None:
        super().__init__(game)
        self._room = size

    @property
    def fault(self) -> object:
        return self._room < 0 or self.game.fault

    def feed(self, chunk: bytes) -> bytes:
        self._room -= len(chunk)
        replies = self.game.feed(chunk)
        return b"" if self.fault else replies
