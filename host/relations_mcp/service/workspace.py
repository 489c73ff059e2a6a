"""One character's memory as an operation sees it: the current store, its history, and `commit`.

Every new version of the store is committed here, whoever made it. Changes to `state` wait for the
next save, and land in the ledger together with it.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import BaseFileLock

from ..intake import pull
from ..intake.matcher import written_at
from ..intake.merge import Intake
from ..intake.parse import Parsed, UnreadableError, parse
from ..model import ids
from ..model.change import Change, Source
from ..model.errors import RelationsError
from ..model.event import Event
from ..model.fact import Facts
from ..model.household import USUAL_ID, Owner
from ..model.limits import check_id
from ..model.notices import Command, Notice, Part, Rollback
from ..model.store import Entries, Version, entry_of, instant, now
from ..settings import Settings
from ..storage.aside import Aside
from ..storage.files import Files
from ..storage.history import History
from ..storage.host_copy import HostCopy, parse_unledgered
from ..storage.ledger import Ledger
from ..storage.screening import intake_of_edit, screen, with_former_secrets_kept
from ..storage.state import State


class Workspace:
    # These hold while it is open:
    current: Version
    state: State
    ledger: Ledger
    host_copy: HostCopy
    last_change_before_call: int

    def __init__(self, settings: Settings, files: Files, source: Source) -> None:
        self.settings = settings
        self.source = source
        self.files = files
        self.aside = Aside(self.files)
        self.notices: list[Notice] = []
        self.own_events: list[Event] = []  # what this call has committed for its caller
        self.has_saved_a_change = False

    @contextmanager
    def opened(self, lock: BaseFileLock) -> Iterator[None]:
        """With any outside edit of the host copy taken in."""
        self._lock = lock
        self._open_ledger()
        try:
            self._take_in_edits()
            yield
        finally:
            self.ledger.close()
            del self.host_copy  # it refers back to this, which would keep the stores in memory

    @contextmanager
    def letting_others_in(self) -> Iterator[None]:
        """For a long wait. Afterwards `current` and `state` may have moved on."""
        self.save_state()
        self.ledger.close()
        self._lock.release()
        try:
            yield
        finally:
            self._lock.acquire()
            self._open_ledger()
            self._take_in_edits()

    @property
    def store(self) -> Entries:
        return self.current.store

    def facts(self) -> Facts:
        return self.ledger.held_facts(self.state)

    @property
    def history(self) -> History:
        return self.ledger.history

    @property
    def owner(self) -> Owner:
        """A shell or a new computer seldom has OWNER_ID, and must not make a second owner."""
        return self.settings.given_owner.or_else(self.state.owner)

    @property
    def owner_id(self) -> str:
        return self.owner.id

    @property
    def knows_owner(self) -> bool:
        """If not, the board may know, and is not to be told otherwise."""
        return bool(self.settings.given_owner.id) or self.state.owner_id != USUAL_ID

    def adopt_owner(self, owner_id: str | None) -> None:
        """Take the board's word, if it has one that can be an id."""
        with suppress(RelationsError):
            check_id(owner_id or "", "The board's owner")
            self.note(owner_id=owner_id)

    def resolve(self, target_id: str) -> str:
        return ids.resolve(self.store, target_id, self.owner_id)

    @property
    def reclaimed_dir(self) -> Path:
        """Where this character's file went, if its board was ever taken from it."""
        return self.settings.reclaimed_dir(self.settings.character)

    def commit(
        self, change: Change, source: Source | None = None, *, is_an_erasure: bool = False
    ) -> Event | None:
        """The one commit. Returns the change's event, unless it changed nothing.

        `source` is for a change that is not this call's own, and so can't be refused. An eraser
        has taken its rows out already, and history learns nothing of them.
        """
        before = change.store if is_an_erasure else self.store
        if not source:
            ids.check_ids(before, change.store, self.owner_id)
        number = self.state.last_change + 1
        store, self.state = self.ledger.record(before, change, source or self.source, self.state)
        event = self.history.event(number)
        if is_an_erasure:
            self.note(last_change_before_forget=self.state.last_change, is_forget_unfinished=True)
        self._save_or_take_in_edits(store)
        if not source:
            self.has_saved_a_change = True
            self.own_events += [event] if event else []
        return event

    def commit_pull(self, intake: Intake) -> None:
        if not self.store and not self.state.last_change:  # a new host takes the memory as it is
            self.state = self.ledger.adopt(intake.theirs, self.state)
            self.note(has_moved_by_board=bool(intake.theirs))
            self._save_or_take_in_edits(intake.theirs)
            return
        intake = with_former_secrets_kept(self.ledger, pull.FILE, intake)
        self.say(*intake.notices)
        # A program on the board has no clock: only another computer's stamp dates what is new.
        theirs = {t: e for t, e in intake.theirs.items() if self._has_anothers_stamp(t, intake)}
        change = replace(intake.as_change(), written_at=written_at(theirs, intake.store))
        self.commit(change, "board")

    def _has_anothers_stamp(self, target: str, intake: Intake) -> bool:
        at, ours = (instant(entry_of(store, target)) for store in (intake.theirs, self.store))
        return at is not None and at != ours and not self.ledger.stamps.was_stamped(target, at)

    def replace_ledger(self, other: Ledger) -> None:
        """And the store with it. A kill leaves both as they were, or both replaced."""
        self.host_copy.save_with_ledger(other)
        self.has_saved_a_change = True
        self.ledger.close()
        self._open_ledger()
        self._take_in_edits()
        self.host_copy.discard_stale_temp()

    def wipe_leftovers(self) -> None:
        """Erased text stays in the ledger's free pages, and perhaps in a temp file, until this."""
        self.host_copy.discard_stale_temp()
        self.save_state()
        self.ledger.vacuum()
        self.save_state(is_forget_unfinished=False)

    def note(self, **fields: Any) -> None:
        """Change those fields of `state`."""
        self.state = replace(self.state, **fields)

    def save_state(self, **fields: Any) -> None:
        self.note(**fields)
        self.ledger.commit(self.state)

    def remark(self, *texts: str) -> None:
        self.notices += map(Notice, texts)

    def say(self, *notices: Notice) -> None:
        for notice in notices:
            kept = Notice(*map(self._set_aside, notice.parts), kind=notice.kind)
            self.notices.append(kept.with_commands(self.settings.command))

    def _set_aside(self, part: Part) -> Part:
        if not isinstance(part, Rollback):
            return part
        path = self.aside.keep(part.kind, Version.of(part.store).data)
        return Command(self.settings.command("import", path, options=["--replace"]))

    def keep_original(self, name: Path | str, parsed: Parsed, data: bytes) -> None:
        """Keep bytes that say more than their store does."""
        if parsed.repair:
            path = self.aside.keep("original", data)
            text = f"{name} had {parsed.repair}. It is kept as it was at "
            self.notices.append(Notice(text, path, "."))

    def _open_ledger(self) -> None:
        if not self.files.ledger.exists():
            parse_unledgered(self.files, self.files.read_copy())  # a refusal leaves no new files
        self.ledger = Ledger.open(self.files)
        self.files.follow_the_copys_mode()
        self.host_copy = HostCopy(self.files, self.ledger, self.remark)
        self.state = self.ledger.state
        self.last_change_before_call = self.state.last_change
        self._remember_owner()

    def _remember_owner(self) -> None:
        """Claude's settings have the last word. A shell's only fill what is missing."""
        owner, remembered = self.owner, self.state.owner
        if self.source != "Claude" and remembered.id != USUAL_ID:
            owner = remembered.or_else(owner)
        if owner.id != remembered.id:
            self.note(former_owner_id=remembered.id)
        self.note(owner_id=owner.id, owner_name=owner.name)

    def _save(self, store: Entries) -> bool:
        """False if an editor saved in the middle of it."""
        try:
            return self.host_copy.save(Version.of(store), self.state)
        finally:
            self.ledger.roll_back()  # of a refused save, nothing may reach a later commit
            self.state = self.ledger.state
            self.current = self.ledger.current

    def _save_or_take_in_edits(self, store: Entries) -> None:
        if not self._save(store):
            self._take_in_edits()

    def _take_in_edits(self) -> None:
        self.current = self.ledger.current
        while self.host_copy.is_edited() and not self._take_in_copy():
            pass

    def _take_in_copy(self) -> bool:
        """False if the copy changed again meanwhile."""
        path, data = self.files.copy, self.host_copy.data
        if not self.state.current:
            parsed = parse_unledgered(self.files, data)
            self.keep_original(path, parsed, data or b"")
            self.state = self.ledger.adopt(parsed.version.store, self.state)
            return self._save(parsed.version.store)
        try:
            parsed = parse(data or b"")
        except UnreadableError as error:
            return self._rebuild_copy(error)
        edited = screen(self.ledger, parsed.version.store)
        if not edited.had_erased_text:
            self.keep_original(path, parsed, data or b"")
        intake = intake_of_edit(self.ledger, str(path), edited, self.host_copy.last_change)
        self.say(*intake.notices)
        # Days may pass before a call, and a typed "tomorrow" leans on the day of its saving.
        saved_at = self.history.time_of_edit(now() - self.files.age_of_copy())
        change = replace(intake.as_change(), saved=intake.theirs, at=saved_at)
        store, self.state = self.ledger.record(self.store, change, "hand edit", self.state)
        return self._save(store)

    def _rebuild_copy(self, error: UnreadableError) -> bool:
        path, data = self.files.copy, self.host_copy.data
        if not self.host_copy.stays_as_read():
            return False
        if data is None:
            self.remark(f"{path} was missing and was rebuilt from the ledger.")
        else:
            kept = self.aside.keep_file("unreadable", path, data)
            text = f"{path} could not be read ({error}), is set aside at "
            self.notices.append(Notice(text, kept, ", and was rebuilt from the ledger."))
        return self._save(self.store)
