"""The `contestant` command."""

from __future__ import annotations

import argparse
import sys
from typing import Callable, NamedTuple

from contestant import assignment, problems, tournament


class Solvers(NamedTuple):
    strategies: list[str]  # the default first
    interactive: Callable[[str], None]
    batch: Callable[[str], None]


PROBLEMS = {
    "tournament": Solvers(list(tournament.STRATEGIES), problems.play_tournament, problems.batch_tournament),
    "keys": Solvers(list(assignment.STRATEGIES), problems.play_keys, problems.batch_keys),
    "ornaments": Solvers(list(assignment.STRATEGIES), problems.play_ornaments, problems.batch_ornaments),
}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="contestant",
        description="The reference contestant. It talks to a judge on standard input and output.",
    )
    parser.add_argument("problem", choices=PROBLEMS)
    parser.add_argument("--batch", action="store_true", help="read a whole instance and print its answer")
    choices = "; ".join(f"{name}: {', '.join(solvers.strategies)}" for name, solvers in PROBLEMS.items())
    parser.add_argument("--strategy", metavar="NAME", help=f"the first is the default ({choices})")
    options = parser.parse_args(arguments)

    strategies, interactive, batch = PROBLEMS[options.problem]
    strategy = options.strategy or strategies[0]
    if strategy not in strategies:
        parser.error(f"{options.problem} has the strategies {', '.join(strategies)}")
    try:
        (batch if options.batch else interactive)(strategy)
    except (EOFError, BrokenPipeError, StopIteration):
        parser.exit(1, "contestant: the input ended early\n")
    except (ValueError, LookupError, ZeroDivisionError) as error:
        parser.exit(2, f"contestant: the input is not in this problem's format ({error})\n")
    except KeyboardInterrupt:
        sys.exit(130)
