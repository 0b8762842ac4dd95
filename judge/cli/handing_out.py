"""The command that makes what students get."""

from pathlib import Path

import click

from judge.cli import options
from judge.cli.console import Command, echo, warn
from protocols.violations import printable


@click.command(cls=Command)
@click.argument("lab", metavar="LAB.toml", type=options.PATH)
@click.argument("folder", metavar="DIR", type=options.PATH)
def handout(lab: Path, folder: Path) -> None:
    """Write what students get of a lab.

    That is the statement, starters, the public groups, and the judge as one file that needs only Python. It holds no
    seed, hidden group or reference solution. DIR must be new or empty.
    """
    from judge.reports.handout import render_readme, render_summary
    from judge.workflows.lab.handout.handout import gather_handout, write_files

    gathered = gather_handout(lab, warn)
    write_files(gathered.files | {"README.html": render_readme(gathered).encode()}, folder)
    echo(printable(render_summary(gathered, folder)))


COMMANDS = [handout]
