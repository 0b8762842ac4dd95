"""Plays a game over two descriptors that someone else has joined to a contestant. It sets no time or memory limit.

Exported validators run this too, so it uses only the standard library.
"""

from __future__ import annotations

import os
import select
import time
from contextlib import suppress
from typing import Callable

from judge.core.dialogue import Dialogue
from judge.core.verdicts import Decision, judge_output

# After a right answer, how long to wait for the end of input, or for output that must not come.
LINGER_SECONDS = 2.0
_WAIT_SECONDS = 0.5


def serve(
    game: Dialogue, source: int, sink: int, greet: bool = True, while_waiting: Callable[[], None] = lambda: None
) -> Decision:
    """`sink` is closed once the judge has said everything."""
    unsent, deadline = bytearray(game.opening if greet else b""), None
    while not game.fault:
        while_waiting()
        if game.finished and not unsent and deadline is None:
            os.close(sink)
            deadline = time.monotonic() + (0 if os.isatty(source) else LINGER_SECONDS)
        wait = _WAIT_SECONDS if deadline is None else max(0, deadline - time.monotonic())
        readable, writable, _ = select.select([source], [sink] if unsent else [], [], wait)
        if writable:  # Never more than surely fits: a contestant may send all its queries before it reads.
            _send_some(sink, unsent)
        elif readable:
            chunk = os.read(source, 65_536)
            if not chunk:
                break
            unsent += game.feed(chunk)
        elif deadline is not None:
            break
    heard = game.finish(clean_exit=True)
    while unsent and select.select([], [sink], [], 0 if game.fault else LINGER_SECONDS)[1]:
        while_waiting()
        _send_some(sink, unsent)
    return judge_output(heard)


def _send_some(sink: int, unsent: bytearray) -> None:
    sent = len(unsent)
    with suppress(BrokenPipeError):  # A contestant does not have to read.
        sent = os.write(sink, unsent[: select.PIPE_BUF])
    del unsent[:sent]
