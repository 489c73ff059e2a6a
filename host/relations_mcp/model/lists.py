"""What an update does to an entry's lists.

Items are the same if they are the same fact, for however long each says that it holds. Aliases are
ids, so they are the same only if they are equal, and never get a mark.
"""

from collections.abc import Collection, Sequence
from datetime import date
from typing import Any, NamedTuple

from .errors import RefusalError
from .limits import check_text
from .marks import Marked, check_marks, fact_key, last_day, marks_of, with_until
from .notices import Notice
from .profile import topic_key, value_key
from .sameness import ByWords, match, nearest
from .store import PRIVATE, PROFILE, PUBLIC_LISTS, Entry, as_list, texts_in
from .text import counted, listing

ALIASES = "aliases"


class Listed(NamedTuple):
    field: str
    text: str


class Lists:
    """A working copy of an entry. Removals come first, then `private`, and then the others."""

    def __init__(self, entry: Entry, until: date | None, today: date) -> None:
        self.entry = dict(entry)
        self.notices: list[Notice] = []
        self.added: list[Listed] = []  # to a list, if only from another
        self.confirmed: list[Listed] = []  # held, and told again
        self.removed: list[Listed] = []
        self.former: dict[str, str] = {}  # by each text that has been given other days
        self.has_marked = False
        self._present: dict[Listed, str] = {}
        self._before = entry
        self._until = until
        self._today = today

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

    def append(self, name: str, offered: Sequence[str], anew: Collection[str] = ()) -> None:
        """Those that are told `anew` are new facts, even in the words of a held one."""
        offered = self._admitted(name, offered)
        items = list(as_list(self.entry.get(name)))
        count = len(items)
        places = _places(name, items)
        dated = []  # held with a last day, and told again without one
        for item in self._with_known_days(name, offered):
            key = _key(name, item)
            if key not in places or (item in anew and places[key] < count):
                places[key] = len(items)
                items.append(self._as_new(name, item))
            elif name != ALIASES:
                held = items[places[key]]
                items[places[key]] = self._told_again(name, item, held)
                if last_day(held) and not self._until and not last_day(item):
                    dated.append(held)
        if dated:
            self._remark(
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
        texts = texts_in(self.entry, name)
        as_held = set(texts)
        by_key = {_key(name, item): item for item in texts}
        kept: dict[str, str] = {}  # by the held text, or by the key of a new one
        for item in self._with_known_days(name, offered):
            held = item if item in as_held else by_key.get(_key(name, item))
            if held is not None:
                kept.setdefault(held, self._with_days_of(held, item))
            elif _key(name, item) not in kept:
                kept[_key(name, item)] = self._as_new(name, item)
        left_out = [item for item in texts if item not in kept]
        if spared := [item for item in left_out if item in unread]:
            self._remark(
                f"Kept in {name}, since another writer added them after you last read it: "
                f"{listing(spared, 10)}. To drop one, give it in remove."
            )
        self.removed += [Listed(name, item) for item in left_out if item not in unread]
        self.entry[name] = [*kept.values(), *spared]
        places = _places(name, self.entry[name])
        before = as_list(self._before.get(name))
        went = sum(not isinstance(item, str) or _key(name, item) not in places for item in before)
        return f"{name}: {counted(went, 'item')} went, and it holds {len(self.entry[name])}"

    def as_stored(self, item: Listed) -> Listed:
        """A later step may have given it other days."""
        return Listed(item.field, self._present.get(item, item.text))

    def give_last_days(self, name: str, days: dict[str, date]) -> None:
        """To held items, by their texts."""
        texts = {i: self._redated(i, marks_of(i)._replace(until=day)) for i, day in days.items()}
        self._present |= {Listed(name, old): new for old, new in texts.items()}
        if texts:
            items = as_list(self.entry[name])
            self.entry[name] = [texts.get(i, i) if isinstance(i, str) else i for i in items]

    def keep_pins_in_step(self) -> None:
        """A pin may be the copy of an item in another list. A new last day for one is for both."""
        pins = set(map(fact_key, texts_in(self.entry, "pinned")))
        if not pins:
            return
        written = [*self.former, *(text for name, text in self.added if name != PRIVATE)]
        days = {fact_key(i): day for i in written if fact_key(i) in pins and (day := last_day(i))}
        # The profile may hold the same words twice, once for a time that is over.
        for name in set(PUBLIC_LISTS) - {PROFILE} if days else ():
            keys = {item: fact_key(item) for item in texts_in(self.entry, name)}
            self.give_last_days(name, {i: days[key] for i, key in keys.items() if key in days})

    # Secrets

    def _admitted(self, name: str, offered: Sequence[str]) -> list[str]:
        """Makes way for the items, and returns those that the list may have."""
        offered = [item for item in offered if _key(name, item)]
        if name == PRIVATE:
            self._withdraw_from_public(offered)
        if name not in PUBLIC_LISTS:
            return offered
        secrets = ByWords(texts_in(self.entry, PRIVATE))
        if refused := [item for item in offered if secrets.like(item)]:
            self.append(PRIVATE, refused)  # their day may have moved
            self._remark(
                f"Still private, and not added to {name}: {listing(refused)}. To let the other "
                f"characters read it, give it in both remove and {name}."
            )
        admitted = [item for item in offered if not secrets.like(item)]
        earlier_secrets = ByWords(texts_in(self._before, PRIVATE))
        if disclosed := [item for item in admitted if earlier_secrets.like(item)]:
            self._remark(f"No longer private: {listing(disclosed)}.")
        return admitted

    def _withdraw_from_public(self, offered: Sequence[str]) -> None:
        secrets = ByWords(offered)
        for name in PUBLIC_LISTS:
            if moved := [item for item in texts_in(self.entry, name) if secrets.like(item)]:
                self._take_out(name, set(moved))
                self._remark(f"Moved from {name} to private: {listing(moved)}.")
                if name == "dislikes":
                    self._remark("There it isn't marked as a dislike: say so in its text.")
        topics = set(map(topic_key, offered)) - {""}
        if public := [i for i in texts_in(self.entry, PROFILE) if topic_key(i) in topics]:
            self._remark(
                f"The other characters can still read, on the same topic: {listing(public, 10)}. "
                "If one gives the secret away, give it in private too."
            )

    # Days

    def _with_known_days(self, name: str, offered: Sequence[str]) -> list[str]:
        """An item that moves or is pinned keeps its days, though only its words are given. Taking
        it out and putting it back in the same list is the way to drop them."""
        if name == ALIASES:
            return list(offered)
        # A profile may have held the same words twice, and then the later ones are meant.
        gone = {(field, _key(field, text)): text for field, text in self.removed}
        sources = [text for (field, _), text in gone.items() if field not in (name, ALIASES)]
        if name == "pinned":
            for other in ("likes", "dislikes", "important"):
                sources += texts_in(self.entry, other)
        known = ByWords(sources)
        return [
            _with_missing_days(item, source)
            for item in offered
            for source in known.like(item) or [item]
        ]

    def _as_new(self, name: str, item: str) -> str:
        if name == ALIASES:
            return item
        if self._until:
            self.has_marked = True
            item = with_until(item, self._until)
        check_text(item, "an item with its marks")
        self.added.append(Listed(name, item))
        return item

    def _told_again(self, name: str, item: str, held: str) -> str:
        """The held text, with any days that are now given."""
        given = marks_of(item)
        marked = marks_of(held)
        until = self._until or given.until or marked.until
        self.has_marked |= bool(self._until)
        if marked.until and marked.until != until and marked.until >= self._today:
            both = f"{marked.words} (on {marked.until})", f"{marked.words} (on {until})"
            self._remark(
                f"Moved from {marked.until} to {until}: {listing([marked.words])}. If those are "
                f"two events, remove it and give {listing(list(both))}."
            )
        text = self._redated(held, marked._replace(start=given.start or marked.start, until=until))
        if text != held:
            check_marks(text)
        self._present[Listed(name, held)] = text
        self.confirmed.append(Listed(name, text))
        return text

    def _with_days_of(self, held: str, item: str) -> str:
        text = _with_missing_days(item, held)
        if text != held:
            self.former[text] = held
        return text

    def _redated(self, held: str, marked: Marked) -> str:
        if marked == marks_of(held):
            return held
        text = str(marked._replace(words=marked.words.rstrip()))
        check_text(text, "an item with its marks")
        self.former[text] = self.former.get(held, held)
        return text

    def _take_out(self, name: str, doomed: set[str]) -> None:
        if gone := [item for item in texts_in(self.entry, name) if item in doomed]:
            self.removed += [Listed(name, item) for item in gone]
            items = as_list(self.entry[name])
            self.entry[name] = [i for i in items if not (isinstance(i, str) and i in doomed)]

    def _remark(self, text: str) -> None:
        self.notices.append(Notice(text))


def _key(name: str, item: str) -> str:
    if name == ALIASES:
        return item
    return value_key(item) if name == PROFILE else fact_key(item)


def _places(name: str, items: Sequence[Any]) -> dict[str, int]:
    """Of the last with each key."""
    return {_key(name, item): place for place, item in enumerate(items) if isinstance(item, str)}


def _with_missing_days(item: str, source: str) -> str:
    given = marks_of(item)
    known = marks_of(source)
    marked = Marked(
        given.words,
        given.on or known.on,
        given.every or known.every,
        given.start or known.start,
        given.until or known.until,
    )
    return item if marked == given else str(marked)


def _not_found(missed: list[str], held: list[str], target: str) -> RefusalError:
    near = nearest(missed, held)
    hint = f"Nearest items: {listing(near, 9)}." if held else "It has no items."
    text = f"Nothing was changed: {listing(missed)} was not found in the lists of {target!r}."
    return RefusalError("no-such-item", f"{text} {hint}", items=missed, nearest=near)
