"""Plain data between the judge and its own workers, over pipes."""

import os
import pickle
from typing import Any


def pack(message: object) -> bytes:
    payload = pickle.dumps(message)
    return len(payload).to_bytes(8, "big") + payload


def send(descriptor: int, packed: bytes) -> None:
    data = memoryview(packed)
    while data:
        data = data[os.write(descriptor, data) :]


def receive(descriptor: int) -> Any:
    """Raises EOFError when the other side has gone."""
    return pickle.loads(_read(descriptor, int.from_bytes(_read(descriptor, 8), "big")))


def _read(descriptor: int, size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        chunk = os.read(descriptor, min(size - len(data), 1 << 16))
        if not chunk:
            raise EOFError
        data += chunk
    return data
