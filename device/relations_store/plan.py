"""Turns a patch into the pieces of the new file, and writes them.

A piece is new text as `bytes`, a `range` of the old file to copy, or a `list` of new items.
"""

from . import flash
from .files import ANY
from .layout import FIELD, INDENT, ITEM, LIST, OBJECT, TARGET, Layout, require

if False:  # for type checkers
    from typing import Iterator

    from .patch import Fields, ListEdit, Patch
    from .store import Store

    Pieces = list[bytes | range | list[bytes]]

# A long patch is mostly new items, and an object for each would take nearly twice the heap. So a
# string in `add` may hold several, with a tab between them. JSON text never has one of its own.
TAB = b"\t"


class Planner:
    def __init__(self, layout: Layout, is_checked: bool) -> None:
        """A patch whose result is checked is taken at its word: its offsets and its duplicates."""
        self.layout = layout
        self.is_checked = is_checked

    def plan(self, patch: "Patch") -> "Pieces":
        root = self.layout.root
        targets = _Container(self.layout, root, TARGET)
        for target, edit in patch.items():
            start = edit.offset if self.is_checked else 0
            span = self.layout.value(range(start, root.stop), TARGET, target)
            if edit.fields is None:
                targets.put(target, span, [])  # deletes it
            else:
                targets.put(target, span, self.entry(span, edit.fields))
        return targets.pieces()

    def entry(self, within: range, fields: "Fields") -> "Pieces":
        entry = _Container(self.layout, within, FIELD)
        for field, edit in fields.items():
            span = self.layout.value(within, FIELD, field)
            if edit is None:
                entry.put(field, span, [])
            elif isinstance(edit, bytes):
                entry.put(field, span, [edit])
            elif edit.add or (edit.remove and span):  # removing alone makes no new list
                entry.put(field, span, self.items(span, edit))
        return entry.pieces()

    def items(self, span: range, edit: "ListEdit") -> "Pieces":
        items = _Container(self.layout, span, ITEM)
        for item in edit.remove:
            line = INDENT[ITEM] + item
            start = self.layout.find(line, span.start, span.stop)
            if start >= 0:
                items.replaced[start] = (start + len(line), [])
        fresh = edit.add if self.is_checked else self._without_duplicates(span, edit)
        if fresh:
            items.added += [b",", fresh]
        return items.pieces()

    def _without_duplicates(self, span: range, edit: "ListEdit") -> "list[bytes]":
        fresh = []
        for pack in edit.add:
            for item in pack.split(TAB):
                found = self.layout.find(INDENT[ITEM] + item, span.start, span.stop)
                if item not in fresh and (found < 0 or item in edit.remove):
                    fresh.append(item)
        return fresh


def apply(
    store: "Store", patch: "Patch", before: bytes, after: bytes, planner: "type[Planner]" = Planner
) -> None:
    """Write the file anew with these edits, if it goes from one revision to the other."""
    store.expect(before)
    if after == ANY and store.size() <= len(OBJECT):
        store.advance_id()  # a file begun from nothing isn't the one that the host saw here
    with flash.reader(store.path) as file:
        pieces = planner(Layout(file), is_checked=after != ANY).plan(patch)
        size = sum(map(len, _flatten(pieces)))
        with store.begin(store.path, ".tmp", size) as draft:
            for piece in _flatten(pieces):
                if isinstance(piece, bytes):
                    draft.write(piece)
                else:
                    draft.copy(file, piece)
            file.close()  # before it is replaced
            store.commit(draft, after)


class _Container:
    """An object or a list whose members are at `depth`, and what changes in it.

    A member reaches from the newline before it to the end of its value. The span is empty if the
    container isn't in the file yet.
    """

    def __init__(self, layout: Layout, span: range, depth: int) -> None:
        self.span = span
        self.depth = depth
        self.brackets = LIST if depth == ITEM else OBJECT
        # By where an old member starts: where it ends, and what takes its place.
        self.replaced: "dict[int, tuple[int, Pieces]]" = {}
        self.added: Pieces = []  # new members, each after a comma
        if span:
            require(layout.read(span.start, 1) == self.brackets[:1])

    def put(self, key: bytes, span: range, value: "Pieces") -> None:
        """Give a key a new value in place of the one at `span`. No pieces delete the member."""
        head = INDENT[self.depth] + key + b": "
        if value:
            value.insert(0, head)
        if span:
            self.replaced[span.start - len(head)] = (span.stop, value)
        elif value:
            self.added.append(b",")
            self.added += value

    def pieces(self) -> "Pieces":
        """Every member is given a comma before it. The first comma then becomes the bracket."""
        # Deleting `a` from `[a,b,c]` and adding `d` gives `,` `b,c` `,` `d`, and then `[b,c,d]`.
        closing = INDENT[self.depth - 1] + self.brackets[1:]
        pieces: Pieces = []
        at = self.span.start + 1  # after the bracket
        for start in sorted(self.replaced):
            if start > at:  # the members before this one stay
                pieces += [b",", range(at, start - 1)]  # up to its comma
            end, value = self.replaced[start]
            if value:
                pieces.append(b",")
                pieces += value
            at = end + 1  # after the comma
        end = self.span.stop - len(closing)
        if at < end:  # and so do the last ones
            pieces += [b",", range(at, end)]
        pieces += self.added
        if not pieces:
            return [self.brackets]
        pieces[0] = self.brackets[:1]
        pieces.append(closing)
        return pieces


def _flatten(pieces: "Pieces") -> "Iterator[bytes | range]":
    """New items get their commas and indents only here, a few at a time."""
    for piece in pieces:
        if isinstance(piece, list):
            head = INDENT[ITEM]
            for pack in piece:
                yield head
                head = b"," + INDENT[ITEM]
                yield pack.replace(TAB, head)
        else:
            yield piece
