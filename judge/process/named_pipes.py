"""Pipes that another process opens by name, as it would a file. Each time that it does, it gets a new pipe."""

import os
import sys
from io import FileIO
from pathlib import Path

if sys.platform == "win32":
    import _winapi
    import msvcrt

    _BUFFER_BYTES = 65_536
    _REJECT_REMOTE_CLIENTS = 8
    _ERROR_NO_DATA = 232

    class NamedPipe:
        def __init__(self, path: Path, mode: str) -> None:
            """`path` is in a private folder with a random name. `mode` is "r" or "w", for this side."""
            self.name, self._mode = rf"\\.\pipe\{path.parent.name}-{path.name}", mode
            self._waiting = self._create()

        def accept(self) -> FileIO:
            """Wait until the other side opens the pipe."""
            try:
                _winapi.ConnectNamedPipe(self._waiting, False)
            except OSError as error:  # These two mean that the other side came first.
                if error.winerror not in (_winapi.ERROR_PIPE_CONNECTED, _ERROR_NO_DATA):
                    raise
            connected, self._waiting = self._waiting, self._create()
            return FileIO(msvcrt.open_osfhandle(connected, os.O_NOINHERIT), self._mode)

        def _create(self) -> int:
            kind = (_winapi.PIPE_ACCESS_DUPLEX, _REJECT_REMOTE_CLIENTS, _winapi.PIPE_UNLIMITED_INSTANCES)
            return _winapi.CreateNamedPipe(self.name, *kind, _BUFFER_BYTES, _BUFFER_BYTES, 0, _winapi.NULL)

else:

    class NamedPipe:
        def __init__(self, path: Path, mode: str) -> None:
            """`path` is in a private folder with a random name. `mode` is "r" or "w", for this side."""
            self.name, self._mode = str(path), mode
            os.mkfifo(path)

        def accept(self) -> FileIO:
            """Wait until the other side opens the pipe."""
            connected = FileIO(self.name, self._mode)
            os.mkfifo(f"{self.name}.next")
            os.replace(f"{self.name}.next", self.name)
            return connected
