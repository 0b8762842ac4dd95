"""The one way from submissions to marks. It leaves out the work that its memory already holds."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from judge.core.cases import Case, Generated, Given, Test
from judge.core.errors import JudgeError
from judge.core.facts import Rules
from judge.core.problem import ADVERSARY
from judge.core.results import CaseResult
from judge.core.verdicts import Decision, Verdict
from judge.engine.building import Build, Source
from judge.engine.session import Session, Trial
from judge.languages.build import BuildSettings
from judge.languages.handing_in import left_out_warnings
from judge.tasks.tools import files_read
from judge.workflows.lab.groups import Group, LabCase
from judge.workflows.lab.journal import Memory, parse_result
from judge.workflows.lab.labfile import Lab
from judge.workflows.lab.marks import Grades, GroupMarks, Marks, SmallFailure
from judge.workflows.lab.submissions import Submission, uploads_of

Tell = Callable[[str], None]

_REFERENCE = "reference"
_BUILD_RULES = 3  # Raise this when a release builds more submissions, so that stored failures are tried again.
_ADVERSARY_RULES = 2  # Raise this when a release makes an adversary harder.


class Failed(NamedTuple):
    key: str  # of its result in the memory
    item: LabCase
    result: CaseResult
    hidden: bool  # whether its group is


class Grading:
    """A program is known by the digest of its files, so equal submissions are judged once."""

    def __init__(
        self, session: Session, lab: Lab, memory: Memory, work: Path | None, tell: Tell, seed: int | None = None
    ) -> None:
        """Programs are built in the folder `work`, or else in the user's cache. `seed` replaces the lab's."""
        self.session, self.lab, self.memory, self.tell = session, lab, memory, tell
        self.seed = next(choice for choice in (seed, lab.seed, memory.seed) if choice is not None)
        self.builds: dict[str, Build] = {}  # by digest
        self.cases_run = 0
        self._graded: dict[tuple[str, str], float | JudgeError] = {}  # by a custom grader, for a digest and a group
        self.settings = session.settings(work, many=True)
        self._cases = {group.name: group.cases(self.seed) for group in lab.groups}
        self._case_facts = {item: _facts_of(item) for items in self._cases.values() for item in items}
        self._fingerprint = lab.task.fingerprint(session.call(files_read, lab.task.tools) if lab.task.tools else ())
        self.setting = f"{self._fingerprint} {session.options.sandbox}"
        if session.options.flags or session.languages.tables:
            self.setting += f" {list(session.options.flags)} {session.languages.tables}"

    def run(self, submissions: Sequence[Submission], stop_early: bool = False, with_reference: bool = False) -> None:
        """Build and judge. `tell` is called after each case. With `stop_early`, a group ends once it is lost."""
        uploads = uploads_of(submissions)
        self.build({digest: upload for digest, upload in uploads.items() if self.needs_build(digest)})
        if with_reference and False in self.lab.task.references and self.needs_build(_REFERENCE):
            unconfined = BuildSettings(included=self.settings.included)
            self.build({_REFERENCE: self.lab.task.references[False]}, unconfined)
        self._judge(stop_early)
        for digest in [*uploads, _REFERENCE]:
            self._run_graders(digest)

    def marks_of(self, submission: Submission) -> Marks:
        """It may be called at any time. A group that is not finished has no score."""
        digest = submission.upload.digest if submission.upload else ""
        marks = self._marks(submission.student, submission.name, digest, submission.refusal)
        penalty = self.lab.late_penalty if submission.late else 0
        marks = replace(marks, digest=digest or None, basis=self.basis, feedback_name=submission.feedback_name)
        warnings = left_out_warnings(submission.upload.left_out if submission.upload else ())
        return replace(marks, id=submission.id, late=submission.late, late_penalty=penalty, warnings=warnings)

    @cached_property
    def basis(self) -> str:
        """Changes when the problem, the cases or the way to score them do."""
        cases = [(self._case_facts[item], item.credit) for items in self._cases.values() for item in items]
        needs = [group.by_score.full if group.by_score else group.must_pass for group in self.lab.groups]
        return hashlib.sha256(ascii([self._fingerprint, cases, needs]).encode()).hexdigest()[:16]

    def grades(self, students: Iterable[Marks], with_reference: bool = False) -> Grades:
        session, reference = self.session, None
        if with_reference and False in self.lab.task.references:
            reference = self._marks(_REFERENCE, _REFERENCE, _REFERENCE, None)
        grades = Grades(self.lab, self.seed, tuple(students), reference, session.protections, self.cases_run)
        return replace(grades, flags=session.options.flags)

    def key(self, digest: str, *facts: object) -> str:
        """Finds something about a program in the memory. `facts` must cover all else that it depends on."""
        return hashlib.sha256(" ".join(map(str, [digest, self.setting, *facts])).encode()).hexdigest()[:32]

    def first_failure(self, digest: str) -> Failed | None:
        """In the first group that it costs. Public groups come first, because their student may see all of it."""
        for group in sorted(self._groups(digest), key=lambda group: group.hidden):
            results = self._results(digest, group)
            if group.is_lost([result for _, result in results]):
                item, result = next(pair for pair in results if pair[1].verdict not in (Verdict.AC, Verdict.JE))
                return Failed(self._case_key(digest, item), item, result, group.hidden)
        return None

    def explanation_key(self, digest: str, failure: Failed) -> str:
        """Once a failure is explained, the memory has a fact here: the fields of a `SmallFailure`, or None."""
        top = self.lab.settings
        settings = (top.batch, top.budget, top.time_limit, top.memory_limit)
        return self.key(digest, "explanation", failure.key, failure.hidden, *settings)

    def builds_again(self, sources: Mapping[str, Source]) -> dict[str, Build]:
        """Programs that have been judged. One that cannot be built this time is left out, and keeps its marks."""
        missing = [digest for digest in sources if digest not in self.builds]
        builds = self.session.build_all((sources[digest] for digest in missing), self.settings)
        for digest, build in zip(missing, builds, strict=True):
            if not build.failure:
                self.builds[digest] = replace(build, source=sources[digest])
        return {digest: self.builds[digest] for digest in sources if digest in self.builds}

    def build(self, sources: Mapping[str, Source], settings: BuildSettings | None = None) -> None:
        """Add to `builds` those that are not there yet, and that can be built."""
        digests = [digest for digest in sources if digest not in self.builds]
        builds = self.session.build_all((sources[digest] for digest in digests), settings or self.settings)
        for done, (digest, build) in enumerate(zip(digests, builds, strict=True), 1):
            if (build.main or not build.failure) and self.key(digest, "main") not in self.memory.facts:
                self.memory.remember(self.key(digest, "main"), {"main": build.main, "passed_over": build.passed_over})
            if build.failure:
                self.memory.add(self.key(digest, _BUILD_RULES), _as_result(build.failure, build.never_tried))
            else:
                self.builds[digest] = replace(build, source=sources[digest])
            self.tell(f"built {done:,} of {len(digests):,} programs")

    def needs_build(self, digest: str) -> bool:
        if self._failed_build(digest):
            return False
        return self.key(digest, "main") not in self.memory.facts or any(self._cases_left(digest, stop_early=False))

    def has_work(self, digest: str) -> bool:
        """Whether anything about a program is left to judge or to explain."""
        failure = self.first_failure(digest)
        is_unexplained = failure is not None and self.explanation_key(digest, failure) not in self.memory.facts
        return self.needs_build(digest) or is_unexplained

    def known(self, digest: str) -> dict[str, CaseResult]:
        found = (pair for group in self._groups(digest) for pair in self._results(digest, group))
        return {self._case_key(digest, item): result for item, result in found}

    def give_up(self, digest: str, reason: str) -> None:
        """A JE for a program that could not be judged. One whose cases are all there keeps its marks."""
        if self.needs_build(digest):
            self.memory.add(self.key(digest, _BUILD_RULES), CaseResult("build", None, Verdict.JE, reason))

    def _judge(self, stop_early: bool) -> None:
        count = sum(len(list(self._cases_left(digest, stop_early=False))) for digest in self.builds)
        keys: dict[int, str] = {}  # by the identity of a trial that is being played

        def trials() -> Iterator[Trial]:
            for digest, build in self.builds.items():
                for key, item in self._cases_left(digest, stop_early):
                    trial = Trial(build, item.case, item.rules)
                    keys[id(trial)] = key
                    yield trial

        for trial, outcome in self.session.judge_unordered(self.lab.task, trials()):
            self.memory.add(keys.pop(id(trial)), with_short_paths(outcome.result, trial.build))
            self.cases_run += 1
            self.tell(f"judged {self.cases_run:,} of {count:,} cases")

    def _cases_left(self, digest: str, stop_early: bool) -> Iterator[tuple[str, LabCase]]:
        """Each with its key. A case that is in two groups comes once."""
        seen = set()
        in_order = (item for group in self._groups(digest) for item in self._cases[group.name])
        for item in self._in_turns(digest) if stop_early else in_order:
            key = self._case_key(digest, item)
            if key not in self.memory.results and key not in seen:
                seen.add(key)
                yield key, item

    def _in_turns(self, digest: str) -> Iterator[LabCase]:
        """Until a group is lost. The one that has taken least time goes next, so a slow one holds up no other."""
        groups = self._groups(digest)
        taken: dict[str, list[str]] = {group.name: [] for group in groups}  # the keys of the cases

        def results(group: Group) -> list[CaseResult]:
            return list(filter(None, map(self.memory.results.get, taken[group.name])))

        def is_open(group: Group) -> bool:
            can_earn = group.by_score is not None or not group.is_lost(results(group))
            return len(taken[group.name]) < len(group.unseeded) and can_earn

        while groups := list(filter(is_open, groups)):
            group = min(groups, key=lambda group: sum(result.wall_seconds or 0 for result in results(group)))
            item = self._cases[group.name][len(taken[group.name])]
            taken[group.name].append(self._case_key(digest, item))
            yield item

    def _marks(self, student: str, name: str, digest: str, refusal: Decision | None) -> Marks:
        obstacle = refusal or self._failed_build(digest)
        groups = tuple(
            GroupMarks.unplayed(group, obstacle.verdict) if obstacle else self._group_marks(digest, group)
            for group in self._groups(digest)
        )
        choice = self.memory.facts.get(self.key(digest, "main"), {"main": None, "passed_over": ()})
        marks = Marks(student, name, groups, obstacle, choice["main"], tuple(choice["passed_over"]))
        if obstacle:  # A main file is chosen just before the compiler runs.
            return replace(marks, compile_error=obstacle.verdict is Verdict.CE and marks.main is not None)
        return replace(marks, small_failure=self._small_failure(digest))

    def _group_marks(self, digest: str, group: Group) -> GroupMarks:
        results = self._results(digest, group)
        if group.by_score is None:
            return GroupMarks.of(group, results)
        cases, score = self._scorable(digest, group), self._graded.get((digest, group.name))
        if isinstance(score, JudgeError):
            failure = CaseResult(cases[0].name, None, Verdict.JE, str(score))
            return GroupMarks.of_score(group, [(results[0][0], failure), *results[1:]], None)
        if cases and not group.by_score.runs_grader:
            score = group.by_score.score(cases)
        return GroupMarks.of_score(group, results, score)

    def _run_graders(self, digest: str) -> None:
        """Apart from `marks_of`, which may be called while the workers are busy."""
        for group in self._groups(digest):
            if group.by_score and group.by_score.runs_grader and (cases := self._scorable(digest, group)):
                try:
                    self._graded[digest, group.name] = self.session.call(group.by_score.score, cases)
                except JudgeError as error:
                    self._graded[digest, group.name] = error

    def _scorable(self, digest: str, group: Group) -> list[CaseResult]:
        """All of the group's results; or none, if one is missing or is a JE."""
        cases = [result for _, result in self._results(digest, group) if result.verdict is not Verdict.JE]
        return cases if len(cases) == len(group.unseeded) else []

    def _small_failure(self, digest: str) -> SmallFailure | None:
        failure = self.first_failure(digest)
        fact = self.memory.facts.get(self.explanation_key(digest, failure)) if failure else None
        if not fact:
            return None
        return SmallFailure(parse_result(dict(fact["result"])), fact["text"], tuple(fact["options"]))

    def _results(self, digest: str, group: Group) -> list[tuple[LabCase, CaseResult]]:
        found = ((item, self.memory.results.get(self._case_key(digest, item))) for item in self._cases[group.name])
        return [(item, result) for item, result in found if result]

    def _groups(self, digest: str) -> list[Group]:
        """The reference plays only the interactive ones."""
        return [group for group in self.lab.groups if not (digest == _REFERENCE and group.unseeded[0].rules.batch)]

    def _failed_build(self, digest: str) -> Decision | None:
        result = self.memory.results.get(self.key(digest, _BUILD_RULES))
        return Decision(result.verdict, result.message) if result else None

    def _case_key(self, digest: str, item: LabCase) -> str:
        return self.key(digest, *self._case_facts[item])


def with_short_paths(result: CaseResult, build: Build) -> CaseResult:
    """A student's page must not show where the instructor keeps things."""
    folder = build.program and build.program.folder
    return replace(result, stderr=result.stderr.replace(f"{folder}/", "")) if folder else result


def _facts_of(item: LabCase) -> list[object]:
    """All about a case that can change its result. Stored results are found by these, so their form must stay."""
    case: Case = item.case
    rules: Rules = item.rules
    seed, limits = case.seed if isinstance(case, Generated) else None, rules.limits
    facts: list[object] = [case.name, seed, rules.batch, rules.budget, float(limits.cpu_seconds), limits.memory_mib]
    if isinstance(case, Generated) and case.family == ADVERSARY:
        facts.append(_ADVERSARY_RULES)
    if isinstance(case, Given):
        facts.append(hashlib.sha256(ascii(case.packed).encode()).hexdigest())
    if isinstance(case, Test) and item.file:
        facts += [hashlib.sha256(file.read_bytes()).hexdigest() for file in (case.input, case.answer) if file]
    return facts


def _as_result(failure: Decision, never_tried: bool) -> CaseResult:
    is_compile_error = failure.verdict is Verdict.CE and not never_tried
    message = f"it does not compile:\n{failure.message}" if is_compile_error else failure.message
    return CaseResult("build", None, failure.verdict, message)
