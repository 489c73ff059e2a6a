"""What taking a change back does to entries that may have changed again since."""

from collections.abc import Iterable

from .entry import (
    FACT_LISTS,
    PRIVATE,
    STAMP,
    Entry,
    as_list,
    entry_of,
    texts_in,
    without,
    without_stamp,
)
from .merge import merge_entry
from .sieve import NOTHING, Sieve, fingerprints_of
from .until import fact_key, without_facts
from .version import Entries, same


def taken_back(
    present: Entry | None, before: Entry | None, after: Entry | None, is_a_merge: bool
) -> tuple[Entry | None, list[str]]:
    """The entry, or None if it goes, and the fields in which a later change stays."""
    entry, kept = merge_entry(
        without_stamp(present), without_stamp(before), without_stamp(after), False
    )
    if not is_a_merge:  # there, `handed_back` follows the items that have moved
        brought = _facts(after) - _facts(before)
        kept += [name for name in FACT_LISTS if brought & set(map(fact_key, texts_in(entry, name)))]
    was_dropped_since = present is None and after is not None
    if not entry and (before is None or was_dropped_since):
        return None, kept
    if present is not None and same(entry, without_stamp(present)):
        return present, kept
    if present and STAMP in present:
        entry[STAMP] = present[STAMP]
    # Fields keep their places, so that the board can take this as a patch.
    return {name: entry[name] for name in {**(present or {}), **entry} if name in entry}, kept


def handed_back(store: Entries, mover: str, holder: str, holder_before: Entry | None) -> Entries:
    """After a merge is undone, for what the mover brought and the holder has changed since.

    Facts that were pinned, made private or given a last day go back as they are now. One that both
    had stays with both, and is private with both if it has been made so.
    """
    restored, staying = entry_of(store, mover), entry_of(store, holder)
    if restored is None or staying is None:
        return store
    strays = (_facts(restored) - _facts(holder_before)) & _facts(staying)
    hushed = _facts(restored) & (_facts(staying, [PRIVATE]) - _facts(holder_before, [PRIVATE]))
    moved = strays | hushed
    restored = dict(restored)
    staying = _without_note(staying, restored.get("notes"), holder_before)
    for name in FACT_LISTS:
        copied = [item for item in texts_in(staying, name) if fact_key(item) in moved]
        if _facts(staying, [name]) & strays:
            staying[name] = without_facts(as_list(staying[name]), strays)
        if copied or _facts(restored, [name]) & moved:
            restored[name] = without_facts(as_list(restored.get(name)), moved) + copied
    store = store | {mover: restored, holder: staying}
    if holder_before is None and strays and not any(without_stamp(staying).values()):
        del store[holder]  # a renaming, with nothing left under the new id
    return store


def _without_note(entry: Entry, note: object, before: Entry | None) -> Entry:
    """The merge joined that note to the entry's, and later ones may have carried it along."""
    if not isinstance(entry.get("notes"), str):
        return dict(entry)
    left = Sieve(fingerprints_of([note])).sparing(before).value(entry["notes"])
    return without(entry, "notes") if left is NOTHING else entry | {"notes": left}


def _facts(entry: Entry | None, lists: Iterable[str] = FACT_LISTS) -> set[str]:
    return {fact_key(item) for name in lists for item in texts_in(entry or {}, name)}
