"""Seeded tournaments. Each family exposes a different mistake."""

from __future__ import annotations

from random import Random

from judge.problems.indices import shuffled
from judge.problems.tournament.relation import Relation


def uniform(n: int, random: Random) -> Relation:
    """Every edge is a coin toss: breaks code that relies on transitivity."""
    return Relation(random.getrandbits(a) for a in range(n))


def transitive(n: int, random: Random) -> Relation:
    """A shuffled total order: one right answer, and a linear scan is slow."""
    return Relation.ordered(shuffled(n, random))


def ascending(n: int, random: Random) -> Relation:
    """1 < 2 < ... < N: quadratic for a quicksort with a fixed pivot."""
    return Relation.ordered(range(n))


def descending(n: int, random: Random) -> Relation:
    """N < ... < 2 < 1: quadratic for insertion from the back."""
    return Relation.ordered(range(n)[::-1])


def nearly_transitive(n: int, random: Random) -> Relation:
    """A total order with a few short edges reversed: breaks ranking by wins."""
    order = shuffled(n, random)
    relation = Relation.ordered(order)
    for _ in range(1 + n // 10 if n > 2 else 0):
        start = random.randrange(n - 2)
        relation.set_less(order[min(n - 1, start + random.randint(2, 4))], order[start])
    return relation


def regular(n: int, random: Random) -> Relation:
    """Each element precedes the next half of a circle: the wins are as equal as N allows, so none is least."""
    order, half = shuffled(n, random), n // 2
    rows, window = [0] * n, sum(1 << a for a in order[1 : half + 1])
    for place, a in enumerate(order):
        rows[a] = window
        leaving, entering = order[(place + 1) % n], order[(place + half + 1) % n]
        window ^= (1 << leaving) ^ (1 << entering)
    return Relation(rows)


def components(n: int, random: Random) -> Relation:
    """A chain of strongly connected components: cycles within each, and only one order between them."""
    order = shuffled(n, random)
    relation, start = Relation.ordered(order), 0
    while start < n:
        block = order[start : start + random.randint(3, max(3, round(n**0.5)))]
        inside = sum(1 << a for a in block)
        for a in block:
            relation.rows[a] ^= random.getrandbits(a) & inside
        for a, b in zip(block, block[1:] + block[:1]):
            relation.set_less(a, b)
        start += len(block)
    return relation


FAMILIES = {
    "random": uniform,
    "transitive": transitive,
    "sorted": ascending,
    "reversed": descending,
    "nearly-transitive": nearly_transitive,
    "regular": regular,
    "components": components,
}
