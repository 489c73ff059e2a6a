"""A patch: edits by target and field. Keys and values stay JSON text from end to end."""

import re
from collections import OrderedDict

from .errors import StoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterator

    # New text, None to clear, or the items to remove and to add.
    Edit = bytes | None | tuple[list[bytes], list[bytes]]
    Fields = dict[bytes, Edit]
    # Where to start looking for the target, and its edits or None to drop it.
    Patch = dict[bytes, tuple[int, Fields | None]]

_BARE = re.compile(rb"(true|false|null|\[\]|{}|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?)$")


def tokens(text: bytes, start: int = 0) -> "Iterator[bytes]":
    """The words and JSON strings in `text`."""
    while start < len(text):
        if text[start] == 34:
            end = _string_end(text, start + 1)
        else:
            end = text.find(b" ", start)
            if end < 0:
                end = len(text)
        if end > start:
            yield text[start:end]
        start = end + 1 if end == start else end


def _string_end(text: bytes, at: int) -> int:
    while True:
        quote = text.find(b'"', at)
        if quote < 0:
            raise StoreError("syntax", "a string has no closing quote")
        backslash = text.find(b"\\", at, quote)
        if backslash < 0:
            return quote + 1
        at = backslash + 2
        if text[at - 1 : at] not in b'"\\/bfnrtu':
            raise StoreError("syntax", "a string has an unknown escape")


def take(words: "Iterator[bytes]", quoted: bool = True) -> bytes:
    for word in words:
        if word[0] == 34 or (not quoted and _BARE.match(word)):
            return word
        break
    raise StoreError("syntax", "expected a JSON " + ("value" if quoted else "string"))


def list_edit(fields: "Fields", field: bytes) -> "tuple[list[bytes], list[bytes]]":
    if field not in fields:
        fields[field] = ([], [])
    edit = fields[field]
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
