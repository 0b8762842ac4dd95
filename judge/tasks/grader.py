"""A legacy package's own grader: a program that turns the results in a group into one result."""

from functools import lru_cache
from typing import NamedTuple

from judge.core.errors import JudgeError
from judge.core.facts import Limits
from judge.core.score_files import parse_score
from judge.core.verdicts import Verdict, describe_tool_failure
from judge.process.talk import run_filter
from judge.tasks.expectations import COARSE
from judge.tasks.tools import TOOL_MEMORY_MIB, Tool
from protocols.violations import quote

_LIMITS = Limits(60, TOOL_MEMORY_MIB)
_MAX_OUTPUT = 4096
_VERDICTS = {"RTE": Verdict.RE} | {code: Verdict(code) for code in ("AC", "WA", "TLE", "MLE", "OLE")}


class Graded(NamedTuple):
    verdict: Verdict
    score: float


@lru_cache(maxsize=1024)  # Many submissions have the same results in a group.
def run_grader(grader: Tool, results: tuple[Graded, ...], group: str) -> Graded:
    """Runs in a worker."""
    lines = "".join(f"{COARSE[result.verdict]} {float(result.score)}\n" for result in results)
    ending, output = run_filter(grader.command(_LIMITS), _LIMITS, lines.encode(), _MAX_OUTPUT)
    subject = f"for {group or 'all tests'}, the grader"
    if not ending.clean:
        raise JudgeError(f"{subject} {describe_tool_failure(ending)}")
    text = output.decode(errors="replace").strip()
    words = text.split()
    if len(words) != 2 or words[0] not in _VERDICTS or (score := parse_score(words[1])) is None:
        raise JudgeError(f"{subject} printed {quote(text)}, and not AC, WA, TLE or RTE with a score")
    finer = (result.verdict for result in results if COARSE[result.verdict] == words[0])
    return Graded(next(finer, _VERDICTS[words[0]]), score)
