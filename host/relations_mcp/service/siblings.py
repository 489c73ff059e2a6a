"""The one place where another character's memory is read, and so where its secrets stay behind."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..intake.parse import UnreadableError, parse
from ..model.audience import Audience, has_private, with_secrets_kept
from ..model.errors import RelationsError
from ..model.fact import Facts
from ..model.limits import check_text
from ..model.notices import Command, Notice
from ..model.store import STAMP, Entries, Stores, revision_of, without_stamp
from ..settings import Settings, shell_line
from ..storage.errors import DISK_ERRORS
from ..storage.files import Files, read_if_there
from ..storage.snapshot import last_state, snapshot


class _Ledgered(NamedTuple):
    store: Entries  # as its next call will find it
    facts: Facts
    public_stamps: dict[str, object]  # of the targets that have a secret


class Siblings:
    """For one call. Their files are only read, and each ledger at most once."""

    def __init__(self, settings: Settings) -> None:
        self.stores: Stores = {}
        self.notices: list[Notice] = []
        self._settings = settings
        self._copies = settings.sibling_copies()
        self._ledgered: dict[str, _Ledgered] = {}
        for character, path in self._copies.items():
            try:
                self._read(character, path)
            except UnreadableError:  # its text may quote a secret
                status = Command(shell_line(["relations", "status", "--character", character]))
                text = f"{path} can't be read, and is left out: "
                self.notices.append(Notice(text, status, " says why."))
            except (RelationsError, OSError) as error:
                self.notices.append(Notice(f"{path} can't be read, and is left out: {error}."))

    def facts_of(self, character: str) -> Facts:
        try:
            return self._with_ledger(character).facts
        except RelationsError:  # it has gone since its store was read
            return Facts()

    def _read(self, character: str, path: Path) -> None:
        check_text(character, "its folder's name")
        if (data := read_if_there(path)) is None:
            return
        store = parse(data).version.store
        # A stale editor's save may hold what has since been made private, or erased.
        theirs = replace(self._settings, character=character, copy_path=path)
        if last_state(theirs).current not in ("", revision_of(data)):
            store = self._with_ledger(character).store
        if any(map(has_private, store.values())):
            store = _as_others_see(store, self._with_ledger(character).public_stamps)
        self.stores[character] = store

    def _with_ledger(self, character: str) -> _Ledgered:
        if character not in self._ledgered:
            stamps = {}
            with snapshot(Files(self._copies[character])) as seen, suppress(*DISK_ERRORS):
                confided = [target for target, entry in seen.store.items() if has_private(entry)]
                if history := seen.history:
                    stamps = {target: history.public_stamp(target) for target in confided}
            self._ledgered[character] = _Ledgered(seen.store, seen.facts, stamps)
        return self._ledgered[character]


def _as_others_see(store: Entries, public_stamps: dict[str, object]) -> Entries:
    """Nor may a target's being there, or its `updated_at`, show that a secret was told."""
    # A file that no call has taken in yet may have a secret in a public list too.
    public = Audience.OUTSIDER.store(with_secrets_kept({}, store))
    for target in public:
        if has_private(store[target]):
            stamp = public_stamps.get(target)
            public[target] = without_stamp(public[target]) | ({STAMP: stamp} if stamp else {})
    return public
