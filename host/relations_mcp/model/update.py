"""What `update_relation` does to an entry."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from .errors import RefusalError, RelationsError
from .fact import Fact
from .limits import MAX_CALL, check_id, check_text
from .lists import ALIASES, Listed, Lists
from .marks import check_marks, day_in, fact_key, unmarked
from .notices import Notice
from .profile_update import ProfileUpdate, unknown_value
from .sameness import ByWords
from .store import FACT_LISTS, LISTS, OPPOSITES, PRIVATE, PROFILE, Entry, now, texts_in
from .text import clip, item_key, listing

_STEEP_FALL = 0.5
_QUOTED_NOTE = 300  # characters


class Applied(NamedTuple):
    """An entry after an update, and what the writer meant. Texts are as they are stored."""

    entry: Entry
    new: list[Listed]  # not those that only came from another list, or got other days
    corrected: dict[Listed, Listed]  # by a new item, the removed one that it rewords
    confirmed: list[Listed]  # held, in this list or another, and told again
    moved: list[Listed]  # those of them that were taken out first
    written: Entry  # all those, with the aliases and the other fields that were given
    notices: list[Notice]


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
    private: Sequence[str] = ()
    until: str = ""
    profile: Sequence[str] = ()
    remove_from: str = ""  # the one list that `remove` may touch, if not all of them

    def __post_init__(self) -> None:
        check_id(self.target_id, "target_id")
        check_text(self.merge_from, "merge_from")
        for alias in filter(item_key, self.aliases):
            check_id(alias, "an alias")
        if self.closeness is not None and not math.isfinite(self.closeness):
            raise RelationsError(f"closeness must be a number from 0 to 1, not {self.closeness}")
        self._check_size()
        self._check_until()

    @property
    def gives_anything(self) -> bool:
        scalars = (self.feeling, self.closeness, self.notes)
        lists = (getattr(self, name) for name in (*LISTS, "remove"))
        return any(lists) or any(value is not None for value in scalars)

    @property
    def facts(self) -> list[str]:
        """The items given for any list but the aliases."""
        return [item for name in FACT_LISTS for item in self._items_for(name)]

    @property
    def last_day(self) -> date | None:
        return day_in(self.until) if self.until else None

    def apply(
        self,
        entry: Entry,
        *,
        value_of: Callable[[str], Fact] = unknown_value,
        unread: Mapping[str, Collection[str]] = {},
        may_name_private: bool = True,
    ) -> Applied:
        """`value_of` gives the fact of an item in the entry's profile. `unread` are the items that
        the writer can't know of, which `replace` must leave."""
        lists = Lists(entry, self.last_day, date.fromtimestamp(now()))
        if self.remove:
            searched = [self.remove_from] if self.remove_from else LISTS
            lists.remove(self.remove, searched, self.target_id, may_name_private)
        # Some models fill every argument, so a list without items counts as not given.
        given = {name: items for name in LISTS if (items := self._items_for(name))}
        profile = ProfileUpdate(entry, lists, value_of)
        results = []
        for name in sorted(given, key=lambda name: name != PRIVATE):
            if self.replace:
                results.append(lists.replace(name, given[name], unread.get(name, ())))
            elif name == PROFILE:
                profile.append(given[name], self.last_day)
            else:
                lists.append(name, given[name])
        if self.last_day and not lists.has_marked:
            raise self._bad_until("has no item to mark: with replace, it marks only the new ones")
        profile.end_older_values(listed=given.get(PROFILE, ()) if self.replace else ())
        lists.keep_pins_in_step()
        scalars = self._scalars()
        notices = lists.notices + self._on_replacing(results)
        notices += self._on_opposites(lists.entry)
        notices += self._on_scalars(entry, scalars)
        return self._applied(lists, scalars, notices)

    def _applied(self, lists: Lists, scalars: Entry, notices: list[Notice]) -> Applied:
        def as_stored(items: list[Listed]) -> list[Listed]:
            return list(dict.fromkeys(map(lists.as_stored, items)))

        removed = [item for item in lists.removed if item.field != ALIASES]
        added = as_stored(lists.added)
        moved_from = ByWords(item.text for item in removed)
        new = [item for item in added if not moved_from.like(item.text)]
        for item in new:  # what a hand has written may still be moved, or made private
            check_marks(item.text)
        moved = [item for item in added if moved_from.like(item.text)]
        moved_to = ByWords(item.text for item in [*added, *lists.confirmed])
        gone = [item for item in removed if not moved_to.like(item.text)]
        confirmed = as_stored(lists.confirmed + moved)
        written = dict(scalars)
        for name, text in new + confirmed + [Listed(ALIASES, a) for a in self._items_for(ALIASES)]:
            written.setdefault(name, []).append(text)
        # One that has moved under another spelling of its topic must still hide its past.
        by_text = {item.text: item for item in removed}
        olds = {item: by_text[moved_from.like(item.text)[0]] for item in moved}
        corrected = {i: old for i, old in olds.items() if fact_key(i.text) != fact_key(old.text)}
        corrected |= self._rewordings(gone, new)
        return Applied(lists.entry | scalars, new, corrected, confirmed, moved, written, notices)

    def _rewordings(self, gone: list[Listed], new: list[Listed]) -> dict[Listed, Listed]:
        """A pin and the item that it copies count as one."""
        facts: dict[str, Listed] = {}
        for item in gone:
            facts.setdefault(fact_key(item.text), item)
        order = {item_key(unmarked(text)): place for place, text in enumerate(self.remove)}
        olds = sorted(facts.values(), key=lambda old: order.get(item_key(unmarked(old.text)), 0))
        if len(olds) == 1:
            return dict.fromkeys(new, olds[0])
        return dict(zip(new, olds, strict=True)) if len(olds) == len(new) else {}

    def _items_for(self, name: str) -> list[str]:
        return list(filter(item_key, getattr(self, name)))

    def _check_size(self) -> None:
        size = check_text(self.feeling or "", "feeling") + check_text(self.notes or "", "notes")
        for name in (*LISTS, "remove"):
            for item in getattr(self, name):
                size += check_text(item, f"an item of {name}") + len('""')
        if size > MAX_CALL:
            raise RefusalError(
                "too-long", f"the call holds {size:,} bytes; the limit for one call is 64 KiB"
            )

    def _check_until(self) -> None:
        if not self.until.strip():
            return
        check_text(self.until, "until")
        if not self.last_day:
            raise self._bad_until("is no date. Give the last day as YYYY-MM-DD")
        if not self.facts:
            raise self._bad_until(f"has no item to mark. Give one in {', '.join(FACT_LISTS)}")

    def _bad_until(self, why: str) -> RefusalError:
        text = f"Nothing was changed: until {clip(self.until, 40)!r} {why}."
        return RefusalError("bad-until", text, until=self.until)

    def _on_replacing(self, results: list[str]) -> list[Notice]:
        if results:
            return [Notice(f"Replaced {'; '.join(results)}. This can be undone.")]
        text = "No list was replaced, since none had items. To empty one, clear the field."
        return [Notice(text)] if self.replace else []

    def _on_opposites(self, entry: Entry) -> Iterator[Notice]:
        for name, opposite in OPPOSITES.items():
            if items := self._items_for(name):
                held = set(map(fact_key, texts_in(entry, opposite)))
                if both := [item for item in items if fact_key(item) in held]:
                    yield Notice(
                        f"Stored in {name}, but also among the {opposite}: {listing(both)}. If "
                        f"that has changed, give it in both remove and {name}."
                    )

    def _scalars(self) -> Entry:
        closeness = None if self.closeness is None else max(0.0, min(1.0, float(self.closeness)))
        given = {"feeling": self.feeling, "closeness": closeness, "notes": self.notes}
        return {name: value for name, value in given.items() if value is not None}

    def _on_scalars(self, entry: Entry, scalars: Entry) -> Iterator[Notice]:
        if self.feeling is not None:
            yield from _on_blanking("feeling", entry.get("feeling"), self.feeling)
        if self.closeness is not None:
            stored = scalars["closeness"]
            if stored != self.closeness:
                yield Notice(
                    f"closeness {self.closeness:g} was clamped to {stored}: it runs from 0 to 1."
                )
            yield from _on_fall(entry.get("closeness"), stored)
        if self.notes is not None:
            yield from _on_blanking("notes", entry.get("notes"), self.notes)
            yield from _on_overwriting(entry.get("notes"), self.notes)


def _on_blanking(name: str, old: object, new: str) -> Iterator[Notice]:
    if isinstance(old, str) and old.strip() and not new.strip():
        yield Notice(
            f"The empty text blanked {name}, which was {listing([old])}. If that was not meant, "
            "undo it; an argument that is left out keeps its value."
        )


def _on_overwriting(old: object, new: str) -> Iterator[Notice]:
    """A note that the new one still holds in full has not been lost."""
    if isinstance(old, str) and new.strip() and old.strip() not in new:
        quoted = clip(old, _QUOTED_NOTE)
        yield Notice(f"The overwritten notes were {quoted!r}; history has them whole.")


def _on_fall(old: object, new: float) -> Iterator[Notice]:
    """Some models fill every optional number with 0."""
    if not isinstance(old, int | float) or not new < old <= 1:
        return
    if new == 0 or round(old - new, 9) >= _STEEP_FALL:  # as floats, 0.7 - 0.2 is less than 0.5
        yield Notice(
            f"closeness fell from {old:g} to {new:g}. If that was not meant, undo it, or give "
            f"closeness={old:g}; an argument that is left out keeps its value."
        )
