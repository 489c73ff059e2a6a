"""What `since` means, and what is new since then."""

import re
from collections.abc import Container
from datetime import datetime

from ..model.errors import RelationsError
from ..model.fact import Facts, Removal
from ..model.marks import fact_key
from ..model.notices import Notice
from ..model.store import FACT_LISTS, PROFILE, STAMP, Entries, entry_of, instant, iso, texts_in
from ..model.text import clip, item_key, listing
from .items import HEADLINE

_AGE = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])(?:ec|econd|in|inute|our|ay|eek)?s?(?: ago)?")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 24 * 3600, "w": 7 * 24 * 3600}


def moment(since: str, now: float) -> float | None:
    """The time that `since` names, local unless it has an offset; None if it is blank."""
    if not (text := item_key(since).partition(" (")[0]):  # a brief gives the zone after its time
        return None
    if (age := _AGE.fullmatch(text.lower())) and not text.endswith("M"):  # that may be months
        return now - float(age[1]) * _SECONDS[age[2]]
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        raise RelationsError(
            "since must be a date (2026-03-01), a time (2026-03-01T09:00) or an age in minutes, "
            f"hours, days or weeks (30m, 12h, 3d, 2w), not {clip(since, 40)!r}."
        ) from None


def on_future(since: float | None, now: float) -> list[Notice]:
    if since is None or since <= now + 1:  # `now` is in whole seconds
        return []
    return [Notice(f"since lies in the future, so nothing is that new. It is now {iso(now)}.")]


def news_in(store: Entries, facts: Facts, since: float) -> Entries:
    """The values that were learned since then, or given a new last day."""
    news: Entries = {}
    for target in store:
        for name, value in (entry_of(store, target) or {}).items():
            if isinstance(value, list):
                if items := [item for item in value if _is_new(facts, target, name, item, since)]:
                    news.setdefault(target, {})[name] = items
            elif name != STAMP and _is_new(facts, target, name, value, since):
                news.setdefault(target, {})[name] = value
    return news


def _is_new(facts: Facts, target: str, field: str, value: object, since: float) -> bool:
    changed_at = facts.of(target, field, value).changed_at
    return bool(changed_at) and changed_at >= since


def on_removed(removals: list[Removal], store: Entries, targets: Container[str]) -> list[Notice]:
    """A resumed conversation goes on believing its brief. What has been told again is not named."""
    held = _facts_in(store) if removals else set()
    gone = [
        f"{target}: {fact.value}"
        for target, fact, _ in reversed(removals)
        if target in targets and isinstance(fact.value, str) and fact_key(fact.value) not in held
    ]
    return [Notice(f"Removed since then: {listing(list(dict.fromkeys(gone)))}.")] if gone else []


def _facts_in(store: Entries) -> set[str]:
    entries = [entry_of(store, target) or {} for target in store]
    return {fact_key(i) for entry in entries for name in FACT_LISTS for i in texts_in(entry, name)}


def others_news(store: Entries, facts: Facts, since: float) -> Entries:
    """Of another character's store: its feelings, and what the whole household goes by."""
    news = {
        target: shared
        for target, entry in news_in(store, facts, since).items()
        if (shared := {name: entry[name] for name in ("pinned", PROFILE) if name in entry})
    }
    for target in store:
        entry = entry_of(store, target) or {}
        updated = instant(entry)
        feelings = {name: value for name, value in entry.items() if name in HEADLINE}
        if feelings and updated is not None and updated >= since:
            news[target] = feelings | news.get(target, {})
    return news
