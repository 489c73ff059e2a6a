"""What a program can do with a character's relations.json."""

import json
import os

from . import flash, heap
from .files import Files
from .layout import Layout

if False:  # for type checkers
    from typing import Any, Callable, Iterator, Sequence

MAX_ID = 128  # characters
MAX_STRING = 16384  # bytes


def quote(text: str) -> bytes:
    """A string as it stands in the file."""
    if not isinstance(text, str) or len(text.encode()) > MAX_STRING:
        raise ValueError("expected a string of at most 16 KiB")
    if heap.IS_MICROPYTHON:  # it has no such argument, and never escapes
        return json.dumps(text).encode()
    return json.dumps(text, ensure_ascii=False).encode()


def characters(folder: "str | None" = None) -> "list[str]":
    """The names of the characters on the board, the first one first."""
    first = Store(folder)
    names = set()
    for name in os.listdir(first.folder):
        parts = name.split(".")
        # relations.KEY.id, perhaps still as the temp file that `sibling` recovers
        if parts[0] == "relations" and parts[2:3] == ["id"]:
            names.add(first.sibling(parts[1]).character())
    return [name for name in [first.character()] + sorted(names) if name]


class Store(Files):
    def sibling(self, key: str) -> "Store":
        """A copy of this object, of its own class, on the files of the character with that key."""
        store = object.__new__(type(self))
        for name, value in self.__dict__.items():
            setattr(store, name, value)
        store.open(key)
        return store

    def targets(self) -> "Iterator[str]":
        start = self.look(Layout.next_target, 0)
        while start >= 0:
            yield json.loads(self.look(Layout.key, start))
            start = self.look(Layout.next_target, start + 1)

    def get(self, target: str, field: "str | None" = None) -> "Any":
        """A target's entry, or one field of it. None if it isn't there."""
        keys = [self.resolve(target)]
        if field is not None:
            keys.append(quote(field))
        return json.loads(self.look(Layout.text, keys))

    def newest(self, target: str, field: str, count: int) -> "list[Any]":
        """The last `count` items of a list, oldest first."""
        keys = [self.resolve(target), quote(field)]
        if count <= 0:
            return []
        value = json.loads(self.look(Layout.text, keys, count))
        if isinstance(value, list):
            return value[-count:]
        return [] if value is None else [value]

    def update(self, target: str, remove: "Sequence[str]" = (), **values: "Any") -> None:
        """Take `remove` out of the lists, append to the lists named, and set the other fields."""
        from .update import update  # only now, so that a board that just serves is spared its heap

        update(self, target, remove, values)

    def look(self, function: "Callable[..., Any]", *args: object) -> "Any":
        """Call a method of `Layout`. The file is never left open, as a write replaces it."""
        with flash.reader(self.path) as file:
            return function(Layout(file), *args)

    def resolve(self, target: str) -> bytes:
        """The key of the target that the host would take this id for, or else of a new one."""
        key = quote(target)
        if target == "self":  # it is nobody's alias
            return key
        keys: list[bytes] = self.look(Layout.meanings, key)
        if not keys and target == "owner":
            key = self.owner()
            keys = self.look(Layout.meanings, key)
        if len(keys) > 1:
            raise ValueError("that is an alias of several targets: " + target)
        return keys[0] if keys else key
