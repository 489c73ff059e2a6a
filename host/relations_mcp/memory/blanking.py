"""Takes text out of a version, and leaves every other byte in its place."""

import json
from collections.abc import Collection

from .version import Version, quote, revision_of

_GAP = b"\t"  # JSON takes it for a space, and our layout has none


def is_blanked(version: Version) -> bool:
    return _GAP in version.data


def blanked(version: Version, targets: Collection[str]) -> Version:
    """Without those targets, but with every other byte in its place. So a splice can still copy
    from a board's file after an entry in it has been forgotten here."""
    if version.store.keys().isdisjoint(targets):
        return version
    data = bytearray(version.data)
    for target in version.store.keys() & targets:
        start = data.index(f"\n  {quote(target)}: ".encode())
        following = data.find(b'\n  "', start + 1)
        end = following if following >= 0 else len(data) - len(b"\n}")
        if following < 0 and (before := data[:start].rstrip(_GAP)).endswith(b","):
            start = len(before) - 1
        data[start:end] = _GAP * (end - start)
    return Version(json.loads(data), bytes(data), revision_of(bytes(data)))
