"""Hints for the built-in problems: what one failed game proves, and the cause that experiments find."""

from typing import Any

from judge.core.dialogue import Dialogue, Game
from judge.core.verdicts import Decision, Verdict
from judge.problems.evidence import Explained
from judge.tasks.experiments import Bend, Experiments, Inconclusive, permutation_in
from protocols.violations import WrongAnswer

_ONLY_N = Bend("{n}\n")
_TWO_LINES = Bend("{n}\n{budget}\n")
_ONE_LINE_MORE = Bend("{n} {budget}\n<\n")
_MANY_LINES_MORE = Bend("{n} {budget}\n" + "<\n" * 2000)
_SWAPPED = Bend(reply=lambda _, reply: reply.translate(bytes.maketrans(b"<>", b"><")))
_ALL_DIFFERENT = Bend(reply=lambda _, reply: reply.translate(bytes.maketrans(b"<=>", b"><<")))
_SECOND_REPLY_LOST = Bend(reply=lambda number, reply: b"" if number == 2 else reply)
_NO_REPLIES = Bend(reply=lambda number, reply: b"")
_BARE_LESS = Bend(reply=lambda number, reply: b"<", ends_after_one_reply=True)
_BARE_GREATER = Bend(reply=lambda number, reply: b">", ends_after_one_reply=True)

_FIRST_LINE = "The first line holds two numbers, N and the budget."
_TOO_MUCH = "It reads more than it was sent"


def hint_from_dialogue(game: Game, decision: Decision) -> str | None:
    """The hint for one failed game. It runs no program, and claims only what the game proves."""
    problem = game.problem
    if not (isinstance(game, Dialogue) and isinstance(problem, Explained)):
        return decision.hint
    if decision.verdict is Verdict.QLE:
        return problem.waste_evidence(game.instances()[0], game.asked())
    if isinstance(game.fault, WrongAnswer) and (answer := permutation_in(game.answer, game.n)):
        evidence = problem.wrong_answer_evidence(game.instances()[0], game.exchanges(), answer)
        return "\n".join(filter(None, [decision.hint, evidence]))
    return decision.hint


def find_cause(experiments: Experiments, verdict: Verdict) -> str | None:
    """Why a program gets this verdict, where experiments show it."""
    problem = experiments.problem
    if not isinstance(problem, Explained):
        return None
    try:
        return _Diagnosis(experiments, problem).cause_of(verdict)
    except Inconclusive:
        return None


class _Diagnosis:
    def __init__(self, experiments: Experiments, hints: Explained[Any]) -> None:
        self.run, self.hints = experiments, hints
        self.probes = hints.probes()[:2]
        self.advice = experiments.program.reading_advice
        # The first probe that it fails, if there is one.
        self.probe = next((each for each in self.probes if not experiments.attempt(each).accepted), self.probes[0])
        self.usual = experiments.plain(self.probe)

    def cause_of(self, verdict: Verdict) -> str | None:
        if verdict is Verdict.WA and (idea := self.hints.wrong_idea(self.run.attempt)):
            return idea
        if self.run.batch:
            return None
        if self.usual.attempt.accepted:
            return self.hints.costly_idea(self.run.attempt) if verdict is Verdict.QLE else None
        if verdict is Verdict.IDLE:
            return (self._reads_too_much() or self._is_for_batch()) if self.usual.verdict is verdict else None
        return self._is_for_batch() or self._misreads_greeting() or self._misreads_replies()

    def _mended_by(self, bend: Bend) -> bool:
        return all(self.run.bent(probe, bend).attempt.accepted for probe in self.probes)

    def _is_for_batch(self) -> str | None:
        if self.usual.attempt.queries or not all(self.run.as_batch(probe).attempt.accepted for probe in self.probes):
            return None
        return "It reads a whole instance, as in the batch form. Add --batch, or learn the instance through queries."

    def _misreads_greeting(self) -> str | None:
        if not self._mended_by(_ONLY_N):
            return None
        if self.usual.verdict is Verdict.RE and not self.usual.attempt.queries:
            return f"{_FIRST_LINE} The program expects N alone there."
        return f"It leaves the budget unread and takes it for a reply, so it reads the replies late. {_FIRST_LINE}"

    def _misreads_replies(self) -> str | None:
        if not self.usual.attempt.queries:
            return None
        if self._gets_to_the_end(_SECOND_REPLY_LOST):
            unanswered = self.run.bent(self.probe, _NO_REPLIES)
            if unanswered.attempt.answer:
                return "It never reads the replies: it answers even if none is sent. Read one line after each query."
            if unanswered.verdict is Verdict.IDLE:
                late = "It reads the replies late, so it takes each for the reply to a later query."
                return f"{late} Something before them is left unread, such as the end of a line.{self.advice.late}"
            return None  # It fails before it needs any reply, so they are not the cause.
        if self._mended_by(_SWAPPED):
            return "It takes '<' and '>' the wrong way round. '<' means that the cell is less than v."
        is_complete = self.usual.attempt.answer or self.usual.verdict is Verdict.QLE
        if is_complete and self.run.bent(self.probe, _ALL_DIFFERENT).output == self.usual.output:
            return self._why_replies_change_nothing()
        return None

    def _why_replies_change_nothing(self) -> str:
        deaf = "It does the same whatever the replies are"
        if self.run.bent(self.probe, _BARE_LESS).output != self.run.bent(self.probe, _BARE_GREATER).output:
            return f"{deaf}: it keeps the newline of each reply, so none equals '<' or '>'.{self.advice.newline}"
        return f"{deaf}: its test of a reply never matches, or the result is not used.{self.advice.unmatched}"

    def _gets_to_the_end(self, bend: Bend) -> bool:
        """A program that reads every reply in its turn waits for ever for one that is lost."""
        seen = self.run.bent(self.probe, bend)
        return seen.attempt.queries > 2 and (bool(seen.attempt.answer) or seen.verdict is Verdict.QLE)

    def _reads_too_much(self) -> str | None:
        """Each test here is one that a program with only a missing flush cannot pass."""
        if not self.usual.output:
            flooded = self.run.bent(self.probe, _MANY_LINES_MORE)
            if flooded.verdict is Verdict.IDLE and not flooded.output:
                cause = "it waits for the end of the input, which comes only after the answer. Read a line at a time."
                return f"{_TOO_MUCH}: {cause}{self.advice.to_the_end}"
            greeted = self.run.bent(self.probe, _TWO_LINES)
            if greeted.attempt.queries and len(greeted.chunks) > 1:  # One chunk may be a buffer, sent at its exit.
                return f"{_TOO_MUCH}: it waits for a second line before its first query. {_FIRST_LINE}"
        helped = self.run.bent(self.probe, _ONE_LINE_MORE)
        # A program that does not flush sends all its lines together, when it exits.
        flushes = len(helped.chunks) > 1 or helped.output.count(b"\n") == 1
        if helped.attempt.queries > self.usual.attempt.queries and flushes:
            cause = "one extra line lets it go on. The judge sends one line first, and then one for each query."
            return f"{_TOO_MUCH}: {cause}{self.advice.ahead}"
        return None
