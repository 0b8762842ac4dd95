"""The pieces that terminal reports are made of. `click.echo` drops the colours where they are unwanted."""

from collections import Counter
from collections.abc import Iterable, Sequence
from textwrap import fill, indent

import click

from judge.core.verdicts import Verdict
from judge.reports.screen import reflow, screen_size

INDENT = "  "


def coloured(verdict: Verdict, text: str | None = None) -> str:
    colour = {Verdict.AC: "green", Verdict.JE: "magenta"}.get(verdict, "red")
    return click.style(text or verdict.value, fg=colour, bold=True)


def tally(verdicts: Iterable[Verdict]) -> str:
    counts = Counter(verdicts)
    return ", ".join(f"{counts[verdict]:,} {coloured(verdict)}" for verdict in Verdict if counts[verdict])


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def table(rows: Sequence[dict[str, str]], left: Sequence[str] = ()) -> str:
    """The rows' keys head the columns. A column that is empty throughout is left out."""
    headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
    widths = {h: max(len(h), *(len(click.unstyle(row[h])) for row in rows)) for h in headings}

    def line(row: dict[str, str]) -> str:
        gaps = {h: " " * (widths[h] - len(click.unstyle(row[h]))) for h in headings}
        return "  ".join(row[h] + gaps[h] if h in left else gaps[h] + row[h] for h in headings).rstrip()

    return "\n".join([click.style(line({h: h for h in headings}), dim=True), *map(line, rows)])


def section(title: str, body: str | None) -> str:
    return f"{click.style(title, bold=True)}\n{indent(body.rstrip(), INDENT)}" if body and body.strip() else ""


def prose_section(title: str, body: str | None) -> str:
    return section(title, reflow(body or "", len(INDENT)))


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def sandbox_line(protections: Sequence[str]) -> str:
    size = screen_size()
    width = size.columns - 1 if size else 100
    return fill("Sandbox: " + ("; ".join(protections) or "none"), width, subsequent_indent=INDENT)


def figure(value: float | None, style: str = "{:,}") -> str:
    return "" if value is None else style.format(value)
