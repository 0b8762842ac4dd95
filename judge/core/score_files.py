"""The score that an ICPC validator gives to one case, through files in its feedback folder."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from judge.core.verdicts import Decision, Verdict
from protocols.violations import quote

SCORE, MULTIPLIER = "score.txt", "score_multiplier.txt"
_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_MAX_BYTES = 1000
_ROUNDING = 1e-6  # A validator may print 100/3 as 33.333334.


@dataclass(frozen=True)
class ScoreRule:
    """How a case is scored. Transcripts store these fields. The defaults take a score if there is one."""

    accepted: float | None = None  # the score of an accepted case, if the validator gives none
    rejected: float | None = None  # the score of a failed case
    maximum: float | None = None
    required: bool = False  # whether the validator must score each case that it accepts
    forbidden: bool = False
    ignored: bool = False  # as for the samples in 2025-09
    strict: bool = False  # as in 2025-09: no score is negative, and none comes with a rejection

    def apply(self, decision: Decision, files: Mapping[str, str]) -> Decision:
        """`files` holds the text of each score file that the validator wrote."""
        if decision.verdict is Verdict.JE or self.ignored:
            return decision
        try:
            if decision.verdict is Verdict.AC:
                return replace(decision, score=self._of_accepted(files))
            if files and self.strict and decision.verdict is Verdict.WA:
                raise ValueError(f"rejected the case, and still wrote {min(files)}")
        except ValueError as error:
            return Decision(Verdict.JE, f"the output validator {error}")
        return replace(decision, score=self.rejected)

    def _of_accepted(self, files: Mapping[str, str]) -> float | None:
        if not files:
            if self.required:
                raise ValueError(f"accepted the case, and wrote no {SCORE}")
            return self.accepted
        if len(files) > 1:
            raise ValueError(f"wrote both {SCORE} and {MULTIPLIER}")
        [(name, text)] = files.items()
        if self.forbidden:
            raise ValueError(f"wrote {name}, but the package's settings let it give no score to this case")
        value = parse_score(text)
        if value is None:
            raise ValueError(f"wrote {quote(text.strip())} in {name}, which is not one number")
        return self._multiplied(value) if name == MULTIPLIER else self._bounded(value)

    def _multiplied(self, multiplier: float) -> float | None:
        if not 0 <= multiplier <= 1:
            raise ValueError(f"wrote {multiplier:g} in {MULTIPLIER}, which is not from 0 to 1")
        if self.maximum is None and self.accepted is None and not self.required:
            return None  # The case is in no group of a package, so nothing says what it is worth.
        if self.maximum is None:
            raise ValueError(f"wrote {MULTIPLIER}, but this case has no maximum score")
        return multiplier * self.maximum

    def _bounded(self, score: float) -> float:
        if self.strict and score < 0:
            raise ValueError(f"gave the negative score {score:g}")
        if self.maximum is None:
            return score
        if exceeds(score, self.maximum):
            raise ValueError(f"gave the score {score:.10g}, but this case's maximum is {self.maximum:.10g}")
        return min(score, self.maximum)


def read_score_files(feedback: Path) -> dict[str, str]:
    texts = {}
    for name in (SCORE, MULTIPLIER):
        if (feedback / name).is_file():
            with (feedback / name).open("rb") as file:
                texts[name] = file.read(_MAX_BYTES).decode("utf-8-sig", "replace")
    return texts


def parse_score(text: str) -> float | None:
    """None unless the text is one finite number."""
    text = text.strip()
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def exceeds(score: float, limit: float) -> bool:
    """By more than rounding explains."""
    return score > limit and not math.isclose(score, limit, rel_tol=_ROUNDING, abs_tol=_ROUNDING)
