"""Turns "maximise a product" into "minimise a sum of integers" without losing the optimum."""

from __future__ import annotations

import math
from typing import Callable

Cost = Callable[[int], int]  # a weight's cost: never negative, and lower for a greater weight


def keys_cost(weight: int) -> int:
    """The best product leads by a factor of 1.00001, which is far more than these roundings add up to."""
    return round(math.log(100_000 / weight) * 2**44)


def ornaments_cost(n: int) -> Cost:
    """Two unequal products are integers up to 100**n, so their logarithms differ by at least 1 / 100**n.

    Logarithms with that many bits, and some more for rounding, therefore always put them in the right order.
    """
    one = n * 100**n << 32
    logarithm = [0, 0]
    for k in range(2, 101):
        logarithm.append(logarithm[-1] + _log_of_step(k, one))
    return [logarithm[100] - value for value in logarithm].__getitem__


def _log_of_step(k: int, one: int) -> int:
    """log(k / (k - 1)) in units of 1 / one, from the series 2 * (1/m + 1/(3 m**3) + ...) with m = 2k - 1."""
    m = 2 * k - 1
    total, power, odd = 0, 2 * one // m, 1
    while power:
        total += power // odd
        power //= m * m
        odd += 2
    return total
