"""How an operating system names files, starts programs and writes commands. Each back end has one `Host`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from judge.process.command import Variables


class Host(ABC):
    executable_suffix = ""
    python_variables: Variables = ()  # what a Python program needs to read and write UTF-8
    closed_pipe_errors: tuple[int, ...]  # the `errno` of a write to a pipe that nobody reads

    # Commands

    @abstractmethod
    def quote(self, words: Sequence[str]) -> str:
        """A command that the user can paste into their shell."""

    @abstractmethod
    def split(self, command: str) -> list[str]:
        """The words of a command that the user wrote. Raises ValueError if a quote is left open."""

    @abstractmethod
    def decode(self, output: bytes) -> str:
        """What a compiler printed, with the file names in it intact."""

    @abstractmethod
    def start_obstacle(self, file: str) -> str | None:
        """Why the system would not start this file, or None."""

    def executable(self, path: str) -> str:
        """The file that a shell would start for this path."""
        return path + self.executable_suffix if Path(path + self.executable_suffix).is_file() else path

    @abstractmethod
    def ulimits(self) -> dict[str, int]:
        """The finite limits that the judge runs under, in bytes or seconds, by their flag in bash's `ulimit`."""

    # Toolchains

    def working_python(self, python3: str | None) -> str | None:
        """The user's Python, given the `python3` on the PATH."""
        return python3

    def gcc_command(self, words: list[str]) -> list[str]:
        """A command for GCC, changed as this system needs."""
        return words

    def rustc_flags(self, rustc: str) -> tuple[str, ...]:
        return ()

    # Files

    @abstractmethod
    def cache_home(self) -> Path:
        """Where the user's programs keep their caches."""

    @abstractmethod
    def private_folder(self, name: str, plain_path: bool = False) -> Path:
        """Make a lasting folder of this user's among the temporary files. A plain path suits every toolchain."""

    def storable_name(self, name: str) -> str:
        """The nearest name that a file can have here."""
        return name

    @abstractmethod
    def try_lock(self, descriptor: int) -> bool:
        """Lock a file until it is closed. False if another process has the lock."""
