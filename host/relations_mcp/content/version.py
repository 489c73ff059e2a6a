"""A store with its bytes and revision. A store is never changed in place, so parts are shared."""

import hashlib
import json
import math
import threading
from dataclasses import dataclass
from json.encoder import encode_basestring as quote
from typing import Any

from relations_store.flash import revision_of as _hex_revision

from ..errors import RelationsError
from .limits import MAX_STORE, TOO_LARGE

__all__ = ["EMPTY", "Entries", "Version", "dump", "quote", "recall", "revision_of", "same"]

Entries = dict[str, Any]

_RECENT_VERSIONS = 8
_recent: dict[str, "Version"] = {}
_recent_lock = threading.Lock()


def revision_of(data: bytes) -> str:
    return _hex_revision(hashlib.sha256(data)).decode()


def dump(value: Any, indent: str = "\n") -> str:
    """`json.dumps(value, indent=2, ensure_ascii=False)`, which is several times slower."""
    if isinstance(value, str):
        return quote(value)
    if type(value) is float and math.isfinite(value):
        return repr(value)
    if not value or not isinstance(value, dict | list):
        return json.dumps(value)
    inner = indent + "  "
    comma = "," + inner
    if isinstance(value, dict):
        members = [f"{quote(key)}: {dump(member, inner)}" for key, member in value.items()]
        return f"{{{inner}{comma.join(members)}{indent}}}"
    try:
        items = comma.join(map(quote, value))
    except TypeError:
        items = comma.join([dump(item, inner) for item in value])
    return f"[{inner}{items}{indent}]"


def same(one: Any, other: Any) -> bool:
    """Equality as JSON text. To Python, 1, 1.0 and true are all equal."""
    return one is other or (one == other and dump(one) == dump(other))


@dataclass(frozen=True, eq=False)
class Version:
    store: Entries
    data: bytes
    revision: str

    @classmethod
    def of(cls, store: Entries) -> "Version":
        data = dump(store).encode()
        if len(data) > MAX_STORE:
            raise RelationsError(TOO_LARGE)
        version = cls(store, data, revision_of(data))
        with _recent_lock:
            _recent[version.revision] = version
            if len(_recent) > _RECENT_VERSIONS:
                del _recent[next(iter(_recent))]
        return version


def recall(revision: str) -> Version | None:
    """A version that this process built lately, to spare parsing it again."""
    with _recent_lock:
        if version := _recent.pop(revision, None):
            _recent[revision] = version
        return version


EMPTY = Version.of({})
