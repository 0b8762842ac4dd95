"""What `judge show` says about problems."""

from judge.core.cases import family_names, suite_sizes
from judge.core.facts import DEFAULT_MEMORY_MIB
from judge.core.problem import PROTOCOL, AnyProblem
from judge.reports.layout import figure, paragraphs, section, table


def render_catalog(problems: dict[str, AnyProblem]) -> str:
    rows = [{"problem": name, "task": problem.title} for name, problem in problems.items()]
    return paragraphs(table(rows, left=("problem", "task")), "'judge show PROBLEM' gives the rules.")


def render_problem(problem: AnyProblem) -> str:
    batch = f" ({problem.batch_time_limit:g} s in batch form)" if problem.batch_time_limit else ""
    limits = f"{problem.time_limit:g} s of CPU{batch}, {DEFAULT_MEMORY_MIB} MiB, N up to {problem.max_n:,}"
    sizes = [
        {"N": figure(n), "budget": figure(problem.budget(n)), "lower bound": figure(problem.lower_bound(n))}
        for n in suite_sizes(problem, batch=False)
    ]
    families = [
        f"{name} (on request only)" if name in problem.optional_families else name for name in family_names(problem)
    ]
    return paragraphs(
        section(problem.name, problem.statement),
        section("Protocol", PROTOCOL.format(word=problem.query_word)),
        section("Batch form (--batch)", problem.batch_statement),
        section("Limits", limits),
        section("Sizes in the default suite", table(sizes)),
        section("Families", ", ".join(families)),
    )
