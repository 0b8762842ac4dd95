"""A raw terminal for a program's output, on which C's stdio and Python flush every line by themselves.

It is raw because a terminal in its normal mode rewrites newlines. It is for output only because a raw terminal cannot
signal the end of input, which a correct program may wait for.
"""

import os
import tty
from collections.abc import Callable

import pexpect
from pexpect.fdpexpect import fdspawn


def open_terminal() -> tuple[int, int, Callable[[int, int], bytes]]:
    """The judge's end, the program's end, and a replacement for `os.read` on the judge's end."""
    master, slave = os.openpty()
    tty.setraw(slave)
    terminal = fdspawn(master)

    def read(descriptor: int, size: int) -> bytes:
        try:
            return os.fsencode(terminal.read_nonblocking(size, timeout=0))
        except pexpect.EOF:  # Each system has another way to say that a terminal has closed.
            return b""
        except pexpect.TIMEOUT:
            raise BlockingIOError from None

    return master, slave, read
