"""Holds a version from outside against the ledger: what was erased stays out of it."""

from dataclasses import dataclass
from functools import partial

from ..intake import hand_edit
from ..intake.outside import Advice, Intake
from ..model.aliases import aliases_of
from ..model.entry import STAMP, entry_of, instant
from ..model.fingerprints import Fingerprint, Sieve, fingerprints_of, items_and_values
from ..model.version import Entries
from .ledger import Ledger


@dataclass(frozen=True)
class Sifted:
    store: Entries  # without erased items, but still with the forgotten entries
    forgotten: set[str]
    had_erased_items: bool

    @property
    def left(self) -> Entries:
        return {t: entry for t, entry in self.store.items() if t not in self.forgotten}

    @property
    def had_erased_text(self) -> bool:
        return bool(self.forgotten) or self.had_erased_items

    def advice(self, name: str) -> list[Advice]:
        text = (
            f"{name} held text that was erased, which was left out. To store it again on purpose, "
            "give it in an update."
        )
        return [Advice(text)] if self.had_erased_items else []


def sift(ledger: Ledger, offered: Entries, known_to_author: Entries | None = None) -> Sifted:
    """An item passes if its author must have seen it go, and so means to tell it again.

    `known_to_author` is a version without any erased text that the author is known to have had.
    """
    forgotten = ledger.stamps.forgotten_in(offered)
    store, had_erased_items = offered, False
    for target in offered.keys() - forgotten:
        if known_to_author is not None and _follows_on(ledger, target, offered, known_to_author):
            continue
        sifted = _without_erased_items(ledger, store, target)
        if _is_shell_of_forgotten(ledger, offered, sifted, target):
            forgotten.add(target)
        elif sifted is not store:
            store, had_erased_items = sifted, True
    return Sifted(store, forgotten, had_erased_items)


def intake_of_edit(ledger: Ledger, name: str, edited: Sifted, last_change_in_copy: int) -> Intake:
    """What the store becomes with a host copy that some editor has saved."""
    ours, history = ledger.current.store, ledger.history
    past = hand_edit.Past(
        partial(history.versions, ours),
        ledger.stamps.was_stamped,
        history.change_that_gave,
        history.is_trimmed(),
        ledger.state.last_change,
        last_change_in_copy,
    )
    intake = hand_edit.take_in_saved(name, ours, edited.store, past, edited.forgotten)
    return intake.saying(*edited.advice(name))


def _follows_on(ledger: Ledger, target: str, offered: Entries, known: Entries) -> bool:
    """False for an entry that has been put back to one of our older versions."""
    at = instant(entry_of(offered, target))
    if at == instant(entry_of(known, target)):
        return True
    return at is not None and not ledger.stamps.was_stamped(target, at)


def _without_erased_items(ledger: Ledger, store: Entries, target: str) -> Entries:
    """Its aliases count too: another computer may have merged or renamed the person."""
    ids = list(filter(ledger.erased_items.has_any, [target, *aliases_of(store, target)]))
    if not ids:
        return store
    ours = ledger.current.store
    stamp = (entry_of(store, target) or {}).get(STAMP)
    seen_change = ledger.history.change_that_issued(target, stamp)
    unseen: set[Fingerprint] = set()
    for name in ids:
        erased = ledger.erased_items.sieve(name, seen_change)
        unseen |= erased.sparing(entry_of(ours, name)).fingerprints
    return Sieve(unseen).sparing(entry_of(ours, target)).store(store, target)


def _is_shell_of_forgotten(ledger: Ledger, offered: Entries, sifted: Entries, target: str) -> bool:
    """Without a stamp, or under a new id, a forgotten entry is known by having no new text."""
    entry = entry_of(sifted, target) or {}
    ids = aliases_of(offered, target)
    if instant(entry) is None:
        ids.append(target)
    return (
        target not in ledger.current.store
        and any(map(ledger.stamps.has_tombstone, ids))
        and not fingerprints_of(items_and_values(entry.items()))
    )
