"""Writes a Gradescope autograder, and is the program that it runs."""

import json
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from judge.core.errors import JudgeError, UsageError
from judge.core.results import FORMAT
from judge.core.verdicts import Verdict
from judge.engine.options import Options
from judge.engine.session import NoSandbox, Session
from judge.files import make_empty_folder, read_text
from judge.languages.configuring import local_tables
from judge.languages.program import PACKAGES_FOLDER
from judge.languages.registry import LANGUAGES, Languages
from judge.languages.toolchains import tools_of
from judge.tasks.copying import portable_copy
from judge.workflows.lab.explaining import explain_failures
from judge.workflows.lab.grading import Grading
from judge.workflows.lab.journal import Memory
from judge.workflows.lab.labfile import read_lab
from judge.workflows.lab.marks import Grades, GroupMarks
from judge.workflows.lab.seeds import draw_seed
from judge.workflows.lab.submissions import read_one

ARCHIVE = "autograder.zip"
# Ubuntu's packages for the tools that language tables often name.
_PACKAGES = {
    **{tool: tool for tool in ("pypy3", "perl", "ruby", "ghc", "clang", "gfortran", "ocaml", "bash")},
    "clang++": "clang",
    "java": "default-jdk-headless",
    "kotlinc": "kotlin",
    "mcs": "mono-mcs",
    "mono": "mono-runtime",
    "php": "php-cli",
    "sh": "dash",
}
_SETTINGS = "settings.json"


def export_autograder(lab_file: Path, folder: Path, sandbox: bool, warn: Callable[[str], None]) -> Path:
    with Session(Options()) as session:
        lab, text = read_lab(session, lab_file), read_text(lab_file)
        problem, problem_files = session.call(portable_copy, lab.task.key)
    for warning in lab.warnings:
        warn(warning)
    make_empty_folder(folder)
    for package in ("judge", "protocols", "contestant"):
        shutil.copytree(PACKAGES_FOLDER / package, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    for script in Path(__file__).with_name("autograder").iterdir():
        Path(shutil.copy(script, folder)).chmod(0o755)
    _add_toolchains(folder / "setup.sh", session.languages, warn)
    for name, data in problem_files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    # Each submission is graded on a machine of its own, so all must be handed the same seed.
    seed_line = f"seed = {draw_seed()}\n" if lab.seed is None else ""
    (folder / "lab.toml").write_text(seed_line + text, encoding="utf-8")
    (folder / _SETTINGS).write_text(
        json.dumps({"format": FORMAT, "sandbox": sandbox, "problem": problem, "languages": local_tables()}) + "\n"
    )
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    with zipfile.ZipFile(folder / ARCHIVE, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in files:
            archive.write(path, path.relative_to(folder))
    return folder / ARCHIVE


def _add_toolchains(setup: Path, languages: Languages, warn: Callable[[str], None]) -> None:
    tools = {tool for language in languages.members for tool in tools_of(language)}
    tools -= {language.tool for language in LANGUAGES}
    pairs = "".join(f"{tool}:{_PACKAGES[tool]} " for tool in sorted(tools & _PACKAGES.keys()))
    setup.write_bytes(setup.read_bytes().replace(b"for pair in ", f"for pair in {pairs}".encode()))
    for tool in sorted(tools - _PACKAGES.keys()):
        warn(f"setup.sh does not install {tool}; add the commands for that to setup.sh in {ARCHIVE}")


def run_autograder(source: Path, root: Path) -> None:
    """With no results file, Gradescope shows that the autograder failed, which is not a mark of zero."""
    results = root / "results" / "results.json"
    results.unlink(missing_ok=True)
    try:
        grades = _grade_one(source, root)
    except NoSandbox as error:
        sys.exit(f"{error}. To run submissions without a sandbox, add --no-sandbox to 'judge export'")
    except (UsageError, JudgeError) as error:
        sys.exit(str(error))
    if grades.ungraded:
        sys.exit(grades.ungraded[0].note)
    results.parent.mkdir(exist_ok=True)
    results.write_text(json.dumps(_results(grades), indent=1))


def _grade_one(source: Path, root: Path) -> Grades:
    settings = json.loads((source / _SETTINGS).read_text())
    with Session(Options(sandbox=settings["sandbox"])) as session, tempfile.TemporaryDirectory() as out:
        session.hide(source, root, out)
        lab = read_lab(session, source / "lab.toml", settings["problem"], tables=settings.get("languages", {}))
        submission = read_one("student", root / "submission", session.languages)
        grading = Grading(session, lab, Memory(seed=0), Path(out), lambda _: None)
        grading.run([submission], stop_early=True)
        explain_failures(grading, [submission])
        return grading.grades([grading.marks_of(submission)])


def _results(grades: Grades) -> dict[str, Any]:
    [marks] = grades.students
    summary = marks.obstacle.message if marks.obstacle else f"{marks.score:g} of {grades.lab.max_score:g} points"
    return {
        "score": marks.score,
        "output": summary,
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "extra_data": {"format": FORMAT, "protections": grades.protections},
        "tests": [_test(group) for group in marks.groups],
        "leaderboard": [
            {"name": f"Queries: {group.name}", "value": group.most_queries, "order": "asc"}
            for group in marks.groups
            if group.verdict is Verdict.AC and group.most_queries is not None
        ],
    }


def _test(marks: GroupMarks) -> dict[str, Any]:
    output = ["accepted" if marks.verdict is Verdict.AC else "not run"]
    if failure := marks.report.first_failure:
        dialogue = "\n".join(f"{speaker:<12}{line}" for speaker, line in failure.dialogue)
        output = [
            f"{failure.verdict} on {failure.name}: {failure.message}",
            failure.hint or "",
            dialogue,
            failure.stderr,
        ]
    return {
        "name": marks.name,
        "score": marks.score,
        "max_score": marks.points,
        "status": "passed" if marks.verdict is Verdict.AC else "failed",
        "output": "\n\n".join(filter(None, output)),
        "visibility": "visible",
    }
