"""Finds and edits things in a file laid out as `json.dumps(indent=2)`, without parsing it.

JSON strings hold no raw newline, so a newline and an indent name a depth exactly. An edit becomes
a list of pieces: new text, and spans of the old file to copy. Its size depends on the patch alone.
"""

from . import StoreError
from .flash import BLOCK
from .patch import tokens

if False:  # for type checkers
    from io import BufferedIOBase as File
    from typing import Iterator

    from .patch import Fields, Patch

    Span = tuple[int, int]
    Pieces = list[bytes | Span | list[bytes]]  # a list holds new items
    # By the start of an old member: its end, and its replacement or None.
    Replaced = dict[int, tuple[int, Pieces | None]]

_INDENT = (b"\n", b"\n  ", b"\n    ", b"\n      ")
_NEW = (0, 0)  # the span of a container that isn't in the file yet


def _require(holds: bool) -> None:
    if not holds:
        raise StoreError("layout", "the file or this value has another shape; sync the board")


class Layout:
    def __init__(self, file: "File", is_checked: bool = False, reshapes: bool = False) -> None:
        """A patch whose result is checked is taken at its word: its offsets and its duplicates.
        `reshapes` wraps a value in the entry or the list that is wanted, as the host does."""
        self._file, self._is_checked, self._reshapes = file, is_checked, reshapes
        size = file.seek(0, 2)
        self._root = (0, size)
        _require(size <= 2 or (self._read(0, 5), self._read(size - 2, 2)) == (b'{\n  "', b"\n}"))

    def locate(self, keys: "list[bytes]") -> "Span | None":
        """The span of the value under a target, or under a target and a field."""
        span = self._root
        for depth, key in enumerate(keys):
            start, span = self._member(span, depth + 1, key)
            if start < 0:
                return None
        return span

    def text(self, keys: "list[bytes]", newest: int = 0) -> bytes:
        """That value as JSON. Of a list, `newest` may leave out all but so many strings."""
        start, end = self.locate(keys) or _NEW
        at = end if newest and self._read(start, 1) == b"[" else start
        while newest and at > start:
            low = max(start, at - BLOCK)
            found = self._read(low, at - low + len(_INDENT[3])).rfind(_INDENT[3] + b'"')
            at, newest = low + max(found, 0), newest - (found >= 0)
        return (b"[" if at > start else b"") + self._read(at, end - at) or b"null"

    def next_target(self, after: int) -> "tuple[int, bytes]":
        """Where its key starts, and the key, which is empty if none is left."""
        at = self._find(b'\n  "', after, self._root[1]) + 3
        return at, next(tokens([self._read(at, 770)])) if at > 2 else b""  # the longest id

    def meanings(self, name: bytes) -> "list[bytes]":
        """The key of the target with this id, or else those of the targets with this alias."""
        keys = [name] if self.locate([name]) else []
        at, key = (0, b"") if keys else self.next_target(0)
        while key:
            entry = self._member((at - 3, self._root[1]), 1, key)[1]
            start, end = self._member(entry, 2, b'"aliases"')[1]
            if end and self._find(b" " + name, start - 1, end) >= 0:
                keys.append(key)
            at, key = self.next_target(entry[1])
        return keys

    def plan(self, patch: "Patch") -> "Pieces":
        replaced: Replaced = {}
        added: Pieces = []
        for target, (offset, fields) in patch.items():
            start, span = self._member((offset * self._is_checked, self._root[1]), 1, target)
            entry = None if fields is None else self._entry(span, fields)
            _place(replaced, added, start, span[1], entry and [_INDENT[1], target, b": "] + entry)
        return self._container(self._root, 0, replaced, added)

    def _entry(self, entry: "Span", fields: "Fields") -> "Pieces":
        replaced: Replaced = {}
        entry, held = self._unwrap(entry, b"{")
        added: Pieces = [b",", _INDENT[2] + b'"value": ' + held[0]] if held else []
        for field, edit in fields.items():
            start, span = self._member(entry, 2, field)
            value: "Pieces | None" = None
            if isinstance(edit, bytes):
                value = [edit]
            elif edit and (start >= 0 or edit[1]):
                value = self._list(span, edit[0], edit[1])
            _place(replaced, added, start, span[1], value and [_INDENT[2], field, b": "] + value)
        return self._container(entry, 1, replaced, added)

    def _list(self, span: "Span", remove: "list[bytes]", add: "list[bytes]") -> "Pieces":
        replaced: Replaced = {}
        indent, was = _INDENT[3], span
        span, held = self._unwrap(span, b"[")
        add[:0] = [item for item in held if item not in remove]
        for item in remove:
            if (start := self._find(indent + item, *span)) >= 0:
                replaced[start] = (start + len(indent) + len(item), None)
        if not self._is_checked:
            fresh = [item for item in add if item in remove or self._find(indent + item, *span) < 0]
            add = [item for place, item in enumerate(fresh) if fresh.index(item) == place]
        if span != was and add == held:
            return [was]
        return self._container(span, 2, replaced, [b",", add] if add else [])

    def _unwrap(self, span: "Span", bracket: bytes) -> "tuple[Span, list[bytes]]":
        """A value of another shape gives way to a new container, and moves into it unless null."""
        if not self._reshapes or span == _NEW or self._read(span[0], 1) == bracket:
            return span, []
        text = self._read(span[0], span[1] - span[0])
        return _NEW, [] if text == b"null" else [text.replace(b"\n", _INDENT[1])]

    def _container(self, span: "Span", depth: int, old: "Replaced", new: "Pieces") -> "Pieces":
        """Every member is given a leading comma; the first comma then becomes the bracket."""
        pieces: Pieces = []
        brackets = b"[]" if depth == 2 else b"{}"
        closing = _INDENT[depth] + brackets[1:]
        at, end = span
        _require(end == at or self._read(at, 2) in (brackets, brackets[:1] + b"\n"))
        at, end = at + 1, end - len(closing)
        for start in sorted(old):
            if start > at:
                pieces += (b",", (at, start - 1))
            at, replacement = old[start]
            at += 1
            if replacement:
                pieces += [b","] + replacement
        if at < end:
            pieces += (b",", (at, end))
        pieces += new
        if not pieces:
            return [brackets]
        pieces[0] = brackets[:1]
        pieces.append(closing)
        return pieces

    def _member(self, within: "Span", depth: int, key: bytes) -> "tuple[int, Span]":
        """Where the member starts, or -1, and its value's span."""
        head = _INDENT[depth] + key + b": "
        if (start := self._find(head, *within)) < 0:
            return start, _NEW
        value = start + len(head)
        opening = self._read(value, 2)
        if opening in (b"{\n", b"[\n"):
            closing = _INDENT[depth] + (b"}" if opening == b"{\n" else b"]")
            end = self._find(closing, value, within[1])
            _require(end > 0)
            return start, (value, end + len(closing))
        end = self._find(b"\n", value, within[1])
        _require(end > 0 and (opening[:1] not in b"{[" or opening in (b"{}", b"[]")))
        if self._read(end - 1, 1) == b",":
            end -= 1
        _require(self._find(b', "', value, end - 1) < 0)  # a second member on the line
        return start, (value, end)

    def _find(self, needle: bytes, start: int, end: int) -> int:
        while start < end:
            found = self._read(start, min(BLOCK + len(needle), end - start)).find(needle)
            if found >= 0:
                return start + found
            start += BLOCK
        return -1

    def _read(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)


def flatten(pieces: "Pieces") -> "Iterator[bytes | Span]":
    for piece in pieces:
        if isinstance(piece, list):
            for place, item in enumerate(piece):
                yield (b"," if place else b"") + _INDENT[3]
                yield item
        else:
            yield piece


def _place(old: "Replaced", new: "Pieces", start: int, end: int, member: "Pieces | None") -> None:
    """File a member's new text, or None for none, under what is replaced or what is added."""
    if start >= 0:
        old[start] = (end, member)
    elif member:
        new.append(b",")
        new += member
