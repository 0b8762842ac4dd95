"""Sends `judge run` to a problem's suite or to an ICPC package."""

import os
from pathlib import Path

from judge.core.errors import UsageError
from judge.core.results import Report
from judge.running.catalog import is_package
from judge.running.job import Listen, describe_failure
from judge.running.options import Options
from judge.running.prepare import ProgramChoice
from judge.running.suite import Progress, run_suite


def run_problem(
    key: str,
    choice: ProgramChoice,
    options: Options,
    progress: Progress | None = None,
    listen: Listen | None = None,
) -> Report:
    try:
        if is_package(key):
            from judge.packages.judging import run_package

            return run_package(Path(key), choice, options, progress, listen)
        return run_suite(key, choice, options, progress, listen)
    except UsageError:
        raise
    except Exception as error:  # A plug-in's code also runs here, outside any case.
        return Report.of_judge_error(os.path.basename(key), describe_failure(error))
