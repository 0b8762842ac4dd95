"""Tries each toolchain as grading would use it."""

from dataclasses import dataclass

from judge.languages.build import MissingToolchain, require_working
from judge.languages.language import Language
from judge.languages.registry import LANGUAGES
from judge.languages.toolchains import version_of
from judge.process.command import Sandbox
from judge.process.system import SYSTEM
from judge.running.job import Job, Listen
from judge.running.pool import Pool
from judge.running.prepare import make_sandbox


@dataclass(frozen=True)
class _Try(Job[str]):
    language: Language
    sandbox: Sandbox | None

    def execute(self, listen: Listen) -> str:
        try:
            require_working(self.language, self.sandbox)
            return version_of(self.language)
        except MissingToolchain as error:
            return f"missing: {error}"


def try_toolchains() -> dict[str, str]:
    """Each language's version, or what is wrong with it."""
    sandbox = make_sandbox(not SYSTEM.sandbox_obstacle())
    with Pool() as pool:
        states = pool.map(_Try(language, sandbox) for language in LANGUAGES)
        return {language.title: state for language, state in zip(LANGUAGES, states, strict=True)}
