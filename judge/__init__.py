"""Judge interactive programs. What `__all__` lists, with `judge.strategies`, is the whole public API."""

from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` for this would slow every command's start.
if TYPE_CHECKING:
    from judge.api import REFERENCE, StressReport, run, stress
    from judge.core.errors import UsageError
    from judge.core.problem import Adversary, Problem
    from judge.core.results import CaseResult, Report
    from judge.core.verdicts import Verdict
    from protocols.violations import BadMessage, WrongAnswer
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'judge' has no attribute '{name}'")
        return getattr(import_module(_HOMES[name]), name)


__all__ = [
    "REFERENCE",
    "Adversary",
    "BadMessage",
    "CaseResult",
    "Problem",
    "Report",
    "StressReport",
    "UsageError",
    "Verdict",
    "WrongAnswer",
    "run",
    "stress",
]
_HOMES = {
    **dict.fromkeys(["REFERENCE", "StressReport", "run", "stress"], "judge.api"),
    **dict.fromkeys(["Adversary", "Problem"], "judge.core.problem"),
    **dict.fromkeys(["CaseResult", "Report"], "judge.core.results"),
    **dict.fromkeys(["BadMessage", "WrongAnswer"], "protocols.violations"),
    "UsageError": "judge.core.errors",
    "Verdict": "judge.core.verdicts",
}
