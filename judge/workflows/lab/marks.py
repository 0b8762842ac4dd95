"""What grading found, as plain data."""

from dataclasses import dataclass
from typing import Any

from judge.core.results import FORMAT, CaseResult, Report
from judge.core.verdicts import Decision, Verdict
from judge.workflows.lab.labfile import Group, Lab, total


@dataclass(frozen=True)
class GroupMarks:
    group: Group
    report: Report  # with no cases if the program could not be run
    verdict: Verdict

    @property
    def score(self) -> float | None:
        return {Verdict.AC: self.group.points, Verdict.JE: None}.get(self.verdict, 0)

    @property
    def most_queries(self) -> int | None:
        return max((case.queries for case in self.report.cases if case.queries is not None), default=None)


@dataclass(frozen=True)
class Marks:
    student: str
    name: str
    groups: tuple[GroupMarks, ...]
    obstacle: Decision | None = None  # why no case was run

    @property
    def score(self) -> float | None:
        """None after a JE: the judge's failure must not pass for a mark."""
        scores = [group.score for group in self.groups]
        return None if None in scores else total([score or 0 for score in scores])

    @property
    def cases(self) -> list[CaseResult]:
        return [case for group in self.groups for case in group.report.cases]

    @property
    def note(self) -> str:
        """One line, which holds no measurement and so is the same on every run."""
        errors = [case.message for case in self.cases if case.verdict is Verdict.JE]
        reason = (self.obstacle.message if self.obstacle else next(iter(errors), "")) or ""
        flag = "JUDGE ERROR, not graded: " if self.score is None else ""
        return flag + reason.partition("\n")[0].removesuffix(":")

    def to_json(self) -> dict[str, Any]:
        groups = [
            {"name": marks.group.name, "score": marks.score, "max_score": marks.group.points}
            | {"verdict": marks.verdict.value, "cases": [case.to_json() for case in marks.report.cases]}
            for marks in self.groups
        ]
        scores = {"score": self.score, "max_score": total([marks.group.points for marks in self.groups])}
        return {"student": self.student, "name": self.name, **scores, "note": self.note or None, "groups": groups}


@dataclass(frozen=True)
class Grades:
    lab: Lab
    seed: int
    students: tuple[Marks, ...]
    reference: Marks | None
    protections: tuple[str, ...]
    cases_run: int  # this time; the rest came from the journal

    @property
    def ungraded(self) -> list[Marks]:
        return [marks for marks in self.students if marks.score is None]

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "title": self.lab.title,
            "problem": self.lab.task.name,
            "seed": self.seed,
            "seed_text": str(self.seed),  # Many JSON readers round a number this large.
            "max_score": self.lab.max_score,
            "protections": list(self.protections),
            "students": [marks.to_json() for marks in self.students],
        }
