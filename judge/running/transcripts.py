"""Transcripts: one game as JSON Lines, complete in itself. `docs/formats.md` describes them."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from json.encoder import encode_basestring_ascii
from pathlib import Path
from typing import Any

from judge.core.cases import Given
from judge.core.dialogue import Dialogue, Game
from judge.core.errors import UsageError
from judge.core.facts import Ending, Limits, Stop
from judge.core.results import Turn
from judge.core.verdicts import Decision, Verdict
from judge.running.files import read_text

FORMAT = 1
_COMPACT = (",", ":")


@dataclass(frozen=True)
class Transcript:
    header: dict[str, Any]
    turns: list[Turn]
    ending: Ending
    decision: Decision

    @property
    def limits(self) -> Limits:
        return Limits(**self.header["limits"])


def record_game(game: Game, case: Given, limits: Limits, ending: Ending, decision: Decision) -> str:
    budget = game.budget if isinstance(game, Dialogue) else None
    header = {"problem": game.problem.name, "case": case.name, "n": game.n, "batch": budget is None}
    header |= {"budget": budget, "instances": case.packed}
    return record(header, limits, game.turns(), ending, decision)


def record(header: dict[str, Any], limits: Limits, turns: Iterable[Turn], ending: Ending, decision: Decision) -> str:
    lines = [json.dumps({"format": FORMAT, **header, "limits": vars(limits)}, separators=_COMPACT)]
    # Latin-1 gives each byte a character, so any output is valid JSON and comes back exactly.
    lines += [f'{{"{who}":{encode_basestring_ascii(data.decode("latin1"))}}}' for who, data in turns]
    lines.append(json.dumps({"ending": vars(ending), **vars(decision)}, separators=_COMPACT))
    return "\n".join([*lines, f'{{"sha256":"{_checksum(lines)}"}}', ""])


def load(path: Path) -> Transcript:
    numbered = [(n, line.strip()) for n, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]
    lines = [line for _, line in numbered]
    if not lines or not lines[0].startswith("{"):
        raise UsageError(f"{path}: this is not a transcript")
    records = []
    for number, line in numbered:
        try:
            records.append(dict(json.loads(line)))
        except (ValueError, TypeError, RecursionError):
            cause = "the transcript is cut short" if number == numbered[-1][0] else "this is not a JSON object"
            raise UsageError(f"{path}, line {number}: {cause}") from None
    header = records[0]
    if isinstance(header.get("format"), int) and header["format"] > FORMAT:
        raise UsageError(f"{path}: its format {header['format']} is newer than this judge's {FORMAT}")
    if header.get("format") != FORMAT or "limits" not in header:
        raise UsageError(f"{path}, line {numbered[0][0]}: this is not the first line of a transcript")
    if not any("sha256" in item for item in records):
        raise UsageError(f"{path}: the transcript is cut short after line {numbered[-1][0]}")
    if records[-1].get("sha256") != _checksum(lines[:-1]):
        raise UsageError(f"{path}: the transcript has been edited: its checksum does not match its lines")
    try:
        last = records[-2]
        turns = [(who, text.encode("latin-1")) for item in records[1:-2] for who, text in item.items()]
        decision = Decision(Verdict(last["verdict"]), last["message"], last["hint"])
        return Transcript(header, turns, parse_ending(last["ending"]), decision)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise UsageError(f"{path}: the transcript is malformed ({error!r})") from None


def parse_ending(fields: dict[str, Any]) -> Ending:
    return Ending(**{**fields, "stopped": fields["stopped"] and Stop(fields["stopped"])})


def _checksum(lines: list[str]) -> str:
    """It shows up accidents and edits. It is no signature: anyone can compute it."""
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()
