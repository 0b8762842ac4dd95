"""The options that commands share, vetted once for the command line and the API alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from judge.core.errors import UsageError
from judge.core.facts import DEFAULT_MEMORY_MIB, Limits, Rules
from judge.running.catalog import load_problem
from judge.running.files import distinct, file_name, make_folder

MAX_CASES = 10_000_000
_RANGES = {  # of the options that are whole numbers
    "cases": (1, MAX_CASES),
    "budget": (0, 2**31 - 1),
    "memory_limit": (1, 2**20),
    "jobs": (1, 256),
    "n": (1, math.inf),
    "seed": (-math.inf, math.inf),
}
MAX_SECONDS = 86_400


class _HasName(Protocol):
    @property
    def name(self) -> str: ...


Named = TypeVar("Named", bound=_HasName)


@dataclass(frozen=True)
class Options:
    batch: bool = False
    inputs: Sequence[Path] = ()
    family: str | None = None
    n: int | None = None
    cases: int | None = None
    case: str | None = None
    seconds: float | None = None
    seed: int = 0
    budget: int | None = None
    time_limit: float | None = None
    memory_limit: int | None = None
    jobs: int | None = None
    transcripts: Path | None = None
    sandbox: bool = False
    tty: bool = False

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and (type(value) is not int or not low <= value <= high):
                span = (f" from {low:,}" if low > -math.inf else "") + (f" to {high:,}" if high < math.inf else "")
                raise UsageError(f"{name.replace('_', ' ')} must be a whole number{span}, not {value!r}")
        for name, value in (("time limit", self.time_limit), ("seconds", self.seconds)):
            if value is not None and (type(value) not in (int, float) or not 0 < value <= MAX_SECONDS):
                raise UsageError(f"{name} must be above 0 and at most {MAX_SECONDS:,}, not {value!r}")

    def limits(self, seconds: float, memory_mib: int = DEFAULT_MEMORY_MIB) -> Limits:
        return Limits(self.time_limit or seconds, self.memory_limit or memory_mib)

    def rules(self, key: str) -> Rules:
        problem = load_problem(key)
        seconds = problem.batch_time_limit if self.batch else problem.time_limit
        if seconds is None:
            raise UsageError(f"{problem.name} has no batch form")
        if self.batch and self.budget is not None:
            raise UsageError("the batch form counts no queries, so it takes no budget")
        return Rules(key, self.limits(seconds), self.batch, self.budget, self.tty)

    def only_the_case(self, tests: Sequence[Named]) -> Sequence[Named]:
        chosen = [test for test in tests if self.case in (None, test.name)]
        if not chosen:
            raise UsageError(f"there is no case '{self.case}'; the first is {tests[0].name}")
        return chosen

    def transcript_paths(self, names: Sequence[str]) -> Sequence[Path | None]:
        if self.transcripts is None:
            return [None] * len(names)
        make_folder(self.transcripts)
        return [self.transcripts / f"{name}.jsonl" for name in distinct(map(file_name, names))]
