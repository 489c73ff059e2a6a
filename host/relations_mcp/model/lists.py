"""What an update does to an entry's lists.

Items are the same if they are the same fact, whatever their `until` marks. Aliases are ids, so they
are the same only if they are equal, and never get a mark.
"""

from collections.abc import Collection, Sequence
from datetime import date
from typing import Any

from .entry import PRIVATE, PUBLIC_LISTS, Entry, as_list, texts_in
from .errors import RefusalError
from .limits import check_text
from .marks import fact_key, marks_of, with_until
from .matching import match, nearest
from .text import counted, listing


class Lists:
    """A working copy of an entry. Removals come first, then `private`, and then the others."""

    def __init__(self, entry: Entry, until: date | None, remarks: list[str]) -> None:
        self.entry = dict(entry)
        self._before = entry
        self._until = until
        self._remarks = remarks
        self._taken_out: dict[str, tuple[str, str]] = {}  # list and item, by fact
        self.has_marked = False

    def remove(
        self, wanted: Sequence[str], names: Sequence[str], target: str, may_name_private: bool
    ) -> None:
        held = [item for name in names for item in texts_in(self.entry, name)]
        found, missed = match(wanted, held)
        if missed:
            hidden = set() if may_name_private else set(texts_in(self.entry, PRIVATE))
            raise _not_found(missed, [item for item in held if item not in hidden], target)
        for name in names:
            self._take_out(name, found)

    def append(self, name: str, offered: Sequence[str]) -> None:
        offered = self._admitted(name, offered)
        items = list(as_list(self.entry.get(name)))
        places = _places(name, items)
        dated = []  # held with a day, and told again without one
        for item in offered:
            key = _key(name, item)
            if key not in places:
                places[key] = len(items)
                items.append(self._as_new(name, item))
            elif name != "aliases":
                held = items[places[key]]
                if day := self._until or marks_of(item).until:
                    items[places[key]] = self._moved_to(day, held)
                elif marks_of(held).until:
                    dated.append(held)
        if dated:
            self._remarks.append(
                f"Held already: {listing(dated)}. To move its day, give it with until; to drop "
                "the day, give it in remove too."
            )
        if items != as_list(self.entry.get(name)):
            self.entry[name] = items

    def replace(self, name: str, offered: Sequence[str], unread: Collection[str]) -> str:
        """The `unread` items stay too. Returns how it went, in words."""
        offered = self._admitted(name, offered)
        if not offered:
            return f"{name}: left as it was"
        held = as_list(self.entry.get(name))
        places = _places(name, held)
        items: dict[str, str] = {}
        for item in offered:
            key = _key(name, item)
            if key in items:
                continue
            if key in places:
                items[key] = _with_day_of(held[places[key]], item)
            else:
                items[key] = self._as_new(name, item)
        left_out = [item for item in texts_in(self.entry, name) if _key(name, item) not in items]
        if spared := [item for item in left_out if item in unread]:
            self._remarks.append(
                f"Kept in {name}, since another writer added them after you last read it: "
                f"{listing(spared, 10)}. To drop one, give it in remove."
            )
        before = as_list(self._before.get(name))
        self.entry[name] = [*items.values(), *spared]
        kept = _places(name, self.entry[name])
        went = sum(not isinstance(item, str) or _key(name, item) not in kept for item in before)
        return f"{name}: {counted(went, 'item')} went, and it holds {len(self.entry[name])}"

    def _admitted(self, name: str, offered: Sequence[str]) -> list[str]:
        """Makes way for the items, and returns those that the list may have."""
        offered = [item for item in offered if _key(name, item)]
        if name == PRIVATE:
            self._withdraw_from_public(offered)
        if name not in PUBLIC_LISTS:
            return offered
        secrets = _places(PRIVATE, texts_in(self.entry, PRIVATE))
        if refused := [item for item in offered if fact_key(item) in secrets]:
            self.append(PRIVATE, refused)  # their day may have moved
            self._remarks.append(
                f"Still private, and not added to {name}: {listing(refused)}. To let the other "
                f"characters read it, give it in both remove and {name}."
            )
        admitted = [item for item in offered if fact_key(item) not in secrets]
        earlier_secrets = _places(PRIVATE, texts_in(self._before, PRIVATE))
        if disclosed := [item for item in admitted if fact_key(item) in earlier_secrets]:
            self._remarks.append(f"No longer private: {listing(disclosed)}.")
        return admitted

    def _withdraw_from_public(self, secrets: Sequence[str]) -> None:
        keys = set(map(fact_key, secrets))
        for name in PUBLIC_LISTS:
            if moved := [item for item in texts_in(self.entry, name) if fact_key(item) in keys]:
                self._take_out(name, set(moved))
                self._remarks.append(f"Moved from {name} to private: {listing(moved)}.")
                if name == "dislikes":
                    self._remarks.append("There it isn't marked as a dislike: say so in its text.")

    def _take_out(self, name: str, doomed: set[str]) -> None:
        if gone := [item for item in texts_in(self.entry, name) if item in doomed]:
            self._taken_out |= {fact_key(item): (name, item) for item in gone}
            items = as_list(self.entry[name])
            self.entry[name] = [i for i in items if not (isinstance(i, str) and i in doomed)]

    def _as_new(self, name: str, item: str) -> str:
        if name == "aliases":
            return item
        if self._until:
            self.has_marked = True
            return _marked(item, self._until)
        # A move keeps the day. Taking an item out and putting it back is the way to drop that.
        came_from, as_it_was = self._taken_out.get(fact_key(item), (name, item))
        return item if came_from == name else _with_day_of(as_it_was, item)

    def _moved_to(self, day: date, held: str) -> str:
        self.has_marked = True
        return held if marks_of(held).until == day else _marked(held, day)


def _key(name: str, item: str) -> str:
    return item if name == "aliases" else fact_key(item)


def _places(name: str, items: Sequence[Any]) -> dict[str, int]:
    return {_key(name, item): place for place, item in enumerate(items) if isinstance(item, str)}


def _with_day_of(held: str, item: str) -> str:
    day = marks_of(held).until
    return _marked(item, day) if day and not marks_of(item).until else item


def _marked(item: str, day: date) -> str:
    item = with_until(item, day)
    check_text(item, "an item with its until mark")
    return item


def _not_found(missed: list[str], held: list[str], target: str) -> RefusalError:
    near = nearest(missed, held)
    hint = f"Nearest items: {listing(near, 9)}." if held else "It has no items."
    text = f"Nothing was changed: {listing(missed)} was not found in the lists of {target!r}."
    return RefusalError("no-such-item", f"{text} {hint}", items=missed, nearest=near)
