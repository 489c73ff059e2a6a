"""Which items one server's Claude can't know of, so that its `replace` leaves them alone.

An item is unread from when another writer adds it until a read shows it. What was in the host copy
when the server started counts as read: a brief is made of that, and a resumed conversation may have
read it through an earlier server.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import product

from ..intake.parse import parse
from ..model.aliases import aliases_of
from ..model.entry import LISTS, entry_of, texts_in
from ..model.errors import RelationsError
from ..model.fact import Fact
from ..model.version import Entries, Version
from .workings import Workings

_Unread = dict[tuple[str, str], set[str]]  # by target and list


class Reader:
    def __init__(self, copy_at_start: bytes | None) -> None:
        self._data = copy_at_start
        self._store: Entries | None = None  # parsed only if someone else has written since
        self._unread: _Unread = {}
        self.workings = Workings()

    def unread(self, target: str) -> dict[str, set[str]]:
        return {name: self._unread.get((target, name), set()) for name in LISTS}

    def follow_merges(self, merged: Mapping[str, str]) -> None:
        """What was unread under an old id is unread under the new one."""
        for (old, new), name in product(merged.items(), LISTS):
            if items := self._unread.get((old, name)):
                self._unread = self._unread | {(new, name): items | self.unread(new)[name]}

    def finds(self, version: Version) -> None:
        """At the start of a call. Whatever is new in it is another writer's."""
        if version.data != self._data:
            self._unread = self._with_additions(self._earlier_store(), version.store)
        self.leaves(version)

    def leaves(self, version: Version) -> None:
        """At the end of a call. Whatever is new in it is this server's own."""
        self._store = version.store
        if version.data == self._data:
            return
        self._data = version.data
        self._unread = {
            (target, name): still_held
            for (target, name), items in self._unread.items()
            if (still_held := items & _items(version.store, target, name))
        }

    def is_shown(self, shown: Iterable[Fact]) -> None:
        """Those are facts that a reply has shown."""
        texts = {(fact.field, fact.value) for fact in shown if isinstance(fact.value, str)}
        for (_, name), items in self._unread.items():
            items -= {item for item in items if (name, item) in texts}

    def _with_additions(self, earlier: Entries, later: Entries) -> _Unread:
        unread = dict(self._unread)  # a read in another thread may be going through the old one
        changed = [target for target in later if later[target] != earlier.get(target)]
        for target, name in product(changed, LISTS):
            old_id = _earlier_id(target, earlier, later)
            added = _items(later, target, name) - _items(earlier, old_id, name)
            if items := unread.get((old_id, name), set()) | added:
                unread[target, name] = items
        return unread

    def _earlier_store(self) -> Entries:
        if self._store is None and self._data:
            with suppress(RelationsError):
                return parse(self._data).version.store
        return self._store or {}


def _earlier_id(target: str, earlier: Entries, later: Entries) -> str:
    """Its own, unless it has been renamed."""
    if target in earlier:
        return target
    return next((alias for alias in aliases_of(later, target) if alias in earlier), target)


def _items(store: Entries, target: str, *names: str) -> set[str]:
    entry = entry_of(store, target) or {}
    return {item for name in names for item in texts_in(entry, name)}
