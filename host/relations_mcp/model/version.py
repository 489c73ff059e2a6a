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
        data = dump(store).encode()
        if len(data) > MAX_STORE:
            raise RefusalError("store-full", TOO_LARGE)
        return cls(store, data, revision_of(data))


EMPTY = Version.of({})
BLANK = (revision_of(b""), EMPTY.revision)  # a board without a file, or with an empty store
