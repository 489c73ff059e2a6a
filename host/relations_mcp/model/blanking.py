"""Takes text out of a version, and leaves every other byte in its place.

So a splice can still copy from a board's file after something in it has been erased here.
"""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from .delta import identity
from .store import Entries, Version, revision_of, same

_GAP = b"\t"  # JSON takes it for a space, and our layout has none
_LAST_COMMA = re.compile(rb",(?=\t*\n *[\]}])")
_FIELDS, _ITEMS = 2, 3  # their depths

_Span = tuple[int, int]


def is_blanked(version: Version) -> bool:
    return _GAP in version.data


def blanked(version: Version, left: Entries) -> Version:
    """`left` is its store with some targets, fields or items taken out."""
    if same(version.store, left):
        return version
    data = bytearray(version.data)
    for start, end in _spans_gone(version.data, 0, 1, version.store, left):
        data[start:end] = _GAP * (end - start)
    result = _LAST_COMMA.sub(_GAP, bytes(data))
    return Version(json.loads(result), result, revision_of(result))


def _spans_gone(data: bytes, start: int, depth: int, was: Any, left: Any) -> Iterator[_Span]:
    """Of the members of the container at `start`. A text that is left in part goes whole."""
    spans = _member_spans(data, start, depth)
    if depth == _ITEMS:
        kept = set(map(identity, left))
        yield from (s for s, item in zip(spans, was, strict=True) if identity(item) not in kept)
        return
    container = list if depth == _FIELDS else dict
    for span, (key, value) in zip(spans, was.items(), strict=True):
        if key in left and same(value, left[key]):
            continue
        if key in left and isinstance(value, container):
            yield from _spans_gone(data, span[0], depth + 1, value, left[key])
        else:
            yield span


def _member_spans(data: bytes, start: int, depth: int) -> Iterator[_Span]:
    """Each runs from its newline to the next member's, or to that of the closing bracket."""
    inner, outer = b"  " * depth, b"  " * (depth - 1)
    edge = re.compile(rb"\n(?:%s[^ \]}]|%s(?P<closing>[\]}]))" % (inner, outer))
    for this, following in pairwise(edge.finditer(data, start)):
        yield this.start(), following.start()
        if following["closing"]:
            return
