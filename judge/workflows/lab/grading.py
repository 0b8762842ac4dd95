"""Judges every submission on every case of a lab, leaving out what the journal already holds."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from judge.core.cases import Case, Generated
from judge.core.facts import Rules
from judge.core.problem import ADVERSARY
from judge.core.results import CaseResult, Report
from judge.core.verdicts import Decision, Verdict
from judge.engine.building import Build, Source
from judge.engine.causes import Suspect, with_causes
from judge.engine.session import Session, Trial
from judge.files import remove_drafts
from judge.languages.build import BuildSettings
from judge.workflows.lab.journal import Journal
from judge.workflows.lab.labfile import Group, Lab
from judge.workflows.lab.marks import Grades, GroupMarks, Marks
from judge.workflows.lab.submissions import Submission

Tell = Callable[[str], None]

_WORK = ".judge-work"  # Sources and builds stay here after a kill, and are removed when grading has finished.
_REFERENCE = "reference"
_BUILD_RULES = 3  # Raise this when a release builds more submissions, so that stored failures are tried again.
_ADVERSARY_RULES = 2  # Raise this when a release makes an adversary harder.


def grade(
    session: Session, lab: Lab, submissions: list[Submission], out: Path, tell: Tell, with_reference: bool = True
) -> Grades:
    work = out.resolve() / _WORK
    sources: dict[str, Source] = {own.upload.digest: own.upload for own in submissions if own.upload}
    with_reference = with_reference and False in lab.task.references
    session.hide(out)
    with Journal(out) as journal:
        for folder in (out, out / "students"):
            remove_drafts(folder)
        grading = _Grading(session, lab, journal)
        builds = grading.build(sources, session.settings(work, many=True), tell)
        if with_reference:  # It is the instructor's own code, so it needs no sandbox.
            builds |= grading.build({_REFERENCE: lab.task.references[False]}, BuildSettings(), tell)
        cases_run = grading.judge(builds, tell)
        shutil.rmtree(work, ignore_errors=True)
        students = tuple(map(grading.marks_of, submissions))
        reference = grading.marks(_REFERENCE, _REFERENCE, _REFERENCE, None) if with_reference else None
    return Grades(lab, grading.seed, students, reference, session.protections, cases_run)


class _Judged(NamedTuple):
    place: int  # of its trial
    result: CaseResult


class _Grading:
    """A program is known by the digest of its files, so equal submissions are judged once."""

    def __init__(self, session: Session, lab: Lab, journal: Journal) -> None:
        self.session, self.lab, self.journal = session, lab, journal
        self.seed = journal.seed if lab.seed is None else lab.seed
        self._setting = f"{lab.task.fingerprint()} {session.options.sandbox}"
        if session.options.flags or session.languages.tables:
            self._setting += f" {list(session.options.flags)} {session.languages.tables}"

    def build(self, sources: dict[str, Source], settings: BuildSettings, tell: Tell) -> dict[str, Build]:
        """The programs that have cases left."""
        digests = [digest for digest in sources if not self._failed_build(digest) and self._cases_left(digest)]
        builds = self.session.build_all((sources[digest] for digest in digests), settings)
        ready = {}
        for done, (digest, build) in enumerate(zip(digests, builds, strict=True), 1):
            if build.failure:
                is_compile_error = build.failure.verdict is Verdict.CE and not build.never_tried
                message = (
                    f"it does not compile:\n{build.failure.message}" if is_compile_error else build.failure.message
                )
                self.journal.add(self._key(digest), CaseResult("build", None, build.failure.verdict, message))
            else:
                ready[digest] = build
            tell(f"built {done:,} of {len(digests):,} programs")
        return ready

    def judge(self, builds: dict[str, Build], tell: Tell) -> int:
        """Return how many cases were run."""
        keys, owners, trials = [], [], []
        for digest, build in builds.items():
            for rules, case in self._cases_left(digest):
                keys.append(self._key(digest, rules, case))
                owners.append(digest)
                trials.append(Trial(build, case, rules))
        # Each program's first failure is recorded only with its cause, so that a kill cannot leave it without one.
        held: dict[str, _Judged] = {}
        for done, (place, outcome) in enumerate(self.session.judge_unordered(self.lab.task, trials), 1):
            judged = _Judged(place, _with_short_paths(outcome.result, trials[place].build))
            tell(f"judged {done:,} of {len(trials):,} cases")
            if judged.result.verdict not in (Verdict.AC, Verdict.JE):
                first = held.setdefault(owners[place], judged)
                if first is judged:
                    continue
                if place < first.place:
                    held[owners[place]], judged = judged, first
            self.journal.add(keys[judged.place], judged.result)
        suspects = [Suspect(trials[at].build.program, trials[at].rules, result) for at, result in held.values()]
        if suspects:
            tell(f"looking for the causes of {len(suspects):,} failures")
        for first, result in zip(held.values(), with_causes(self.session, self.lab.task, suspects), strict=True):
            self.journal.add(keys[first.place], result)
        return len(trials)

    def marks_of(self, submission: Submission) -> Marks:
        digest = submission.upload.digest if submission.upload else ""
        return self.marks(submission.student, submission.name, digest, submission.refusal)

    def marks(self, student: str, name: str, digest: str, refusal: Decision | None) -> Marks:
        obstacle = refusal or self._failed_build(digest)
        groups = []
        for group in self._groups(digest):
            keys = [] if obstacle else [self._key(digest, group.rules, case) for case in group.cases(self.seed)]
            report = Report(tuple(self.journal.results[key] for key in keys))
            groups.append(GroupMarks(group, report, obstacle.verdict if obstacle else report.verdict))
        return Marks(student, name, tuple(groups), obstacle)

    def _groups(self, digest: str) -> list[Group]:
        """The reference plays only the interactive ones."""
        return [group for group in self.lab.groups if not (digest == _REFERENCE and group.rules.batch)]

    def _cases_left(self, digest: str) -> list[tuple[Rules, Case]]:
        cases = dict.fromkeys((group.rules, case) for group in self._groups(digest) for case in group.cases(self.seed))
        return [(rules, case) for rules, case in cases if self._key(digest, rules, case) not in self.journal.results]

    def _failed_build(self, digest: str) -> Decision | None:
        result = self.journal.results.get(self._key(digest))
        return Decision(result.verdict, result.message) if result else None

    def _key(self, digest: str, rules: Rules | None = None, case: Case | None = None) -> str:
        """Covers all that can change a result. Without a case, it is the key of a failed build."""
        facts: list[object] = [digest, self._setting]
        if rules and case:
            seed, limits = case.seed if isinstance(case, Generated) else None, rules.limits
            facts += [case.name, seed, rules.batch, rules.budget, float(limits.cpu_seconds), limits.memory_mib]
            if isinstance(case, Generated) and case.family == ADVERSARY:
                facts.append(_ADVERSARY_RULES)
        else:
            facts.append(_BUILD_RULES)
        return hashlib.sha256(" ".join(map(str, facts)).encode()).hexdigest()[:32]


def _with_short_paths(result: CaseResult, build: Build) -> CaseResult:
    """A student's page must not show where the instructor keeps things."""
    folder = build.program and build.program.folder
    return replace(result, stderr=result.stderr.replace(f"{folder}/", "")) if folder else result
