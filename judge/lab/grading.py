"""Judges every submission on every case of a lab, leaving out what the journal already holds."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from judge.core.cases import Generated
from judge.core.facts import Rules
from judge.core.results import CaseResult, Report
from judge.core.verdicts import Decision, Verdict
from judge.lab.journal import Journal
from judge.lab.labfile import Group, Lab
from judge.lab.marks import Grades, GroupMarks, Marks
from judge.lab.submissions import Submission
from judge.languages.archive import Upload
from judge.languages.build import BuildSettings, CompileError, MissingToolchain, UnclearProgram, build
from judge.languages.program import Program
from judge.process.command import Sandbox
from judge.running.case import CaseJob
from judge.running.catalog import BUILT_IN, load_problem, plugin_file
from judge.running.job import Job, Listen
from judge.running.pool import Pool
from judge.running.prepare import has_reference, protections, reference
from protocols.violations import printable

_WORK = ".judge-work"  # Sources and builds stay here after a kill, and go when grading has finished.
_REFERENCE = "reference"


@dataclass(frozen=True)
class _Build(Job[Program | Decision]):
    upload: Upload
    folder: Path
    sandbox: Sandbox | None

    def execute(self, listen: Listen) -> Program | Decision:
        try:
            return build(self.upload, BuildSettings(self.sandbox, self.folder))
        except CompileError as error:
            return Decision(Verdict.CE, printable(f"it does not compile:\n{error}"))
        except UnclearProgram as error:
            return Decision(Verdict.CE, printable(str(error)))
        except MissingToolchain as error:
            return self.failed(printable(str(error)))

    def failed(self, reason: str) -> Decision:
        return Decision(Verdict.JE, reason)


def grade(
    lab: Lab,
    submissions: list[Submission],
    out: Path,
    sandbox: Sandbox | None,
    jobs: int | None,
    tell: Callable[[str], None],
    with_reference: bool = True,
) -> Grades:
    with Journal(out) as journal:
        grading = _Grading(lab, journal, out.resolve() / _WORK, sandbox)
        with Pool(jobs) as pool:
            programs = grading.build(pool, submissions, tell)
            if with_reference and has_reference(lab.problem):
                programs[_REFERENCE] = reference(lab.problem, batch=False, sandbox=None)
            cases_run = grading.judge(pool, programs, tell)
        shutil.rmtree(grading.work, ignore_errors=True)
        students = tuple(
            grading.marks(s.student, s.name, s.upload.digest if s.upload else "", s.refusal) for s in submissions
        )
        yardstick = grading.marks(_REFERENCE, _REFERENCE, _REFERENCE, None) if _REFERENCE in programs else None
    name = load_problem(lab.problem).name
    return Grades(lab, name, grading.seed, students, yardstick, protections(sandbox), cases_run)


class _Grading:
    """A program is known by the digest of its files, so equal submissions are judged once."""

    def __init__(self, lab: Lab, journal: Journal, work: Path, sandbox: Sandbox | None) -> None:
        self.lab, self.journal, self.work, self.sandbox = lab, journal, work, sandbox
        self.seed = journal.seed if lab.seed is None else lab.seed
        problem = lab.problem.encode() if lab.problem in BUILT_IN else plugin_file(lab.problem).read_bytes()
        self._setting = f"{hashlib.sha256(problem).hexdigest()} {sandbox is not None}"

    def build(self, pool: Pool, submissions: list[Submission], tell: Callable[[str], None]) -> dict[str, Program]:
        """The programs that have cases left."""
        waiting = {
            u.digest: u
            for s in submissions
            if (u := s.upload) and not self._obstacle(u.digest) and self._left(u.digest)
        }
        digests, programs = list(waiting), {}
        builds = (_Build(waiting[digest], self.work, self.sandbox) for digest in digests)
        for done, (place, built) in enumerate(pool.as_completed(builds), 1):
            if isinstance(built, Decision):
                self.journal.add(self._key(digests[place]), CaseResult("build", None, built.verdict, built.message))
            else:
                programs[digests[place]] = built
            tell(f"built {done:,} of {len(digests):,} programs")
        return programs

    def judge(self, pool: Pool, programs: dict[str, Program], tell: Callable[[str], None]) -> int:
        work = [(digest, rules, case) for digest in programs for rules, case in self._left(digest)]
        jobs = (CaseJob(rules, case, programs[digest]) for digest, rules, case in work)
        for done, (place, outcome) in enumerate(pool.as_completed(jobs), 1):
            stderr = outcome.result.stderr.replace(f"{programs[work[place][0]].folder}/", "")
            self.journal.add(self._key(*work[place]), replace(outcome.result, stderr=stderr))
            tell(f"judged {done:,} of {len(work):,} cases")
        return len(work)

    def marks(self, student: str, name: str, digest: str, refusal: Decision | None) -> Marks:
        obstacle = refusal or self._obstacle(digest)
        groups = []
        for group in self._groups(digest):
            keys = [] if obstacle else [self._key(digest, group.rules, case) for case in group.cases(self.seed)]
            report = Report(tuple(self.journal.results[key] for key in keys))
            groups.append(GroupMarks(group, report, obstacle.verdict if obstacle else report.verdict))
        return Marks(student, name, tuple(groups), obstacle)

    def _groups(self, digest: str) -> list[Group]:
        """The reference plays only the interactive ones."""
        return [group for group in self.lab.groups if not (digest == _REFERENCE and group.rules.batch)]

    def _left(self, digest: str) -> list[tuple[Rules, Generated]]:
        cases = dict.fromkeys((group.rules, case) for group in self._groups(digest) for case in group.cases(self.seed))
        return [item for item in cases if self._key(digest, *item) not in self.journal.results]

    def _obstacle(self, digest: str) -> Decision | None:
        result = self.journal.results.get(self._key(digest))
        return Decision(result.verdict, result.message) if result else None

    def _key(self, digest: str, rules: Rules | None = None, case: Generated | None = None) -> str:
        """Covers all that can change a result. Without a case, it is the key of a failed build."""
        facts: list[object] = [digest, self._setting]
        if rules and case:
            limits = rules.limits
            facts += [case.name, case.seed, rules.batch, rules.budget, float(limits.cpu_seconds), limits.memory_mib]
        return hashlib.sha256(" ".join(map(str, facts)).encode()).hexdigest()[:32]
