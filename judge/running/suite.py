"""Chooses a run's cases and judges them over the workers."""

import re
from collections.abc import Callable, Iterable, Sequence

from judge.core.cases import Generated, Given, default_suite, require_generated, suite_sizes
from judge.core.errors import UsageError
from judge.core.problem import AnyProblem
from judge.core.results import CaseResult, Report
from judge.core.verdicts import Decision
from judge.running.case import CaseJob
from judge.running.catalog import load_problem
from judge.running.files import distinct, read_instances
from judge.running.job import Listen
from judge.running.options import Options
from judge.running.pool import Pool
from judge.running.prepare import ProgramChoice, make_sandbox, prepare_for, protections
from protocols.violations import printable

Progress = Callable[[int, int, CaseResult], None]  # how many cases are done, of how many, and the last one


def run_suite(
    key: str, choice: ProgramChoice, options: Options, progress: Progress | None = None, listen: Listen | None = None
) -> Report:
    with Pool(1 if listen else options.jobs, listen) as pool:
        pool.warm_up(options.cases or 1)
        rules = options.rules(key)
        cases, warnings = choose_cases(load_problem(key), options)
        transcripts = options.transcript_paths([case.name for case in cases])
        sandbox = make_sandbox(options.sandbox, *options.inputs, *filter(None, [options.transcripts]))
        program = prepare_for(pool, key, choice, options.batch, sandbox)
        if isinstance(program, Decision):
            results: Iterable[CaseResult] = (CaseResult(c.name, c.n, program.verdict, program.message) for c in cases)
        else:
            pairs = zip(cases, transcripts, strict=True)
            jobs = (CaseJob(rules, case, program, path, verbose=bool(listen)) for case, path in pairs)
            results = (outcome.result for outcome in pool.map(jobs))
        return Report(gather(results, len(cases), progress), tuple(warnings), protections(sandbox))


def gather(results: Iterable[CaseResult], total: int, progress: Progress | None) -> tuple[CaseResult, ...]:
    gathered = []
    for result in results:
        gathered.append(result)
        if progress:
            progress(len(gathered), total, result)
    return tuple(gathered)


def choose_cases(problem: AnyProblem, options: Options) -> tuple[Sequence[Generated | Given], list[str]]:
    given, warnings = _from_files(problem, options)
    if options.case is not None:
        return [_named(problem, options, given)], warnings
    if options.family is None and options.n is None and options.cases is None:
        return given or default_suite(problem, options.batch, options.seed), warnings
    if given and options.family is None and options.n is None:
        raise UsageError("--cases counts generated cases; with --input it needs --n or --family")
    family, n = options.family or "random", options.n or max(suite_sizes(problem, options.batch))
    require_generated(problem, family, n, options.batch)
    return [*given, *(Generated(family, n, index, options.seed) for index in range(options.cases or 1))], warnings


def _from_files(problem: AnyProblem, options: Options) -> tuple[list[Given], list[str]]:
    names, groups = [], []
    warnings: list[str] = []
    for path in options.inputs:
        instances, notes = read_instances(problem, path)
        warnings += map(printable, notes)
        if options.batch or len(instances) == 1:
            names.append(path.stem)
            groups.append(instances)
        else:
            names += [f"{path.stem}-{number + 1}" for number in range(len(instances))]
            groups += [[hidden] for hidden in instances]
    named = zip(distinct(map(printable, names)), groups, strict=True)
    return [Given.of(problem, name, group) for name, group in named], warnings


def _named(problem: AnyProblem, options: Options, given: list[Given]) -> Generated | Given:
    for case in given:
        if case.name == options.case:
            return case
    match = re.fullmatch(r"(.+)-([0-9]{1,18})-([0-9]{1,18})", options.case or "")
    if not match:
        raise UsageError(f"there is no case '{options.case}'; a generated case is named like random-10-0")
    require_generated(problem, match[1], int(match[2]), options.batch)
    return Generated(match[1], int(match[2]), int(match[3]), options.seed)
