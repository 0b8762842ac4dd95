"""Small instances from a problem's Hypothesis strategy.

Hypothesis only draws. The cases then run on all cores and are shrunk like those of any size. It draws in a worker,
because its settings are process-wide and the caller may itself be a Hypothesis test.
"""

import tempfile
from dataclasses import dataclass
from typing import Any

from judge.core.cases import Given
from judge.running.catalog import load_problem
from judge.running.job import Job, Listen


@dataclass(frozen=True)
class DrawJob(Job[list[Given]]):
    problem: str
    count: int
    seed: int

    def execute(self, listen: Listen) -> list[Given]:
        import hypothesis
        from hypothesis.configuration import set_hypothesis_home_dir

        problem = load_problem(self.problem)
        drawn: list[Given] = []

        def collect(hidden: Any) -> None:
            drawn.append(Given.of(problem, "", [hidden]))

        settings = hypothesis.settings(
            max_examples=self.count,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        for_each_draw: Any = hypothesis.given(problem.strategy())
        with tempfile.TemporaryDirectory(prefix="judge-draw-") as home:
            set_hypothesis_home_dir(home)  # or it leaves a folder in the user's
            hypothesis.seed(self.seed)(settings(for_each_draw(collect)))()
        return sorted(dict.fromkeys(drawn[: self.count]), key=lambda case: case.n)
