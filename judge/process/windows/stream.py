"""The judge's end of one pipe. It has at most one read or write under way, and never blocks on it.

Windows writes into `_overlapped` and the buffer until the operation ends, so `close` waits for that.
"""

import _winapi
import ctypes
import os
import sys

from judge.process.windows import api

assert sys.platform == "win32"

CHUNK = 65_536
_PIPE_ACCESS_OUTBOUND, _FILE_READ_ATTRIBUTES, _FILE_WRITE_ATTRIBUTES = 0x2, 0x80, 0x100
_LOCAL_BYTE_PIPE = 0x8  # PIPE_REJECT_REMOTE_CLIENTS
_STATUS_PENDING = 0x103


class Stream:
    def __init__(self, outbound: bool) -> None:
        """Only a named pipe can have a pending operation. The program's end is an ordinary blocking one."""
        name = rf"\\.\pipe\interactive-judge-{os.urandom(12).hex()}"
        mode = _winapi.FILE_FLAG_OVERLAPPED | _winapi.FILE_FLAG_FIRST_PIPE_INSTANCE
        if outbound:
            mode, rights = mode | _PIPE_ACCESS_OUTBOUND, _winapi.GENERIC_READ | _FILE_WRITE_ATTRIBUTES
        else:
            mode, rights = mode | _winapi.PIPE_ACCESS_INBOUND, _winapi.GENERIC_WRITE | _FILE_READ_ATTRIBUTES
        self._handle = _winapi.CreateNamedPipe(name, mode, _LOCAL_BYTE_PIPE, 1, CHUNK, CHUNK, 0, _winapi.NULL)
        self.program_end = _winapi.CreateFile(name, rights, 0, _winapi.NULL, _winapi.OPEN_EXISTING, 0, _winapi.NULL)
        self.event = api.new_event(stays_set=True)  # set when the operation has ended
        self.open = True
        self.begun = False  # whether there is an operation whose result has not been taken
        self._overlapped = api.Overlapped(event=self.event)
        self._address = ctypes.addressof(self._overlapped)

    def ready(self, milliseconds: int = 0) -> bool:
        """Whether the operation has ended, or does so in the time given."""
        if self._overlapped.status == _STATUS_PENDING and milliseconds:
            _winapi.WaitForSingleObject(self.event, milliseconds)
        return bool(self._overlapped.status != _STATUS_PENDING)

    def cancel(self) -> None:
        if self.begun and not self.ready() and api.CancelIoEx(self._handle, self._address):
            self.ready(_winapi.INFINITE)
        self.begun = False

    def close(self) -> None:
        if self.open:
            self.cancel()
            self.open = False
            _winapi.CloseHandle(self._handle)
            _winapi.CloseHandle(self.event)

    def _close_if_broken(self, succeeded: int) -> None:
        if not succeeded and ctypes.get_last_error() != _winapi.ERROR_IO_PENDING:
            self.begun = False
            self.close()

    def _take_count(self) -> int:
        self.begun = False
        if self._overlapped.status:  # The other end was closed.
            self.close()
            return 0
        return int(self._overlapped.transferred)


class Reader(Stream):
    def __init__(self) -> None:
        super().__init__(outbound=False)
        self._buffer = ctypes.create_string_buffer(CHUNK)
        self._view = memoryview(self._buffer)

    def begin(self) -> None:
        if self.open and not self.begun:
            self.begun = True
            self._close_if_broken(api.ReadFile(self._handle, self._buffer, CHUNK, None, self._address))

    def read(self, milliseconds: int = 0) -> bytes:
        """What comes in the time given, or nothing. At the end of the stream, `open` turns false."""
        self.begin()
        if not (self.open and self.ready(milliseconds)):
            return b""
        return self._view[: self._take_count()].tobytes()


class Writer(Stream):
    def __init__(self) -> None:
        super().__init__(outbound=True)
        self._data = b""

    def begin(self, data: bytes) -> None:
        self._data, self.begun = data, True
        self._close_if_broken(api.WriteFile(self._handle, data, len(data), None, self._address))

    def take_written(self) -> int:
        """How many bytes the write took, once it has ended. If the program stopped reading, `open` turns false."""
        return self._take_count() if self.begun and self.ready() else 0
