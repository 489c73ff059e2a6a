"""What `since` means, and what is new since then."""

import re
from datetime import datetime

from ..errors import RelationsError
from ..memory.entry import STAMP, entry_of, instant, iso
from ..memory.text import clip, item_key
from ..memory.version import Entries
from ..notices import Notice
from .dates import Dates
from .order import HEADLINE

_AGE = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])(?:ec|econd|in|inute|our|ay|eek)?s?(?: ago)?")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 24 * 3600, "w": 7 * 24 * 3600}


def moment(since: str, now: float) -> float | None:
    """The time that `since` names, local unless it has an offset; None if it is blank."""
    if not (text := item_key(since)):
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


def news_in(store: Entries, dates: Dates, since: float) -> Entries:
    """The values that were learned since then, or given a new last day."""
    news: Entries = {}
    for target in store:
        for name, value in (entry_of(store, target) or {}).items():
            if isinstance(value, list):
                if items := dates.changed_since(target, name, value, since):
                    news.setdefault(target, {})[name] = items
            elif name != STAMP and dates.changed_since(target, name, [value], since):
                news.setdefault(target, {})[name] = value
    return news


def feelings_since(store: Entries, since: float) -> Entries:
    """For another character's store, whose history is its own."""
    news = {}
    for target in store:
        entry = entry_of(store, target) or {}
        updated = instant(entry)
        feelings = {name: value for name, value in entry.items() if name in HEADLINE}
        if feelings and updated is not None and updated >= since:
            news[target] = feelings
    return news
