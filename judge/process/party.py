"""The judge's side of a game, as `talk` sees it."""

from collections.abc import Callable
from typing import Protocol


class Party(Protocol):
    @property
    def opening(self) -> bytes:
        """What the program is sent first."""

    @property
    def finished(self) -> bool:
        """Whether the party has nothing more to send."""

    @property
    def fault(self) -> object:
        """Any true value ends the program."""

    def feed(self, chunk: bytes) -> bytes:
        """Take some of the program's output, and return the replies."""

    # The fast path, on which the loop answers plain queries without `feed`.

    def room(self) -> int:
        """How many queries the fast path may answer now. A party with no fast path returns 0."""

    @property
    def shortcut(self) -> Callable[[bytes], bytes | None]:
        """Gives the reply to a chunk that is one plain query, and None for any other chunk."""

    def absorb(self, exchanges: list[bytes]) -> None:
        """Record what the fast path answered: each query, followed by its reply."""


class WithoutFastPath:
    """A base for a party that hears everything through `feed`."""

    def room(self) -> int:
        return 0

    def shortcut(self, chunk: bytes) -> None:
        return None

    def absorb(self, exchanges: list[bytes]) -> None:
        return None
