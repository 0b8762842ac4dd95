"""How programs and spreadsheets spell a decimal number in a file."""

from __future__ import annotations

import math
import struct


def as_meant(word: str, places: int) -> str:
    """Undo a per cent sign, and the error of binary floating point: NumPy saves 0.4 as 4.000000000000000222e-01."""
    try:
        value = float(word[:-1]) / 100 if places and word.endswith("%") else float(word)
        rounded = round(value, places)
        [single_precision] = struct.unpack("f", struct.pack("f", rounded))
    except (ValueError, OverflowError):
        return word
    is_rounding_error = math.isclose(value, rounded, rel_tol=1e-15, abs_tol=1e-15) or value == single_precision
    return f"{rounded:.{places}f}" if is_rounding_error and "_" not in word else word
