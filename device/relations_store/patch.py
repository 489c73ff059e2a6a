"""The `patch` command, and how its edits are read. Keys and values stay JSON text from end to end.

    at "owner" add "likes" "rain" set "closeness" 0.8 drop "mofu"

becomes

    {b'"owner"': TargetEdit(0, {b'"likes"': ListEdit([], [b'"rain"']), b'"closeness"': b"0.8"}),
     b'"mofu"': TargetEdit(0, None)}
"""

import json
import re
from collections import OrderedDict, namedtuple

from . import heap
from .flash import StoreError
from .framing import WAIT
from .plan import TAB, apply
from .words import next_string, string

# `offset` is where to start looking for the target. `fields` is None to drop it.
TargetEdit = namedtuple("TargetEdit", ("offset", "fields"))
ListEdit = namedtuple("ListEdit", ("remove", "add"))

_PACK_SIZE = 220  # about a frame's payload, so that it fits where one has been

if False:  # for type checkers
    from typing import Iterator

    from .commands import Exchange, Report
    from .store import Store

    Fields = dict[bytes, bytes | ListEdit | None]  # a new value, its items, or None to clear it
    Patch = dict[bytes, TargetEdit]

# Any JSON value that is one word.
_BARE_VALUE = re.compile(rb"(true|false|null|\[\]|{}|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?)$")


def run(store: "Store", words: "Iterator[bytes]", report: "Report") -> "Exchange":
    before = next(words, b"")
    after = next(words, b"")
    patch = parse(words)
    targets = [json.loads(key) for key in patch]
    yield WAIT, b""
    heap.tidy()
    apply(store, patch, before, after)
    report(store, targets)


def parse(words: "Iterator[bytes]") -> "Patch":
    patch: Patch = OrderedDict()  # MicroPython's plain dict forgets the order
    fields: "Fields | None" = None  # of the target that the last `at` named
    offset = 0
    for word in map(bytes.decode, words):
        if word.isdigit():
            offset = int(word)
        elif word == "at" or word == "drop":
            target = next_string(words)
            if target in patch:
                raise StoreError("syntax", "a target is named twice")
            fields = OrderedDict() if word == "at" else None
            patch[target] = TargetEdit(offset, fields)
            offset = 0
        elif fields is not None and word in ("add", "remove", "set", "clear"):
            _parse_edit(word, words, fields)
        else:
            raise StoreError("syntax", "an unknown or misplaced edit")
    return patch


def _parse_edit(word: str, words: "Iterator[bytes]", fields: "Fields") -> None:
    field = next_string(words)
    if word == "set":
        value = next(words, b"")
        is_bare = _BARE_VALUE.match(value) and value == value.strip()  # CPython's `$` allows a LF
        fields[field] = value if is_bare else string(value)
    elif word == "clear":
        fields[field] = None
    else:
        edit = fields.setdefault(field, ListEdit([], []))
        if not isinstance(edit, ListEdit):
            raise StoreError("syntax", "a field is both set and edited")
        if word == "add":
            _pack(edit.add, next_string(words))
        else:
            edit.remove.append(next_string(words))


def _pack(packs: "list[bytes]", item: bytes) -> None:
    if packs and len(packs[-1]) + len(item) < _PACK_SIZE:
        packs[-1] += TAB + item
    else:
        packs.append(item)
