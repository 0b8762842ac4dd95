"""Checks a transcript again from its contents, or runs a program on its instance."""

from dataclasses import replace
from pathlib import Path

from judge.core.cases import Given, start_game
from judge.core.conventions import Account, decide_against
from judge.core.errors import UsageError
from judge.core.facts import Rules
from judge.core.results import CONTESTANT, JUDGE, CaseResult, Report, last_lines
from judge.core.verdicts import Decision, decide
from judge.running import transcripts
from judge.running.case import CaseJob, measured, summarise
from judge.running.catalog import BUILT_IN, load_problem
from judge.running.pool import Pool
from judge.running.prepare import ProgramChoice, prepare_for
from judge.running.transcripts import Transcript
from protocols.violations import printable, quote

LINES_SHOWN = 200


def replay_transcript(path: Path, key: str | None, choice: ProgramChoice | None) -> Report:
    """`key` is the problem as the user names it. A transcript's own word is taken only for a built-in one."""
    transcript = transcripts.load(path)
    try:
        if "interactor" in transcript.header:
            result = _decide_again(transcript, choice)
        else:
            rules, case = _setting(transcript, key)
            result = _check_again(transcript, rules, case)
    except (LookupError, TypeError, ValueError) as error:
        cause = error if isinstance(error, UsageError) else f"the transcript does not fit its problem ({error!r})"
        raise UsageError(f"{path}: {cause}") from None
    if choice is not None:
        return Report((_run_on(rules, case, choice),))
    recorded = transcript.decision
    warnings = []
    if result.verdict is recorded.verdict:
        result = replace(result, hint=recorded.hint and printable(recorded.hint))  # It may rest on a rerun.
    else:
        warnings.append(f"the transcript records {recorded.verdict}, but its contents give {result.verdict}")
    dialogue = last_lines(transcript.turns, LINES_SHOWN)
    return Report((replace(result, dialogue=dialogue, transcript=str(path)),), tuple(warnings))


def _setting(transcript: Transcript, key: str | None) -> tuple[Rules, Given]:
    header = transcript.header
    name = header["problem"]
    if key is None and name not in BUILT_IN:
        raise UsageError(f"its problem {quote(name)} is a plug-in, which is loaded only if you name it with --problem")
    problem = load_problem(key or name)
    if problem.name != name:
        raise UsageError(f"it is a game of {quote(name)}, not of '{problem.name}'")
    case = Given(printable(header["case"]), header["n"], tuple(header["instances"]))
    return Rules(key or name, transcript.limits, header["batch"], header["budget"]), case


def _check_again(transcript: Transcript, rules: Rules, case: Given) -> CaseResult:
    game = start_game(load_problem(rules.problem), case, rules.batch, rules.budget)
    game.feed(b"".join(data for who, data in transcript.turns if who == CONTESTANT))
    decision = decide(game.finish(transcript.ending.clean), transcript.ending, rules.limits)
    said = [[data for who, data in turns if who == JUDGE] for turns in (game.turns(), transcript.turns)]
    if said[0] != said[1]:
        raise UsageError("the judge's lines in it are not the replies that its instance gives")
    return summarise(case.name, game, transcript.ending, decision)


def _decide_again(transcript: Transcript, choice: ProgramChoice | None) -> CaseResult:
    if choice is not None:
        raise UsageError("it is a game against an outside interactor; run a program on that with 'judge connect'")
    facts = transcript.header["interactor"]
    endings = {role: transcripts.parse_ending(facts[role]) for role in ("ending", "checker") if facts[role]}
    decision = decide_against(Account(**facts | endings), transcript.ending, transcript.limits)
    return measured(printable(transcript.header["case"]), None, transcript.ending, decision)


def _run_on(rules: Rules, case: Given, choice: ProgramChoice) -> CaseResult:
    with Pool(1) as pool:
        program = prepare_for(pool, rules.problem, choice, rules.batch, None)
        if isinstance(program, Decision):
            return CaseResult(case.name, case.n, program.verdict, program.message)
        return pool.call(CaseJob(rules, case, program)).result
