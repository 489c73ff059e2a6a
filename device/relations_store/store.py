"""What a program can do with a character's relations.json."""

import json
import os
import sys

from . import flash
from .files import ANY, Files
from .layout import Layout, flatten
from .patch import list_edit

if False:  # for type checkers
    from typing import Any, Callable, Iterator, Sequence

    from .patch import Fields, Patch

LISTS = ("likes", "dislikes", "important", "pinned", "aliases")
MAX_ID, MAX_STRING = 128, 16384
_UNESCAPED: "Any" = {} if sys.implementation.name == "micropython" else {"ensure_ascii": False}


def quote(text: str) -> bytes:
    if not isinstance(text, str) or len(text.encode()) > MAX_STRING:
        raise ValueError("expected a string of at most 16 KiB")
    return json.dumps(text, **_UNESCAPED).encode()


def characters(folder: "str | None" = None) -> "list[str]":
    first = Store(folder)
    keys = [name[10:26] for name in os.listdir(first.folder) if name[26:29] == ".id"]
    others = sorted({first.sibling(key).character() for key in keys})
    return [name for name in [first.character()] + others if name]


class Store(Files):
    def sibling(self, key: str) -> "Store":
        """A copy of this object, of its own class, on the files of the character with that key."""
        other = object.__new__(type(self))
        for name, value in self.__dict__.items():
            setattr(other, name, value)
        other._open(key)
        return other

    def targets(self) -> "Iterator[str]":
        at, key = self.look(Layout.next_target, 0)
        while key:
            yield json.loads(key)
            at, key = self.look(Layout.next_target, at)

    def get(self, target: str, field: "str | None" = None) -> "Any":
        """A target's entry, or one field of it. None if it isn't there."""
        keys = [self._resolve(target)] + ([] if field is None else [quote(field)])
        return json.loads(self.look(Layout.text, keys))

    def newest(self, target: str, field: str, count: int) -> "list[Any]":
        keys = [self._resolve(target), quote(field)]
        items = json.loads(self.look(Layout.text, keys, count)) if count > 0 else None
        return items[-count:] if isinstance(items, list) else [] if items is None else [items]

    def update(self, target: str, remove: "Sequence[str]" = (), **values: "Any") -> None:
        """Take `remove` out of the lists, append to the lists named, and set the other fields."""
        key = self._resolve(target)
        if not target.strip() or len(target) > MAX_ID:
            raise ValueError("a target has 1 to 128 characters")
        fields: Fields = {}
        for name in LISTS:
            for side, items in enumerate((remove, values.pop(name, ()))):
                for item in (items,) if isinstance(items, str) else items:
                    if side and name == "aliases" and self._resolve(item, key) != key:
                        raise ValueError("that alias means another target: " + item)
                    list_edit(fields, quote(name))[side].append(quote(item))
        for name, value in values.items():
            if name == "closeness" and type(value) in (int, float) and 0 <= value <= 1:
                # Six places, in whole numbers: a board's own repr(0.96) is 0.9599999.
                text = b"%d.%06d" % divmod(round(value * 1000000), 1000000)
                fields[b'"closeness"'] = text[:3] + text[3:].rstrip(b"0")
            elif name in ("feeling", "notes"):
                fields[quote(name)] = quote(value)
            else:
                raise ValueError("unknown field, or closeness outside 0 to 1: " + name)
        self.apply({key: (0, fields)}, ANY, ANY, True)

    def apply(self, patch: "Patch", before: bytes, after: bytes, reshapes: bool = False) -> None:
        self.expect(before)
        board, character = self.identity()
        if after == ANY and character and self.size() <= 2:
            # A file begun from nothing, or from `{}`, isn't the one that the host saw here.
            self.claim(character, board[:6] + b"%02x" % ((int(board[6:], 16) + 1) % 256))
        with flash.reader(self.path) as file:
            pieces = Layout(file, after != ANY, reshapes).plan(patch)
            size = sum(len(p) if isinstance(p, bytes) else p[1] - p[0] for p in flatten(pieces))
            with self.begin(size, "json.tmp") as draft:
                for piece in flatten(pieces):
                    for data in [piece] if isinstance(piece, bytes) else flash.blocks(file, *piece):
                        draft.write(data)
                file.close()  # before it is replaced
                self.commit(draft, after)

    def look(self, question: "Callable[..., Any]", *arguments: object) -> "Any":
        with flash.reader(self.path) as file:  # never left open, as a write replaces it
            return question(Layout(file), *arguments)

    def _resolve(self, target: str, unknown: bytes = b"") -> bytes:
        """The key of the target that the host would take this id for."""
        for key in [quote(target)] + ([self.owner()] if target == "owner" else []):
            keys: list[bytes] = self.look(Layout.meanings, key)
            if len(keys) > 1:
                raise ValueError("that is an alias of several targets: " + target)
            if keys:
                return keys[0]
        return unknown or key
