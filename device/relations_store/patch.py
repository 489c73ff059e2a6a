"""A patch: edits by target and field. Keys and values stay JSON text from end to end."""

import re
from collections import OrderedDict

from . import StoreError, tidy

if False:  # for type checkers
    from typing import Iterator

    # New text, None to clear, or the items to remove and to add.
    Edit = bytes | None | tuple[list[bytes], list[bytes]]
    Fields = dict[bytes, Edit]
    # Where to start looking for the target, and its edits or None to drop it.
    Patch = dict[bytes, tuple[int, Fields | None]]

_BARE = re.compile(rb"(true|false|null|\[\]|{}|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?)$")
_ESCAPE = re.compile(rb'["\\/bfnrt]|u' + b"[0-9a-fA-F]" * 4)


def tokens(parts: "list[bytes]") -> "Iterator[bytes]":
    """The words and JSON strings of a message. Its parts are used up, and never joined: a small
    heap rarely has 4 KiB free in one piece."""
    text = b""
    while text or parts:
        text = text.lstrip(b" ")
        end = _string_end(text) if text[:1] == b'"' else text.find(b" ")
        if end < 0 and parts:
            text += parts.pop(0)
            if parts:
                tidy()
        elif end < 0 and text[:1] == b'"':
            raise StoreError("syntax", "a string is not closed, or has an unknown escape")
        elif text:
            end = len(text) if end < 0 else end
            yield text[:end]
            text = text[end:]


def _string_end(text: bytes) -> int:
    at = 1
    while True:
        if (quote := text.find(b'"', at)) < 0:
            return -1
        if (backslash := text.find(b"\\", at, quote)) < 0:
            return quote + 1
        if not _ESCAPE.match(text[backslash + 1 : backslash + 6]):
            return -1
        at = backslash + 2


def take(words: "Iterator[bytes]", quoted: bool = True) -> bytes:
    word = next(words, b"")
    if word and min(word) >= 32 and (word[0] == 34 or (not quoted and _BARE.match(word))):
        return word
    raise StoreError("syntax", "expected a JSON " + ("value" if quoted else "string"))


def list_edit(fields: "Fields", field: bytes) -> "tuple[list[bytes], list[bytes]]":
    edit = fields.setdefault(field, ([], []))
    if not isinstance(edit, tuple):
        raise StoreError("syntax", "a field is both replaced and edited")
    return edit


def parse(words: "Iterator[bytes]") -> "Patch":
    patch: Patch = OrderedDict()
    fields: "Fields | None" = None
    offset = 0
    for word in words:
        if word.isdigit():
            offset = int(word)
        elif word == b"at" or word == b"drop":
            target = take(words)
            if target in patch:
                raise StoreError("syntax", "a target is named twice")
            fields = OrderedDict() if word == b"at" else None
            patch[target] = (offset, fields)
            offset = 0
        elif fields is None or word not in (b"add", b"remove", b"set", b"clear"):
            raise StoreError("syntax", "expected at or drop, then add, remove, set or clear")
        else:
            field = take(words)
            if word == b"add" or word == b"remove":
                list_edit(fields, field)[word == b"add"].append(take(words))
            else:
                fields[field] = take(words, False) if word == b"set" else None
    return patch
