"""The coordinates of the report's drawings. The templates turn them into SVG."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from judge.core.verdicts import Verdict
from judge.workflows.lab.marks import Marks

Point = tuple[float, float]

_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 680, 15, 305
_RING_CENTRE, _RING_RADIUS, _NODE_GAP = 130, 105, 17


@dataclass(frozen=True)
class Plot:
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    dots: list[tuple[Point, str]]  # each with its tooltip
    lines: dict[str, list[Point]]


def plot_queries(students: Sequence[Marks], reference: Marks | None) -> Plot | None:
    """Each student's most queries at each N, among accepted cases, on logarithmic axes."""
    counts = [(marks.student, n, most) for marks in students for n, most in _most_queries(marks).items()]
    everyone = [*students, *filter(None, [reference])]
    lines = {
        "reference": _most_queries(reference) if reference else {},
        "lower bound": {c.n: c.lower_bound for marks in everyone for c in marks.cases if c.n and c.lower_bound},
    }
    points = [(n, most) for _, n, most in counts] + [point for line in lines.values() for point in line.items()]
    if not counts:
        return None
    x_decades, y_decades = (max(1, math.ceil(math.log10(max(axis)))) for axis in zip(*points, strict=True))

    def place(n: int, queries: int) -> Point:
        x, y = math.log10(n) / x_decades, math.log10(queries) / y_decades
        return round(_LEFT + x * (_RIGHT - _LEFT), 1), round(_BOTTOM - y * (_BOTTOM - _TOP), 1)

    return Plot(
        [(place(10**k, 1)[0], f"{10**k:,}") for k in range(x_decades + 1)],
        [(place(1, 10**k)[1], f"{10**k:,}") for k in range(y_decades + 1)],
        [(place(n, most), f"{student}: {most:,} queries at N = {n:,}") for student, n, most in counts],
        {name: [place(*point) for point in sorted(line.items())] for name, line in lines.items() if line},
    )


def ring(arrows: Iterable[tuple[int, int, str]]) -> tuple[dict[int, Point], list[tuple[Point, Point, str]]]:
    """The elements on a circle, and each arrow from rim to rim. Marked arrows come last, so they lie on top."""
    ordered = sorted(arrows, key=lambda arrow: arrow[2])
    n = max(max(a, b) for a, b, _ in ordered)
    angles = {a: 2 * math.pi * (a - 1) / n for a in range(1, n + 1)}
    nodes = {a: complex(math.sin(t), -math.cos(t)) * _RING_RADIUS + _RING_CENTRE * (1 + 1j) for a, t in angles.items()}

    def rim(a: int, towards: int) -> Point:
        return _rounded(nodes[a] + (nodes[towards] - nodes[a]) / abs(nodes[towards] - nodes[a]) * _NODE_GAP)

    return {a: _rounded(node) for a, node in nodes.items()}, [(rim(a, b), rim(b, a), mark) for a, b, mark in ordered]


def _rounded(point: complex) -> Point:
    return round(point.real, 1), round(point.imag, 1)


def _most_queries(marks: Marks) -> dict[int, int]:
    most: dict[int, int] = {}
    for case in marks.cases:
        if case.verdict is Verdict.AC and case.n and case.queries:
            most[case.n] = max(case.queries, most.get(case.n, 0))
    return most
