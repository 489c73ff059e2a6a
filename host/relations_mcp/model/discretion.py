"""A fact that is private stands in no other list, where the other characters would read it."""

from .entry import PRIVATE, PUBLIC_LISTS, Entry, as_list, entry_of, texts_in
from .marks import fact_key, without_facts
from .version import Entries


def with_secrets_kept(before: Entries, after: Entries) -> Entries:
    """Merges, imports and editors each join two sides that may disagree on that."""
    changed = [target for target in after if after[target] is not before.get(target)]
    entries = {target: entry_of(after, target) or {} for target in changed}
    return after | {t: _kept(entry) for t, entry in entries.items() if entry.get(PRIVATE)}


def _kept(entry: Entry) -> Entry:
    secrets = set(map(fact_key, texts_in(entry, PRIVATE)))
    kept = dict(entry)
    for name in PUBLIC_LISTS:
        items = as_list(entry.get(name))
        public = without_facts(items, secrets)
        if len(public) < len(items):
            kept[name] = public
    return kept
