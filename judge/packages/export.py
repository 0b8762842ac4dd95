"""Writes a problem as an ICPC package."""

import re
import tempfile
import uuid
from dataclasses import replace
from pathlib import Path

import yaml

from judge.core.cases import Generated, default_suite
from judge.core.errors import JudgeError
from judge.core.facts import DEFAULT_MEMORY_MIB
from judge.core.problem import PROTOCOL, AnyProblem
from judge.core.results import JUDGE
from judge.core.verdicts import Verdict
from judge.packages.programs import programs
from judge.packages.validators import format_test
from judge.running import transcripts
from judge.running.catalog import load_problem
from judge.running.files import make_empty_folder, require_folder, write_text
from judge.running.options import Options
from judge.running.prepare import REFERENCE, has_reference
from judge.running.suite import run_suite

MAX_QUERIES = 99_000  # BAPCtools objects to a game of more than 200,000 messages.


def export_package(key: str, folder: Path, legacy: bool) -> list[str]:
    """Return warnings."""
    problem = load_problem(key)
    sample = Generated("random", min(problem.sizes, key=lambda n: abs(n - 3)))
    require_folder(folder)
    files = programs(key, sample, legacy) | _data(key, sample) | _descriptions(problem, legacy)
    make_empty_folder(folder)
    for name, text in files.items():
        if not (legacy and name.endswith(".download")):
            write_text(folder / name, text)
    warnings = []
    if not re.fullmatch("[a-z0-9]+", folder.absolute().name):
        warnings.append(f"contest systems want a folder name of small letters and digits, not '{folder.name}'")
    if not has_reference(key):
        warnings.append("the problem has no solve(), so add a program to submissions/accepted and finish the sample")
    return warnings


def _data(key: str, sample: Generated) -> dict[str, str]:
    problem = load_problem(key)
    interaction = _interaction(key, sample)
    files = {
        "data/sample/1.interaction": "".join(f"{'<' if who == JUDGE else '>'}{line}\n" for who, line in interaction)
    }
    for ending, speaks in ((".in.download", JUDGE.__eq__), (".ans.download", JUDGE.__ne__)):
        files[f"data/sample/1{ending}"] = "".join(f"{line}\n" for who, line in interaction if speaks(who))
    stems = {format_test(problem, sample): "data/sample/1"}  # by text, so that no test is there twice
    # Contest systems start a validator anew for each test, so the small sizes are thinned out.
    sizes = sorted(problem.sizes)
    kept = {*sizes[:2], min(sizes, key=lambda n: abs(n - 10)), sizes[-1]}
    for case in (_short_enough(key, case) for case in default_suite(problem, batch=False, seed=0) if case.n in kept):
        stems.setdefault(format_test(problem, case), f"data/secret/{len(stems):03}-{_plain(case.name)}")
    problem.parse_file(format_test(problem, sample))  # The validators will, so a fault in it should show now.
    for text, stem in stems.items():
        files |= {f"{stem}.in": text, f"{stem}.ans": ""}
    return files


def _short_enough(key: str, case: Generated) -> Generated:
    """The case, or a smaller one of its family that the reference finishes within MAX_QUERIES."""
    while case.n > 1 and load_problem(key).budget(case.n) > MAX_QUERIES and has_reference(key):
        [result] = run_suite(key, REFERENCE, Options(case=case.name, budget=MAX_QUERIES)).cases
        if result.verdict is not Verdict.QLE:
            break
        case = replace(case, n=case.n * 7 // 10)
    return case


def _interaction(key: str, case: Generated) -> list[tuple[str, str]]:
    if not has_reference(key):
        return [(JUDGE, f"{case.n} {load_problem(key).budget(case.n)}")]
    with tempfile.TemporaryDirectory(prefix="judge-export-") as folder:
        [result] = run_suite(key, REFERENCE, Options(case=case.name, transcripts=Path(folder))).cases
        if result.message or not result.transcript:
            raise JudgeError(f"the reference got {result.verdict} on the sample: {result.message}")
        turns = transcripts.load(Path(result.transcript)).turns
    return [(who, data.decode().strip()) for who, data in turns]


def _descriptions(problem: AnyProblem, legacy: bool) -> dict[str, str]:
    title = re.sub(r"[^\w ]|_", " ", problem.name).strip().capitalize()
    identity = {"name": title, "uuid": str(uuid.uuid4())}
    limits: dict[str, float] = {"memory": DEFAULT_MEMORY_MIB}
    if legacy:
        settings = {
            "problem_format_version": "legacy",
            **identity,
            "validation": "custom interactive",
            "limits": limits,
        }
    else:
        limits["time_limit"] = float(problem.time_limit)
        settings = {"problem_format_version": "2025-09", **identity, "type": "interactive", "limits": limits}
    largest = max(problem.sizes)
    size = f"N is at most {largest:,}, and the budget is then {problem.budget(largest):,} queries."
    if problem.provides("adversary"):
        size += "\nThe judge may decide the hidden instance as the game goes."
    sections = [problem.statement.strip("\n"), f"{PROTOCOL.format(word=problem.query_word)}\n\n{size}"]
    task, protocol = (text.replace(r"\end{verbatim}", r"\end {verbatim}") for text in sections)
    statement = (
        f"\\problemname{{{title}}}\n\n{{\\footnotesize\\begin{{verbatim}}\n{task}\n\\end{{verbatim}}}}\n\n"
        f"\\section*{{Interaction}}\n\n{{\\footnotesize\\begin{{verbatim}}\n{protocol}\n\\end{{verbatim}}}}\n"
    )
    return {
        "problem.yaml": yaml.safe_dump(settings, sort_keys=False, allow_unicode=True),
        f"{'problem_statement' if legacy else 'statement'}/problem.en.tex": statement,
    }


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9-]+", "-", name)
