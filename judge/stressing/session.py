"""One stress test from start to end: search, shrink, save."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from judge.core.cases import Generated, Given
from judge.core.errors import JudgeError, UsageError
from judge.core.problem import AnyProblem
from judge.core.verdicts import Decision, Verdict
from judge.running.case import CaseJob, Failure, Outcome
from judge.running.catalog import load_problem
from judge.running.files import require_folder, write_text
from judge.running.job import describe_failure
from judge.running.options import MAX_CASES, Options
from judge.running.pool import Pool
from judge.running.prepare import ProgramChoice, make_sandbox, prepare_for
from judge.stressing.drawing import DrawJob
from judge.stressing.results import Counterexample, Covered, StressReport
from judge.stressing.search import CaseSource, source_of
from judge.stressing.shrink import Shrinker, until

DEFAULT_FOLDER = "judge-out"
DEFAULT_CASES = 1000

Tell = Callable[[str], None]


def run_stress(
    key: str, choice: ProgramChoice, options: Options, out: Path, tell: Tell = lambda _: None
) -> StressReport:
    report = StressReport()
    require_folder(out)
    try:
        with Pool(options.jobs) as pool:
            _stress(pool, key, choice, options, out, tell, report)
    except KeyboardInterrupt:
        report.interrupted = True
    except UsageError:
        raise
    except Exception as error:  # A plug-in's code also runs here, outside any case.
        report.verdict, report.message = Verdict.JE, describe_failure(error)
    return report


def _stress(
    pool: Pool, key: str, choice: ProgramChoice, options: Options, out: Path, tell: Tell, report: StressReport
) -> None:
    pool.warm_up(pool.size)
    rules, problem = options.rules(key), load_problem(key)
    program = prepare_for(pool, key, choice, options.batch, make_sandbox(options.sandbox, out))
    if isinstance(program, Decision):
        report.verdict, report.message = program.verdict, program.message
        return

    def judge(cases: Iterable[Generated | Given]) -> Iterator[Outcome]:
        for outcome in pool.map(CaseJob(rules, case, program, keep_failure=True) for case in cases):
            if outcome.result.verdict is Verdict.JE:
                raise JudgeError(f"on {outcome.result.name}: {outcome.result.message}")
            yield outcome

    source = CaseSource(problem, options.batch, options.seed)
    total = options.cases or (MAX_CASES if options.seconds else DEFAULT_CASES)
    deadline = time.monotonic() + (options.seconds or math.inf)
    stages = source.stages(total, lambda count: pool.call(DrawJob(key, count, options.seed)))
    outcomes = (outcome for stage in until(deadline, stages) for outcome in judge(until(deadline, stage)))
    if first := _first_failure(outcomes, total, tell, report):
        report.verdict = first.result.verdict
        shrinker = Shrinker(first, source, judge, tell)
        try:
            shrinker.run()
        finally:
            report.counterexample = _save(problem, shrinker, out)


def _first_failure(outcomes: Iterable[Outcome], total: int, tell: Tell, report: StressReport) -> Failure | None:
    goal = f" of {total:,}" if total < MAX_CASES else ""
    for outcome in outcomes:
        result = outcome.result
        report.cases_run += 1
        if outcome.failure:
            return outcome.failure
        report.by_size.setdefault(result.n or 0, Covered(result.lower_bound)).add(result)
        family = source_of(result.name)
        report.by_source[family] = report.by_source.get(family, 0) + 1
        tell(f"{report.cases_run:,}{goal} cases accepted; last: {result.name}")
    return None


def _save(problem: AnyProblem, shrinker: Shrinker, out: Path) -> Counterexample:
    """Under a new name each time, because an earlier counterexample may be all that a user has of a rare bug."""
    best = shrinker.best
    stems = (out / ("case" if number == 1 else f"case-{number}") for number in count(1))
    stem = next(s for s in stems if not any(s.with_suffix(ending).exists() for ending in (".in", ".jsonl")))
    instance, transcript = stem.with_suffix(".in"), stem.with_suffix(".jsonl")
    write_text(instance, problem.format_file(best.instance.instances(problem)))
    write_text(transcript, best.transcript)
    return Counterexample(
        n=best.instance.n,
        input=str(instance),
        transcript=str(transcript),
        message=best.result.message or "",
        hint=best.result.hint,
        flaky=shrinker.flaky,
        result=replace(best.result, name=str(instance), transcript=str(transcript)),
        first_seen=shrinker.first.result,
        cut_short=shrinker.cut_short,
    )
