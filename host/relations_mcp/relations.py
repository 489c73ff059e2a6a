"""One character's relations: the object behind the tools and the CLI."""

import math
import sqlite3
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from .board.policy import BoardPolicy
from .board.port import Port, open_port
from .board.status import Status, examine
from .content.delta import Event
from .content.entry import STAMP, Entry, entry_of
from .content.limits import check_id, check_text
from .content.paging import Household
from .content.parse import parse
from .content.search import matching
from .content.text import listing, lookalike_notice
from .content.update import Update
from .content.version import EMPTY, Entries, Version
from .disk import importing
from .disk.disk import Disk, parse_unledgered
from .disk.files import files_of, read_if_there
from .disk.forget import forget
from .disk.history import Source
from .disk.ledger import DamagedLedgerError
from .disk.undo import undo
from .errors import RelationsError
from .pairing import Pairing
from .session import Call, DiskError, Outcome, T
from .settings import Settings


class Relations:
    def __init__(
        self,
        settings: Settings,
        source: Source,
        terms: BoardPolicy,
        connect: Callable[[str, Path], Port] = open_port,
    ) -> None:
        self.settings = settings
        self.files = files_of(settings.copy_path)
        self._owner_id = settings.owner_id
        self._source = source
        self._terms = terms
        self._connect = connect

    def read(self) -> Outcome[Version]:
        if self._is_new():
            return Outcome(EMPTY, [])
        try:
            return self._call(lambda disk: disk.current)
        except DiskError as error:
            try:  # a disk that takes no writes can still be read
                data = self.files.read_copy()
            except OSError:
                raise error from None
            return Outcome(parse_unledgered(self.files, data).version, [str(error)])

    def find(self, target_id: str, about_me: bool, query: str) -> Outcome[Household]:
        """By character: its own store, then the others' host copies, narrowed as asked."""
        own = self.read()
        stores, notices = {self.settings.character: own.value.store}, own.notices
        if target_id and not about_me and target_id not in own.value.store:
            notices += lookalike_notice(target_id, own.value.store)
        for character, path in self.settings.sibling_copies().items():
            try:
                check_text(character, "its folder's name")
                if (data := read_if_there(path)) is not None:
                    stores[character] = parse(data).version.store
            except (RelationsError, OSError) as error:
                notices.append(f"{path} can't be read, and is left out: {error}.")
        return Outcome(self._narrowed(stores, target_id, about_me, query), notices)

    def _narrowed(self, stores: Household, target_id: str, about_me: bool, query: str) -> Household:
        me = self.settings.character
        if about_me:
            wanted = {name: me for name in stores if name != me and target_id in ("", name)}
        elif target_id == "self":  # another character's `self` is someone else
            wanted = {me: target_id}
        else:
            wanted = {name: self.resolve(target_id, store) for name, store in stores.items()}
        if about_me or target_id:
            stores = {name: {t: stores[name][t]} for name, t in wanted.items() if t in stores[name]}
        if query.strip():
            stores = {name: found for name in stores if (found := matching(stores[name], query))}
        return stores

    def resolve(self, target: str, store: Entries) -> str:
        """`owner` means OWNER_ID, unless the store has an `owner` already."""
        return self._owner_id if target == "owner" and target not in store else target

    def update(self, update: Update) -> Outcome[tuple[str, Entry]]:
        def change(disk: Disk) -> tuple[str, Entry]:
            store = disk.current.store
            target = self.resolve(update.target_id, store)
            remarks = [] if target in store else lookalike_notice(target, store)
            entry = update.apply(entry_of(store, target) or {}, remarks)
            if update.gives_anything:
                disk.save(disk.stamp({**store, target: entry}, [target]), self._source)
            elif target not in store:
                disk.save({**store, target: entry}, self._source)
            disk.notices.extend(remarks)
            return target, entry_of(disk.current.store, target) or {}

        return self._call(change)

    def clear(self, target_id: str, field: str) -> Outcome[tuple[str, bool]]:
        check_id(target_id, "target_id")
        check_text(field, "field")

        def change(disk: Disk) -> tuple[str, bool]:
            store = disk.current.store
            target = self.resolve(target_id, store)
            entry = dict(entry_of(store, target) or {})
            if field == STAMP or field not in entry:
                return target, False
            del entry[field]
            disk.save(disk.stamp({**store, target: entry}, [target]), self._source)
            return target, True

        return Outcome((target_id, False), []) if self._is_new() else self._call(change)

    def forget(self, target_id: str) -> Outcome[tuple[str, bool]]:
        check_text(target_id, "target_id")

        def change(disk: Disk) -> tuple[str, bool]:
            target = self.resolve(target_id, disk.current.store)
            return target, forget(disk, target)

        return Outcome((target_id, False), []) if self._is_new() else self._call(change)

    def history(
        self, target_id: str | None, field: str | None, limit: int | None
    ) -> Outcome[list[Event]]:
        """Newest first."""
        check_text(target_id or "", "target_id")

        def look(disk: Disk) -> list[Event]:
            target = self.resolve(target_id, disk.current.store) if target_id else None
            events = (event for row in disk.history.rows(target) for event in row.events())
            return list(islice((e for e in events if not field or e.get("field") == field), limit))

        return Outcome([], []) if self._is_new() else self._call(look)

    def undo(self, change_id: int | None) -> Outcome[tuple[int, list[Event]]]:
        """Returns the id of the change undone, and what undoing it did."""
        if self._is_new():
            raise RelationsError("There is no change to undo.")

        def change(disk: Disk) -> tuple[int, list[Event]]:
            before = disk.current.store
            undone = undo(disk.history, before, change_id)
            touched = [t for t, entry in undone.store.items() if before.get(t) is not entry]
            own_id = disk.ledger.state.last_change + 1
            disk.save(disk.stamp(undone.store, touched), self._source, undoes=undone.change)
            if undone.overtaken:
                disk.notices.append(f"Changed again since, and kept: {listing(undone.overtaken)}.")
            return undone.change, [e for r in disk.history.rows(change=own_id) for e in r.events()]

        return self._call(change)

    def import_file(
        self, path: Path, encoding: str | None, *, replaces: bool, dry_run: bool
    ) -> Outcome[list[Event]]:
        """Returns what changed, or would."""
        parsed = importing.read(path, encoding)
        incoming, files = parsed.version.store, self.files
        notices = [f"{path} has {parsed.repair}."] if parsed.repair else []
        if dry_run:
            try:
                return Outcome(importing.preview(files, incoming, replaces, notices), notices)
            except (OSError, sqlite3.Error, DamagedLedgerError) as error:
                raise DiskError(f"Can't read {files.copy} or its ledger: {error}.") from error

        def prepare(disk: Disk) -> None:
            if replaces or path.resolve() == files.copy:
                importing.make_way(disk)

        def change(disk: Disk) -> list[Event]:
            disk.notices.extend(notices)
            return importing.apply(disk, incoming, replaces, self._source)

        return self._run(change, self._patient_terms(), prepare)

    def sync(self) -> Outcome[None]:
        """Takes as long as the transfer needs."""
        if self._is_new():
            return Outcome(None, [])
        return self._run(lambda disk: None, self._patient_terms())

    def pair(self, pairing: Pairing | None) -> Outcome[None]:
        def change(disk: Disk) -> None:
            disk.ledger.state.pairing = pairing
            disk.ledger.state.silent_port = ""
            disk.ledger.commit()

        return self._run(change, terms=None)

    def pairing(self) -> Outcome[Pairing | None]:
        if not self.files.ledger.exists():
            return Outcome(None, [])
        return self._run(lambda disk: disk.ledger.state.pairing, terms=None)

    def status(self) -> Status:
        return examine(self.settings, self.files, self.connect)

    def connect(self, port: str) -> Port:
        return self._connect(port, self.files.sim_flash)

    def _call(self, action: Callable[[Disk], T]) -> Outcome[T]:
        def act(disk: Disk) -> T:
            # A shell seldom has the OWNER_ID of .mcp.json, and would make a second owner.
            if self._source == "Claude":
                disk.ledger.state.owner_id = self.settings.owner_id
            elif self.settings.owner_id == "owner":
                self._owner_id = disk.ledger.state.owner_id
            return action(disk)

        return self._run(act, self._terms)

    def _run(
        self,
        action: Callable[[Disk], T],
        terms: BoardPolicy | None,
        prepare: Callable[[Disk], None] = lambda disk: None,
    ) -> Outcome[T]:
        return Call(self.settings, self.files, self.connect, terms, action, prepare).run()

    def _patient_terms(self) -> BoardPolicy:
        return replace(self._terms, seconds=math.inf)

    def _is_new(self) -> bool:
        """Whether there is nothing to work on. A mistyped name must not create a folder."""
        try:
            return not (
                self.settings.port or self.files.copy.exists() or self.files.ledger.exists()
            )
        except OSError:
            return False  # the call will say what is wrong with the folder
