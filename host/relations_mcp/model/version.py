"""A store with its bytes and revision. A store is never changed in place, so parts are shared."""

import hashlib
import json
from dataclasses import dataclass
from json.encoder import encode_basestring as quote
from typing import Any

from relations_store.flash import revision_of as _hex_revision

from .errors import RefusalError
from .limits import MAX_STORE, TOO_LARGE

__all__ = ["BLANK", "EMPTY", "Entries", "Version", "dump", "quote", "revision_of", "same"]

Entries = dict[str, Any]  # by target


def revision_of(data: bytes) -> str:
    return _hex_revision(hashlib.sha256(data)).decode()


def dump(value: Any) -> str:
    """The layout of relations.json."""
    return json.dumps(value, indent=2, ensure_ascii=False)


def _dump_quickly(value: Any, line_start: str = "\n") -> str:
    """The same text as `dump`, which would be a third of an update's work."""
    inner = line_start + "  "
    if isinstance(value, dict) and value:
        members = [f"{quote(key)}: {_dump_quickly(member, inner)}" for key, member in value.items()]
        return "{" + inner + f",{inner}".join(members) + line_start + "}"
    if isinstance(value, list) and set(map(type, value)) == {str}:
        return "[" + inner + f",{inner}".join(map(quote, value)) + line_start + "]"
    if isinstance(value, list):
        return dump(value).replace("\n", line_start)
    return quote(value) if isinstance(value, str) else json.dumps(value)


def same(one: Any, other: Any) -> bool:
    """Equality as JSON text. To Python, 1, 1.0 and true are all equal."""
    return one is other or (one == other and json.dumps(one) == json.dumps(other))


@dataclass(frozen=True, eq=False)
class Version:
    store: Entries
    data: bytes
    revision: str

    @classmethod
    def of(cls, store: Entries) -> "Version":
        data = _dump_quickly(store).encode()
        if len(data) > MAX_STORE:
            raise RefusalError("store-full", TOO_LARGE)
        return cls(store, data, revision_of(data))


EMPTY = Version.of({})
BLANK = (revision_of(b""), EMPTY.revision)  # a board without a file, or with an empty store
