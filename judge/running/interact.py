"""The judge as a process that someone else joins to a contestant. It sees lines only, so it sets no limits."""

from __future__ import annotations

import os
import select
import time
from contextlib import suppress

from judge.core.dialogue import Dialogue
from judge.core.verdicts import Decision, judge_output

# After a right answer, how long to wait for the end of input, or for output that must not come.
LINGER_SECONDS = 2.0


def serve(game: Dialogue, source: int, sink: int, greet: bool = True) -> Decision:
    """Play `game` over two descriptors. `sink` is closed once the judge has said everything."""
    unsent, deadline = bytearray(game.opening if greet else b""), None
    while not game.fault:
        if game.finished and not unsent and deadline is None:
            os.close(sink)
            deadline = time.monotonic() + (0 if os.isatty(source) else LINGER_SECONDS)
        wait = None if deadline is None else max(0, deadline - time.monotonic())
        readable, writable, _ = select.select([source], [sink] if unsent else [], [], wait)
        if writable:  # Never more than surely fits: a contestant may send all its queries before it reads.
            _send_some(sink, unsent)
        elif readable and (chunk := os.read(source, 65_536)):
            unsent += game.feed(chunk)
        else:
            break
    heard = game.finish(clean_exit=True)
    while unsent and select.select([], [sink], [], 0 if game.fault else LINGER_SECONDS)[1]:
        _send_some(sink, unsent)
    return judge_output(heard)


def _send_some(sink: int, unsent: bytearray) -> None:
    sent = len(unsent)
    with suppress(BrokenPipeError):  # Not reading is no fault.
        sent = os.write(sink, unsent[: select.PIPE_BUF])
    del unsent[:sent]
