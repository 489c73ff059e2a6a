"""Holds a version from outside against the ledger: what was erased stays out of it, and what
was private stays so.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from ..intake import hand_edit
from ..intake.merge import Intake
from ..model.audience import is_private
from ..model.delta import Placed, deltas_between
from ..model.ids import aliases_of
from ..model.marks import fact_key
from ..model.notices import Notice
from ..model.sameness import Fingerprint, Fingerprints, fingerprints_of, items_and_values
from ..model.store import (
    PRIVATE,
    PUBLIC_LISTS,
    STAMP,
    Entries,
    Entry,
    as_list,
    entry_of,
    instant,
    texts_in,
)
from ..model.text import listing
from .ledger import Ledger


@dataclass(frozen=True)
class Screened:
    store: Entries  # without erased items, but still with the forgotten entries
    forgotten: set[str]
    had_erased_items: bool

    @property
    def left(self) -> Entries:
        return {t: entry for t, entry in self.store.items() if t not in self.forgotten}

    @property
    def had_erased_text(self) -> bool:
        return bool(self.forgotten) or self.had_erased_items

    def notices(self, name: str) -> list[Notice]:
        text = (
            f"{name} held text that was erased, which was left out. To store it again on purpose, "
            "give it in an update."
        )
        return [Notice(text)] if self.had_erased_items else []


def screen(ledger: Ledger, offered: Entries, known_to_author: Entries | None = None) -> Screened:
    """An item passes if its author must have seen it go, and so means to tell it again.

    `known_to_author` is a version without any erased text that the author is known to have had.
    """
    forgotten = ledger.stamps.forgotten_in(offered)
    store, had_erased_items = offered, False
    for target in offered.keys() - forgotten:
        if known_to_author is not None and _follows_on(ledger, target, offered, known_to_author):
            continue
        screened = _without_erased_items(ledger, store, target)
        if _is_shell_of_forgotten(ledger, offered, screened, target):
            forgotten.add(target)
        elif screened is not store:
            store, had_erased_items = screened, True
    return Screened(store, forgotten, had_erased_items)


def intake_of_edit(ledger: Ledger, name: str, edited: Screened, last_change_in_copy: int) -> Intake:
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
    return with_former_secrets_kept(ledger, name, intake).saying(*edited.notices(name))


def with_former_secrets_kept(
    ledger: Ledger, name: str, intake: Intake, *, may_disclose: bool = True
) -> Intake:
    """An old file may hold a secret, or an earlier wording of it, in a public list. That goes into
    `private`. Whoever `may_disclose` does so by moving the very item out of there."""
    ours, store = ledger.current.store, dict(intake.store)
    moved = []
    for target, delta in deltas_between(ours, intake.store).items():
        entry = entry_of(store, target) or {}
        harmless = _keys_in(entry_of(ours, target) or {}, PUBLIC_LISTS) | _keys_in(entry, [PRIVATE])
        if may_disclose:
            harmless.update(_texts_by_key(delta.went(), is_private))
        came = _texts_by_key(delta.came(), lambda field: field in PUBLIC_LISTS)
        ids = [target, *aliases_of(store, target)]
        people = set().union(*map(ledger.facts.people.ever_called, ids))
        doubtful = [text for key, text in came.items() if key not in harmless]
        if secrets := [text for text in doubtful if ledger.facts.has_been_private(text, people)]:
            store[target] = entry | {PRIVATE: [*as_list(entry.get(PRIVATE)), *secrets]}
            moved.append(target)
    if not moved:
        return intake
    text = f"{name} held in the open what has been private, on {listing(moved)}. It stays private."
    return replace(intake, store=store).saying(Notice(text))


def _keys_in(entry: Entry, lists: Iterable[str]) -> set[str]:
    return {fact_key(text) for name in lists for text in texts_in(entry, name)}


def _texts_by_key(
    values: Iterable[tuple[str, Placed]], is_wanted: Callable[[str], bool]
) -> dict[str, str]:
    """Of the fields that are wanted."""
    wanted = (placed.value for field, placed in values if is_wanted(field))
    return {fact_key(value): value for value in wanted if isinstance(value, str)}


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
        erased = ledger.erased_items.fingerprints(name, seen_change)
        unseen |= erased.sparing(entry_of(ours, name)).marks
    return Fingerprints(unseen).sparing(entry_of(ours, target)).store(store, target)


def _is_shell_of_forgotten(
    ledger: Ledger, offered: Entries, screened: Entries, target: str
) -> bool:
    """Without a stamp, or under a new id, a forgotten entry is known by having no new text."""
    entry = entry_of(screened, target) or {}
    ids = aliases_of(offered, target)
    if instant(entry) is None:
        ids.append(target)
    return (
        target not in ledger.current.store
        and any(map(ledger.stamps.has_tombstone, ids))
        and not fingerprints_of(items_and_values(entry.items()))
    )
