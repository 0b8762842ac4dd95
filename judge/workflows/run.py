"""`judge run` and `judge connect`: one program on the cases that the options pick."""

import os
from collections.abc import Callable, Iterator

from judge.core.cases import Case
from judge.core.errors import JudgeError
from judge.core.facts import Rules
from judge.core.results import CaseResult, Listen, Report
from judge.engine.building import Build, ProgramChoice
from judge.engine.options import Options
from judge.engine.selection import choose_cases
from judge.engine.session import Problem, Session, Trial
from judge.files import DistinctNames, file_name, make_folder

Progress = Callable[[int, int, CaseResult], None]  # how many cases are done, of how many, and the last one


def run_program(
    problem: Problem,
    choice: ProgramChoice,
    options: Options,
    progress: Progress | None = None,
    listen: Listen | None = None,
) -> Report:
    with Session(options, listen) as session:
        session.pool.warm_up(options.cases or 1)
        try:
            return _run(session, problem, choice, progress)
        except JudgeError as error:
            name = os.path.basename(problem) if isinstance(problem, str) else "interactor"
            return Report.of_judge_error(name, str(error))


def _run(session: Session, problem: Problem, choice: ProgramChoice, progress: Progress | None) -> Report:
    options = session.options
    task = session.load(problem)
    rules = session.rules(task)
    selection = choose_cases(session, task, options)
    if options.transcripts:
        make_folder(options.transcripts)
    build = session.build(task, choice, options.batch)

    results, warnings = [], [*task.warnings, *selection.warnings]
    for outcome in session.judge(task, _trials(build, iter(selection.cases), rules, options)):
        results.append(outcome.result)
        if progress:
            progress(len(results), selection.count, outcome.result)
        if outcome.hung and len(results) < selection.count:
            warnings.append("the problem's code hung, so the remaining cases were not run")
            break
    return Report(tuple(results), tuple(warnings), session.protections, build.main, build.passed_over)


def _trials(build: Build, cases: Iterator[Case], rules: Rules, options: Options) -> Iterator[Trial]:
    distinct = DistinctNames()
    for case in cases:
        transcript = options.transcripts and options.transcripts / f"{distinct(file_name(case.name))}.jsonl"
        yield Trial(build, case, rules, transcript)
