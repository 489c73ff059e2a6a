"""What `merge_from` does to two entries."""

from dataclasses import dataclass
from itertools import count
from typing import Any

from relations_store.store import MAX_STRING

from .delta import identity
from .entry import LISTS, PROFILE, STAMP, Entry, as_list
from .marks import fact_key, last_day
from .version import same


@dataclass(frozen=True)
class Folded:
    entry: Entry
    lost: Entry  # the old entry's values that gave way, for history to keep


def fold(old_id: str, old: Entry, new_id: str, new: Entry) -> Folded:
    """Lists are joined and both notes kept. Of any other two values, the new id's stays."""
    entry, lost = dict(new), {}
    for name, value in old.items():
        held = entry.get(name)
        if held is None or held == "":
            entry[name] = value
        elif name in (STAMP, "aliases") or value in (None, "") or same(value, held):
            continue
        elif name == PROFILE:
            entry[name] = _both_profiles(as_list(held), as_list(value))
        elif name in LISTS or (isinstance(held, list) and isinstance(value, list)):
            entry[name] = _joined(as_list(held), as_list(value))
        elif name == "notes":
            entry |= _both_notes(held, value, {**old, **entry})
        else:
            lost[name] = value
    # Aliases match exactly, so two that only look alike are both needed.
    aliases = [*as_list(new.get("aliases")), *as_list(old.get("aliases")), old_id]
    entry["aliases"] = list({identity(a): a for a in aliases if a != new_id}.values())
    return Folded(entry, lost)


def _joined(held: list[Any], others: list[Any]) -> list[Any]:
    """A fact that both have keeps its last day, if only one of them knows it."""
    dated = {_key(item): item for item in others if last_day(item)}
    known = set(map(_key, held))
    kept = [item if last_day(item) else dated.get(_key(item), item) for item in held]
    return kept + [item for item in others if _key(item) not in known]


def _both_profiles(held: list[Any], others: list[Any]) -> list[Any]:
    """The same words with another last day are the value of another time."""
    known = {(_key(item), last_day(item)) for item in held}
    return held + [item for item in others if (_key(item), last_day(item)) not in known]


def _key(item: Any) -> Any:
    return fact_key(item) if isinstance(item, str) else identity(item)


def _both_notes(held: Any, other: Any, taken: Entry) -> Entry:
    are_texts = isinstance(held, str) and isinstance(other, str)
    if are_texts and len(f"{held}\n{other}".encode()) <= MAX_STRING:
        return {"notes": f"{held}\n{other}"}
    return {next(name for n in count(2) if (name := f"notes ({n})") not in taken): other}
