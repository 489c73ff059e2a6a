"""What `update_relation` does to an entry."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from .entry import FACT_LISTS, LISTS, PRIVATE, Entry, texts_in
from .errors import RefusalError, RelationsError
from .limits import MAX_CALL, check_id, check_text
from .lists import Lists
from .marks import day_in, fact_key
from .pins import with_pins_in_step
from .text import clip, item_key, listing

_OPPOSITES = {"likes": "dislikes", "dislikes": "likes"}
_STEEP_FALL = 0.5
_QUOTED_NOTE = 300  # characters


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
        remarks: list[str],
        *,
        unread: Mapping[str, Collection[str]] = {},
        may_name_private: bool = True,
    ) -> Entry:
        """`unread` are the items that the writer can't know of, which `replace` must leave."""
        lists = Lists(entry, self.last_day, remarks)
        if self.remove:
            searched = [self.remove_from] if self.remove_from else LISTS
            lists.remove(self.remove, searched, self.target_id, may_name_private)
        # Some models fill every argument, so a list without items counts as not given.
        given = {name: items for name in LISTS if (items := self._items_for(name))}
        names = sorted(given, key=lambda name: name != PRIVATE)
        if self.replace:
            results = [lists.replace(name, given[name], unread.get(name, ())) for name in names]
            remarks.append(
                f"Replaced {'; '.join(results)}. This can be undone."
                if results
                else "No list was replaced, since none had items. To empty one, clear the field."
            )
        else:
            for name in names:
                lists.append(name, given[name])
        if self.last_day and not lists.has_marked:
            raise self._bad_until("has no item to mark: with replace, it marks only the new ones")
        remarks += self._on_opposites(lists.entry)
        return with_pins_in_step(entry, lists.entry) | self._scalars(entry, remarks)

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

    def _on_opposites(self, entry: Entry) -> list[str]:
        remarks = []
        for name, opposite in _OPPOSITES.items():
            if items := self._items_for(name):
                held = set(map(fact_key, texts_in(entry, opposite)))
                if both := [item for item in items if fact_key(item) in held]:
                    remarks.append(
                        f"Stored in {name}, but also among the {opposite}: {listing(both)}. If "
                        f"that has changed, give it in both remove and {name}."
                    )
        return remarks

    def _scalars(self, entry: Entry, remarks: list[str]) -> Entry:
        scalars: Entry = {}
        if self.feeling is not None:
            scalars["feeling"] = self.feeling
            remarks += _on_blanking("feeling", entry.get("feeling"), self.feeling)
        if self.closeness is not None:
            closeness = max(0.0, min(1.0, float(self.closeness)))
            scalars["closeness"] = closeness
            if closeness != self.closeness:
                remarks.append(
                    f"closeness {self.closeness:g} was clamped to {closeness}: it runs from 0 to 1."
                )
            remarks += _on_fall(entry.get("closeness"), closeness)
        if self.notes is not None:
            scalars["notes"] = self.notes
            remarks += _on_blanking("notes", entry.get("notes"), self.notes)
            remarks += _on_overwriting(entry.get("notes"), self.notes)
        return scalars


def _on_blanking(name: str, old: object, new: str) -> list[str]:
    if not isinstance(old, str) or not old.strip() or new.strip():
        return []
    return [
        f"The empty text blanked {name}, which was {listing([old])}. If that was not meant, "
        "undo it; an argument that is left out keeps its value."
    ]


def _on_overwriting(old: object, new: str) -> list[str]:
    """A note that the new one still holds in full has not been lost."""
    if not isinstance(old, str) or not new.strip() or old.strip() in new:
        return []
    return [f"The overwritten notes were {clip(old, _QUOTED_NOTE)!r}; history has them whole."]


def _on_fall(old: object, new: float) -> list[str]:
    """Some models fill every optional number with 0."""
    if not isinstance(old, int | float) or not 0 <= old <= 1:
        return []
    if round(old - new, 9) < _STEEP_FALL:  # as floats, 0.7 - 0.2 is less than 0.5
        return []
    return [
        f"closeness fell from {old:g} to {new:g}. If that was not meant, undo it, or give "
        f"closeness={old:g}; an argument that is left out keeps its value."
    ]
