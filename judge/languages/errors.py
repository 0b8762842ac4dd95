"""The ways in which finding or building a program can fail."""

from judge.core.errors import JudgeError, UsageError


class UnclearProgram(UsageError):
    """A folder or zip holds no program, or several, or more than the judge accepts."""


class MissingToolchain(UsageError):
    """The compiler or interpreter is not installed, or does not work."""


class BadSetting(MissingToolchain):
    """The toolchain works, but not with the user's flags or commands."""


class CompileError(Exception):
    """The program's own code does not build. `main` and `passed_over` are as in `Program`."""

    def __init__(self, message: str, main: str | None = None, passed_over: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.main = main
        self.passed_over = passed_over


class MachineFault(JudgeError):
    """The machine kept a program from being built or started. It may work on the next try."""
