"""Answers the system calls that `seccomp` passes to the worker, so that ordinary programs work in the sandbox.

Landlock's rules are fixed before the program has a process id, and they cannot give it a /dev/shm of its own.
The broker lets it signal its own processes and read their /proc entries, and it keeps nameless files and shared memory
in the scratch folder. Any other call on a file goes on to Landlock, so a program gains nothing by changing a path after
the broker has read it.
"""

import errno
import fcntl
import os
import re
import select
import signal
import socket
import struct
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from judge.process.linux import procfs, seccomp
from judge.process.linux.attempts import Attempts

_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC050_2100, 0xC018_2101, 0x4018_2103
_REQUEST = struct.Struct("QIIiIQ6Q")
_CONTINUE = 1
_LONGEST_PATH = 512  # A longer one is none of the broker's.
_OWN_ENTRY = re.compile(
    r"/proc/(?P<process>self|\d+)/"
    r"(?P<entry>stat|statm|status|maps|smaps|smaps_rollup|limits|comm|cmdline|environ|auxv|io|fd|task)/?"
)
_SHARED_MEMORY = re.compile(r"/dev/shm/([^/]+)")


class _Request(NamedTuple):
    id: int
    thread: int
    call: str
    arguments: tuple[int, ...]


@dataclass
class Service:
    channel: socket.socket  # on which the child sends its seccomp listener
    listener: int | None = None

    def owes_answer(self) -> bool:
        """Whether a program waits for the broker. The listener is readable until a call is taken, then writable."""
        if self.listener is None:
            return False
        calls, unanswered = select.poll(), select.POLLIN | select.POLLOUT
        calls.register(self.listener, unanswered)
        return any(events & unanswered for _, events in calls.poll(0))

    def close(self) -> None:
        if self.listener is not None:
            os.close(self.listener)
            self.listener = None


@contextmanager
def serving(scratch: str, attempts: Attempts) -> Iterator[Service]:
    """A thread answers the program's calls until the block ends."""
    with ExitStack() as cleanup:
        ours, theirs = map(cleanup.enter_context, socket.socketpair())
        folder = os.open(scratch, os.O_PATH)
        cleanup.callback(os.close, folder)
        service = Service(theirs)
        cleanup.callback(service.close)
        thread = threading.Thread(target=_serve, args=(service, ours, folder, attempts), daemon=True)
        thread.start()
        cleanup.callback(thread.join)
        cleanup.callback(theirs.shutdown, socket.SHUT_RDWR)
        yield service


def _serve(service: Service, channel: socket.socket, scratch: int, attempts: Attempts) -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())  # They must interrupt the worker's main thread.
    _, listeners, _, _ = socket.recv_fds(channel, 1, 1)
    for listener in listeners:
        service.listener = listener
        broker, waiting = _Broker(listener, scratch, attempts), select.poll()
        waiting.register(listener, select.POLLIN)
        waiting.register(channel, select.POLLIN)
        while waiting.poll() == [(listener, select.POLLIN)]:
            with suppress(OSError):  # The caller was killed or interrupted meanwhile.
                broker.answer_next()


class _Broker:
    def __init__(self, listener: int, scratch: int, attempts: Attempts) -> None:
        self._listener, self._scratch, self._attempts = listener, scratch, attempts

    def answer_next(self) -> None:
        received = bytearray(_REQUEST.size)
        fcntl.ioctl(self._listener, _RECEIVE, received)
        identity, thread, _flags, number, _architecture, _address, *arguments = _REQUEST.unpack(received)
        request = _Request(identity, thread, seccomp.name_of(number), tuple(arguments))
        try:
            result, error = self._perform(request), 0
        except OSError as failure:
            result, error = 0, failure.errno or errno.EPERM
        response = struct.pack("QqiI", identity, result or 0, -error, _CONTINUE if result is None else 0)
        fcntl.ioctl(self._listener, _SEND, bytearray(response))

    def _perform(self, request: _Request) -> int | None:
        """The call's result, or None to let the kernel run it."""
        match request.call, request.arguments:
            case ("open", (path, flags, *_)) | ("openat", (_, path, flags, *_)):
                return self._open(request, _text_at(request.thread, path), flags & 0x7FFF_FFFF)
            case ("link", (old, new, *_)) | ("linkat", (_, old, _, new, *_)):
                source, target = (_shared_name(_text_at(request.thread, path)) for path in (old, new))
                if not (source and target):
                    return None
                os.link(source, target, src_dir_fd=self._scratch, dst_dir_fd=self._scratch, follow_symlinks=False)
                return 0
            case ("unlink", (path, *_)) | ("unlinkat", (_, path, *_)):
                if not (name := _shared_name(_text_at(request.thread, path))):
                    return None
                os.unlink(name, dir_fd=self._scratch)
                return 0
            case _:  # The others act on the process or thread in their first argument.
                if not _same_program(request.thread, request.arguments[0] & 0xFFFF_FFFF):
                    raise PermissionError(errno.EPERM, "it is an outside process")
                return None

    def _open(self, request: _Request, path: str, flags: int) -> int | None:
        if flags & os.O_TMPFILE == os.O_TMPFILE and path == "/tmp":  # C's tmpfile() ignores TMPDIR.
            descriptor = os.open(".", flags, 0o600, dir_fd=self._scratch)
        elif name := _shared_name(path):  # The program may have put a link or a FIFO there.
            descriptor = os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600, dir_fd=self._scratch)
        elif flags & os.O_ACCMODE == os.O_RDONLY and (entry := _own_entry(request.thread, path)):
            descriptor = os.open(entry, os.O_RDONLY)
        else:
            self._attempts.note(path, flags)
            return None
        try:
            addition = struct.pack("QIIII", request.id, 0, descriptor, 0, flags & os.O_CLOEXEC)
            programs_descriptor: int = fcntl.ioctl(self._listener, _ADD_DESCRIPTOR, bytearray(addition))
            return programs_descriptor
        finally:
            os.close(descriptor)


def _same_program(caller: int, target: int) -> bool:
    """No process can join or leave the program's group. From 2**31 on, a number is negative and names a group."""
    return 0 < target < 2**31 and os.getpgid(target) == os.getpgid(caller)


def _own_entry(thread: int, path: str) -> str | None:
    if not (match := _OWN_ENTRY.fullmatch(path)):
        return None
    process = procfs.fields(f"{thread}/status").get(b"Tgid", b"").decode()
    return f"/proc/{process}/{match['entry']}" if process and match["process"] in ("self", process) else None


def _shared_name(path: str) -> str | None:
    """The name in the scratch folder that stands for a file in /dev/shm. A real file there is Landlock's matter."""
    match = _SHARED_MEMORY.fullmatch(path)
    return f".shm-{match[1]}" if match and not os.path.lexists(path) else None


def _text_at(thread: int, address: int) -> str:
    """A C string in the program's memory. It is empty where the kernel does not show that."""
    try:
        memory = os.open(f"/proc/{thread}/mem", os.O_RDONLY)
        try:
            text, ended, _ = os.pread(memory, _LONGEST_PATH, address).partition(b"\0")
        finally:
            os.close(memory)
    except (OSError, OverflowError):
        return ""
    return os.fsdecode(text) if ended else ""
