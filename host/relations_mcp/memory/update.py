"""What `update_relation` does to an entry."""

import difflib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import RefusalError, RelationsError
from .entry import LISTS, Entry, as_list
from .limits import MAX_CALL, check_id, check_text
from .text import clip, counted, item_key, listing

_OPPOSITES = {"likes": "dislikes", "dislikes": "likes"}


@dataclass(frozen=True)
class Update:
    target_id: str
    likes: Sequence[str] = ()
    dislikes: Sequence[str] = ()
    important: Sequence[str] = ()
    feeling: str | None = None
    closeness: float | None = None
    notes: str | None = None
    remove: Sequence[str] = ()
    pinned: Sequence[str] = ()
    aliases: Sequence[str] = ()
    replace: bool = False
    merge_from: str = ""

    def __post_init__(self) -> None:
        check_id(self.target_id, "target_id")
        check_text(self.merge_from, "merge_from")
        for alias in _fresh(self.aliases, []):
            check_id(alias, "an alias")
        if self.closeness is not None and not math.isfinite(self.closeness):
            raise RelationsError(f"closeness must be a number from 0 to 1, not {self.closeness}")
        size = 0
        for name in (*LISTS, "remove"):
            for item in getattr(self, name):
                size += check_text(item, f"an item of {name}") + 2
        size += check_text(self.feeling or "", "feeling") + check_text(self.notes or "", "notes")
        if size > MAX_CALL:
            raise RelationsError(f"the call holds {size:,} bytes; the limit for one call is 64 KiB")

    @property
    def gives_anything(self) -> bool:
        scalars = (self.feeling, self.closeness, self.notes)
        lists = (getattr(self, name) for name in (*LISTS, "remove"))
        return any(lists) or any(value is not None for value in scalars)

    def apply(self, entry: Entry, notices: list[str]) -> Entry:
        replaced = self._replaced_lists(entry, notices) if self.replace else {}
        entry = self._without_removed(entry) | replaced
        for name in LISTS:
            if getattr(self, name) and not self.replace:
                items = as_list(entry.get(name))
                if fresh := _fresh(getattr(self, name), items):
                    entry[name] = items + fresh
        for name, opposite in _OPPOSITES.items():
            if getattr(self, name):
                held = _keys(as_list(entry.get(opposite)))
                if both := [item for item in getattr(self, name) if item_key(item) in held]:
                    notices.append(
                        f"Stored in {name}, but also among the {opposite}: {listing(both)}. If "
                        f"that has changed, give it in both remove and {name}."
                    )
        for name in ("feeling", "notes"):
            text, given = entry.get(name), getattr(self, name)
            if isinstance(text, str) and text.strip() and given is not None and not given.strip():
                notices.append(
                    f"The empty text blanked {name}, which was {listing([text])}. If that was not "
                    "meant, undo it; an argument that is left out keeps its value."
                )
        if self.feeling is not None:
            entry["feeling"] = self.feeling
        if self.closeness is not None:
            entry["closeness"] = max(0.0, min(1.0, float(self.closeness)))
            if entry["closeness"] != self.closeness:
                notices.append(
                    f"closeness {self.closeness:g} was clamped to {entry['closeness']}: "
                    "it runs from 0 to 1."
                )
        if self.notes is not None:
            entry["notes"] = self.notes
        return entry

    def _replaced_lists(self, entry: Entry, notices: list[str]) -> Entry:
        """An empty list counts as not given: some models fill every argument with one."""
        lists = {name: items for name in LISTS if (items := _fresh(getattr(self, name), []))}
        counts = []
        for name, items in lists.items():
            kept = _keys(items)
            held = as_list(entry.get(name))
            went = sum(not isinstance(item, str) or item_key(item) not in kept for item in held)
            counts.append(f"{name}: {counted(went, 'item')} went, and it holds {len(items)}")
        notices.append(
            f"Replaced {'; '.join(counts)}. This can be undone."
            if lists
            else "No list was replaced, since none had items. To empty one, clear the field."
        )
        return lists

    def _without_removed(self, entry: Entry) -> Entry:
        if not self.remove:
            return dict(entry)
        held = [item for name in LISTS for item in _texts(as_list(entry.get(name)))]
        doomed = set(held).intersection(self.remove)
        if inexact := [item for item in self.remove if item not in doomed and item_key(item)]:
            wanted = _keys(inexact)
            doomed.update(item for item in held if item_key(item) in wanted)
            found = _keys(doomed)
            if missed := [item for item in inexact if item_key(item) not in found]:
                raise RefusalError("no-such-item", self._miss(missed, held), items=missed)
        entry = dict(entry)
        for name in LISTS:
            items = as_list(entry.get(name))
            kept = [item for item in items if not (isinstance(item, str) and item in doomed)]
            if len(kept) < len(items):
                entry[name] = kept
        return entry

    def _miss(self, missed: list[str], held: list[str]) -> str:
        # Comparing is quadratic in the length, and the start of a text says enough.
        by_key = {clip(item_key(item), 100): item for item in held}
        nearest = [
            by_key[key]
            for item in missed[:3]
            for key in difflib.get_close_matches(clip(item_key(item), 100), by_key, cutoff=0.3)
        ]
        nearest = list(dict.fromkeys(nearest or held[-3:]))
        hint = f"Nearest items: {listing(nearest, 9)}." if held else "It has no items."
        return (
            f"Nothing was changed: {listing(missed)} was not found in the lists of "
            f"{self.target_id!r}. {hint}"
        )


def _texts(items: Iterable[Any]) -> list[str]:
    return [item for item in items if isinstance(item, str)]


def _keys(items: Iterable[Any]) -> set[str]:
    keys = set(map(item_key, _texts(items)))
    keys.discard("")
    return keys


def _fresh(offered: Sequence[str], items: list[Any]) -> list[str]:
    held = _keys(items)
    fresh = []
    for item in offered:
        if (key := item_key(item)) and key not in held:
            held.add(key)
            fresh.append(item)
    return fresh
