"""Reads a request's words, and the patch in them. Keys and values stay JSON text from end to end.

    at "owner" add "likes" "rain" set "closeness" 0.8 drop "mofu"

becomes

    {b'"owner"': TargetEdit(0, {b'"likes"': ListEdit([], [b'"rain"']), b'"closeness"': b"0.8"}),
     b'"mofu"': TargetEdit(0, None)}
"""

import re
from collections import OrderedDict, namedtuple

from . import heap
from .errors import StoreError

# `offset` is where to start looking for the target. `fields` is None to drop it.
TargetEdit = namedtuple("TargetEdit", ("offset", "fields"))
ListEdit = namedtuple("ListEdit", ("remove", "add"))

# A long patch is mostly new items, and an object for each would take nearly twice the heap. So a
# string in `add` may hold several, with a tab between them. JSON text never has one of its own.
TAB = b"\t"
_PACK_SIZE = 220  # about a frame's payload, so that it fits where one has been

if False:  # for type checkers
    from typing import Iterator

    Fields = dict[bytes, bytes | ListEdit | None]  # a new value, its items, or None to clear it
    Patch = dict[bytes, TargetEdit]

# Any JSON value that is one word.
_BARE_VALUE = re.compile(rb"(true|false|null|\[\]|{}|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?)$")
_ESCAPE = re.compile(rb'\\(["\\/bfnrt]|u[0-9a-fA-F][0-9a-fA-F][0-9a-fA-F][0-9a-fA-F])')


def tokens(parts: "list[bytes]") -> "Iterator[bytes]":
    """The words and JSON strings of a message.

    Its parts are used up one by one, and never joined: a small heap rarely has 4 KiB in one piece.
    """
    text = b""
    while text or parts:
        text = text.lstrip(b" ")
        is_string = text.startswith(b'"')
        end = string_end(text) if is_string else text.find(b" ")
        if end >= 0:
            yield text[:end]
            text = text[end:]
        elif parts:  # the word goes on in the next part
            text += parts.pop(0)
            if parts:
                heap.tidy()
        elif is_string:
            raise StoreError("syntax", "an open string or a bad escape")
        elif text:
            yield text
            return


def string_end(text: bytes) -> int:
    """The length of the JSON string that `text` starts with, or -1 if that is not whole."""
    at = 1
    while True:
        quote = text.find(b'"', at)
        if quote < 0:
            return -1
        backslash = text.find(b"\\", at, quote)
        if backslash < 0:
            return quote + 1
        if not _ESCAPE.match(text[backslash : backslash + len(r"\u0000")]):
            return -1
        at = backslash + 2


def string(word: bytes) -> bytes:
    """The word, if it is a JSON string."""
    if not word.startswith(b'"') or min(word) < ord(" "):
        raise StoreError("syntax", "expected a JSON string")
    return word


def next_string(words: "Iterator[bytes]") -> bytes:
    return string(next(words, b""))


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
