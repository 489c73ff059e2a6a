"""What taking a change back does to entries that may have changed again since."""

from collections.abc import Iterable

from ..intake.merge import merge_entry
from ..model.entry import (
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
from ..model.fingerprints import NOTHING, Sieve, fingerprints_of
from ..model.marks import fact_key, without_facts
from ..model.version import Entries, same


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
    restored = entry_of(store, mover)
    held = entry_of(store, holder)
    if restored is None or held is None:
        return store
    only_the_movers = _facts(restored) - _facts(holder_before)
    strays = only_the_movers & _facts(held)
    new_secrets = _facts(held, [PRIVATE]) - _facts(holder_before, [PRIVATE])
    changed = strays | (new_secrets & _facts(restored))

    staying = _without_note(held, restored.get("notes"), holder_before)
    for name in FACT_LISTS:
        if _facts(staying, [name]) & strays:
            staying[name] = without_facts(as_list(staying[name]), strays)
    store = store | {mover: _as_held(restored, changed, held), holder: staying}
    was_a_renaming = holder_before is None
    if was_a_renaming and strays and not any(without_stamp(staying).values()):
        del store[holder]
    return store


def _as_held(entry: Entry, facts: set[str], held: Entry) -> Entry:
    """The entry, with those facts in the lists and words that they have in `held`."""
    entry = dict(entry)
    for name in FACT_LISTS:
        copied = [item for item in texts_in(held, name) if fact_key(item) in facts]
        if copied or _facts(entry, [name]) & facts:
            entry[name] = without_facts(as_list(entry.get(name)), facts) + copied
    return entry


def _without_note(entry: Entry, note: object, before: Entry | None) -> Entry:
    """The merge joined that note to the entry's, and later ones may have carried it along."""
    if not isinstance(entry.get("notes"), str):
        return dict(entry)
    left = Sieve(fingerprints_of([note])).sparing(before).value(entry["notes"])
    return without(entry, "notes") if left is NOTHING else entry | {"notes": left}


def _facts(entry: Entry | None, lists: Iterable[str] = FACT_LISTS) -> set[str]:
    return {fact_key(item) for name in lists for item in texts_in(entry or {}, name)}
