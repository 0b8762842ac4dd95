"""A person as the contestant."""

from collections.abc import Callable
from contextlib import suppress

from judge.core.cases import Generated, Given, start_dialogue
from judge.core.dialogue import Dialogue
from judge.core.facts import Rules
from judge.core.problem import Exchange
from judge.core.verdicts import Verdict, judge_output
from judge.languages.program import Program
from judge.running.case import CaseJob
from judge.running.catalog import load_problem
from judge.running.pool import Pool
from judge.running.prepare import has_reference, reference
from protocols.messages import ANSWER, parse_message
from protocols.violations import MalformedAnswer, TooManyQueries, WrongAnswer, printable

MAX_N_TO_REVEAL = 30
HELP = """\
{statement}

  show               what the replies have shown so far
  help               this text
  quit               give up, and see the hidden instance

'?' may stand for '{word}' and '!' for 'answer'. A mistyped line costs nothing."""


class Session:
    def __init__(self, rules: Rules, case: Generated | Given, say: Callable[[str], None]) -> None:
        self._rules, self._case, self._say = rules, case, say
        self._problem = load_problem(rules.problem)
        self._said = b""
        self._exchanges: list[Exchange] = []
        self._game = self._game_after(b"")

    def play(self) -> Verdict:
        with suppress(ImportError):  # Importing it gives `input` editing and history.
            import readline  # noqa: F401
        self._help()
        self._say(f"\nN = {self._game.n:,}, and you have {self._game.budget:,} queries.")
        while not self._game.finished:
            try:
                line = input(f"[{self._game.queries}] ").strip()
            except EOFError:
                break
            if line.lower() in ("quit", "exit"):
                break
            self._take(line)
        return self._reveal()

    def _take(self, line: str) -> None:
        if line.lower() in ("help", "?"):
            self._help()
        elif line.lower() == "show":
            self._say(printable(self._problem.recap(self._game.n, self._exchanges)) or "Nothing is known yet.")
        elif line:
            self._try(line.encode("utf-8", "surrogateescape") + b"\n")

    def _try(self, line: bytes) -> None:
        """A fault ends a game for good, so each line is tried on a copy."""
        game = self._game_after(self._said)
        reply, fault = game.feed(line).decode().strip(), game.fault
        if isinstance(fault, TooManyQueries):
            self._say(f"The budget is used up. Give your {ANSWER}.")
        elif fault and (isinstance(fault, MalformedAnswer) or not isinstance(fault, WrongAnswer)):
            cause = fault.message.partition("': ")[2] or fault.message
            self._say(printable(f"Not counted: {cause}. Type 'help' for the rules."))
        else:
            self._game, self._said = game, self._said + line
            if not game.finished:
                self._exchanges.append((parse_message(line, self._problem.query_word)[1], reply))
                self._say(printable(reply))

    def _game_after(self, said: bytes) -> Dialogue:
        game = start_dialogue(self._problem, self._case, self._rules.budget)
        game.feed(said)
        return game

    def _help(self) -> None:
        self._say(HELP.format(statement=self._problem.statement.rstrip(), word=self._problem.query_word))

    def _reveal(self) -> Verdict:
        game = self._game
        decision, [hidden] = judge_output(game.finish(clean_exit=True)), game.instances()
        if not game.finished:
            self._say("\nYou gave no answer.")
        else:
            self._say(printable(f"\n{decision.verdict}: {decision.message or 'that is right'}."))
        shown = self._problem.picture(hidden, game.answer).text if game.n <= MAX_N_TO_REVEAL else None
        self._say(f"\nThe hidden instance:\n{printable(shown or self._problem.format(hidden))}\n")
        counts = [f"Your queries: {game.queries:,}."]
        if has_reference(self._rules.problem):
            counts.append(self._reference_count(reference(self._rules.problem, batch=False, sandbox=None)))
        if (bound := self._problem.lower_bound(game.n)) is not None:
            counts.append(f"Any method needs {bound:,} in its worst case.")
        self._say(" ".join(counts))
        return decision.verdict

    def _reference_count(self, program: Program) -> str:
        with Pool(1) as pool:
            rules = Rules(self._rules.problem, self._rules.limits)
            result = pool.call(CaseJob(rules, self._case, program)).result
        return f"The reference's: {result.queries:,}." if result.verdict is Verdict.AC else ""
