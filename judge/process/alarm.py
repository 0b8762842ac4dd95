"""The worker's clock.

A handler that raised into the I/O loop could drop bytes that `read` had just returned. So it only makes the
descriptor non-blocking: Python retries the interrupted `read`, which then either has data or raises cleanly.
"""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType

TICK = 0.02
PATIENCE_SECONDS = 20.0


class Overdue(BaseException):
    """The judge's own code has not come back to the I/O loop. No `except Exception` in a plug-in stops it."""


class Dismissed(BaseException):
    """The judge was interrupted or killed, so the worker cleans up and leaves."""


class Alarm:
    def __init__(self) -> None:
        self.rang = False  # a tick passed or a child ended
        self.blocked_on: int | None = None
        self.patience = PATIENCE_SECONDS
        self.wakeup = -1
        self._ticks = 0
        self._parent = 0

    def install(self, parent: int) -> None:
        """The judge says who it is: it may be dead already, and `getppid` would name whoever adopted the worker."""
        self._parent = parent
        self.wakeup, write_end = os.pipe()
        os.set_blocking(self.wakeup, False)
        os.set_blocking(write_end, False)
        signal.set_wakeup_fd(write_end, warn_on_full_buffer=False)
        # Programs inherit ignored signals, and a judge that was started in the background has some.
        for number in signal.valid_signals() - {signal.SIGPIPE, signal.SIGXFSZ}:
            if signal.getsignal(number) == signal.SIG_IGN:
                signal.signal(number, signal.SIG_DFL)
        signal.signal(signal.SIGCHLD, self._ring)
        signal.signal(signal.SIGALRM, self._tick)
        signal.signal(signal.SIGTERM, self._dismiss)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])  # The caller's thread may have had some blocked.

    @contextmanager
    def ticking(self) -> Iterator[None]:
        self._ticks, self.patience = 0, PATIENCE_SECONDS
        signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def acknowledge(self) -> bool:
        """Silence the alarm, and return whether a tick has passed since the last call."""
        self.rang = False
        with suppress(BlockingIOError):
            os.read(self.wakeup, 4096)
        ticked, self._ticks = self._ticks > 0, 0
        return ticked

    def _ring(self, number: int, frame: FrameType | None) -> None:
        self.rang = True
        if self.blocked_on is not None:
            os.set_blocking(self.blocked_on, False)

    def _dismiss(self, number: int, frame: FrameType | None) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)  # Nothing may interrupt the cleaning up.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        raise Dismissed

    def _tick(self, number: int, frame: FrameType | None) -> None:
        self._ring(number, frame)
        self._ticks += 1
        if os.getppid() != self._parent:
            self._dismiss(number, frame)
        if self._ticks * TICK > self.patience:
            self._ticks = 0
            raise Overdue(f"no result after {self.patience:.0f} s")


ALARM = Alarm()
