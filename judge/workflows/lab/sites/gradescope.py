"""A folder `submission_NUMBER` for each submission, and one file that says who handed each in."""

import re
from typing import Any

import yaml

from judge.workflows.lab.sites.claims import Claim, Listing, Owner, some_of

_METADATA = "submission_metadata.yml"
_MAX_METADATA_MIB = 256
_FOLDER = re.compile(r"submission_(?P<number>[0-9]+)")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # All values stay text, so an id keeps its leading zeros.


def claim(listing: Listing) -> dict[str, Claim]:
    folders = list(filter(None, map(_FOLDER.fullmatch, listing.folders)))
    if _METADATA not in listing.files or not folders:
        return {}
    try:
        metadata = yaml.load(listing.text(_METADATA, _MAX_METADATA_MIB << 20), _LOADER)
    except (yaml.YAMLError, RecursionError):
        metadata = None
    owners = {folder[0]: _submitters(metadata, folder[0]) for folder in folders}
    if unnamed := [folder for folder in owners if not owners[folder]]:
        listing.warn(f"{_METADATA} does not say who handed in {some_of(unnamed)}, so each has its folder's name")
    claims = {_METADATA: Claim(())}
    for folder in folders:
        claims[folder[0]] = Claim(owners[folder[0]] or (Owner(folder[0], folder[0]),), "", (int(folder["number"]),))
    return claims


def _submitters(metadata: Any, folder: str) -> tuple[Owner, ...]:
    owners = []
    people = _field(_field(metadata, folder), "submitters")
    for person in people if isinstance(people, list) else ():
        sid, email, name = (_text(_field(person, key)) for key in ("sid", "email", "name"))
        if own_id := sid or email or name:
            owners.append(Owner(own_id, name or own_id))
    return tuple(owners)


def _field(table: Any, key: str) -> Any:
    """Ruby writes most keys with a colon in front."""
    return table.get(f":{key}", table.get(key)) if isinstance(table, dict) else None


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) and value not in ("~", "null") else ""
