"""What to start, as plain data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sandbox:
    readable: tuple[str, ...] = ()  # beyond the system's own folders
    hidden: tuple[str, ...] = ()  # unreadable even inside a readable folder


@dataclass(frozen=True)
class Command:
    argv: tuple[str, ...]
    folder: str | None = None  # to run in: by default the user's, or in a sandbox a new scratch folder
    sandbox: Sandbox | None = None
    tty: bool = False  # whether standard output is a raw terminal
