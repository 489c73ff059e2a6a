"""A pin may be the copy of an item in another list. The two are one plan, with one last day."""

from datetime import date
from typing import Any

from .entry import PUBLIC_LISTS, Entry, as_list, texts_in
from .marks import fact_key, last_day, with_until


def with_pins_in_step(before: Entry, after: Entry) -> Entry:
    """A new pin takes its item's day, and a new day for either goes to both."""
    pins = texts_in(after, "pinned")
    if not pins:
        return after
    held = {item for name in PUBLIC_LISTS for item in texts_in(before, name)}
    dated = [item for name in PUBLIC_LISTS for item in texts_in(after, name) if last_day(item)]
    new_pins = set(pins).difference(texts_in(before, "pinned"))
    days = _days_of(dated, among=new_pins)
    days |= _days_of([item for item in dated if item not in held], among=set(pins))
    entry = dict(after)
    for name in PUBLIC_LISTS if days else ():
        items = as_list(after.get(name))
        if (in_step := [_on_its_day(item, days) for item in items]) != items:
            entry[name] = in_step
    return entry


def _days_of(items: list[str], among: set[str]) -> dict[str, date]:
    """By fact, for those items that are the same fact as one of the pins `among`."""
    facts = set(map(fact_key, among))
    return {fact_key(i): day for i in items if fact_key(i) in facts and (day := last_day(i))}


def _on_its_day(item: Any, days: dict[str, date]) -> Any:
    day = days.get(fact_key(item)) if isinstance(item, str) else None
    return with_until(item, day) if day and day != last_day(item) else item
