"""The frame around every call: lock, take in edits, reconcile with the board, act, send.

Only a session changes the ledger's state. It decides nothing and does no I/O of its own: it asks
reconcile/ what to do, and has disk/ and board/ do it. What it is about to send is committed first,
so that no crash can leave the board at a revision that looks like news.
"""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from .board.client import Info
from .board.link import countdown
from .board.policy import BoardPolicy
from .board.port import Port
from .board.trouble import BoardError, RefusedError
from .board.usb import locate
from .board.visit import Visit
from .content import aliases
from .content.change import Source
from .content.delta import Delta, deltas_between
from .content.entry import Entry
from .content.parse import Parsed, UnreadableError, parse
from .content.splice import blanked
from .content.version import EMPTY, Entries, Version
from .disk.aside import Aside
from .disk.files import Files
from .disk.history import History
from .disk.host_copy import HostCopy, parse_unledgered
from .disk.ledger import Ledger
from .disk.schema import is_damage
from .disk.trouble import DISK_ERRORS, disk_error, set_aside_notice
from .errors import RelationsError
from .pairing import Pairing
from .reconcile import edit, pull
from .reconcile.board_state import BoardState, Seen, Verdict, decide, file_on_board
from .reconcile.intake import Notice
from .settings import Settings

T = TypeVar("T")

REST_SECONDS = 30  # how long a silent board is left alone
_REPLY_SECONDS = 0.5  # of a call's time, for what follows the last frame
_ROUNDS = 20
_START_OVER = ("stale", "sequence")  # a program wrote, or the board rebooted, in mid-request
_AWAY = "Until then the host copy serves; changes are kept there and sent later."


@dataclass(frozen=True)
class Outcome(Generic[T]):
    value: T
    notices: list[str]
    port: str = ""  # empty if no board is configured
    trouble: BoardError | None = None  # why the board is not in step; it is among the notices


class Session:
    """One call. `run` hands it to an operation, with `current` up to date."""

    current: Version
    ledger: Ledger  # operations may read it

    def __init__(self, settings: Settings, source: Source, connect: Callable[[str], Port]) -> None:
        self.settings = settings
        self.source = source
        self.notices: list[str] = []
        self.files = Files(settings.copy_path)
        self.aside = Aside(self.files)
        self._connect = connect
        self._has_saved_a_change = False
        self._port = ""
        self._trouble: BoardError | None = None
        self._visit: Visit | None = None
        self._on_board: Version | None = None  # the board's file, if we have its bytes

    def run(self, act: Callable[["Session"], T], policy: BoardPolicy | None) -> Outcome[T]:
        """Without a policy it leaves the board alone."""
        self._seconds_left = countdown(policy.seconds - _REPLY_SECONDS if policy else 0)
        # A second attempt, on a new ledger, must not repeat it.
        act_once = cache(partial(act, self))
        try:
            with self.files.locked() as self._lock:
                try:
                    value = self._attempt(act_once, policy)
                except DISK_ERRORS as error:
                    if not is_damage(error, self.files):
                        raise
                    self.notices.append(set_aside_notice(error, self.aside.move_ledger()))
                    value = self._attempt(act_once, policy)
        except DISK_ERRORS as error:
            failure = disk_error(error, self.files.copy, self._has_saved_a_change)
            raise failure.with_notes(self.notices) from error
        except RelationsError as error:
            error.with_notes(self.notices)  # what they report has happened, and is said only once
            raise
        away = [f"{self._trouble} {_AWAY}"] if self._trouble else []
        return Outcome(value, self.notices + away, self._port, self._trouble)

    def _attempt(self, act: Callable[[], T], policy: BoardPolicy | None) -> T:
        self._visit = self._trouble = None
        with ExitStack() as self._closing:
            self._open_ledger()
            if policy:
                with self._noting_trouble():
                    self._reach_board(policy)
                self._commit()
            try:
                value = act()
            except RelationsError:
                self._finish()
                raise
            self._finish()
            return value

    # What operations use

    @property
    def history(self) -> History:
        return self.ledger.history

    @property
    def owner_id(self) -> str:
        """A shell seldom has the OWNER_ID of .mcp.json, and would make a second owner."""
        given = self.settings.owner_id
        return self.ledger.state.owner_id if given == "owner" and self.source != "Claude" else given

    def resolve(self, target_id: str) -> str:
        return aliases.resolve(self.current.store, target_id, self.owner_id)

    def commit_change(
        self,
        store: Entries,
        *,
        stamps: Iterable[str] = (),
        lost: Mapping[str, Entry] = {},
        merged: Mapping[str, str] = {},
        undoes: int | None = None,
    ) -> int:
        """Make `store` current as one change, and return its number. `stamps` get a new
        `updated_at`. `lost` and `merged` are for history: see `deltas_between`."""
        store = self.ledger.stamps.move(store, stamps)
        deltas = deltas_between(self.current.store, store, lost, merged=merged)
        change = self._record(deltas, self.source, undoes)
        self._save_or_take_in_edits(store)
        self._has_saved_a_change = True
        return change

    def take_in_edit(self, given_out: Entries, edited: Entries) -> int:
        """Merge an edit of a store, or of some of its targets, that a call gave out earlier."""
        forgotten = self.ledger.stamps.forgotten_in(edited)
        intake = edit.take_in_given_out(self.current.store, given_out, edited, forgotten)
        change = self.commit_change(intake.store, stamps=intake.stamps, lost=intake.lost)
        self.tell(intake.notices)
        return change

    def erase(self, targets: Collection[str]) -> None:
        """Out of the copy and every content in the ledger, without a trace in history."""
        ledger = self.ledger

        def purged(revision: str) -> str:
            content = ledger.content(revision) if ledger.holds(revision) else EMPTY
            return ledger.keep(blanked(content, targets))

        self._change(board=self._state.board.after_forgetting(purged), is_forget_unfinished=True)
        self._change(last_change_before_forget=self._state.last_change)
        ledger.set_unfinished_pull()
        self._save_or_take_in_edits(
            {t: e for t, e in self.current.store.items() if t not in targets}
        )
        self._has_saved_a_change = True

    def wipe_leftovers(self) -> None:
        """Erased text stays in the ledger's free pages, and perhaps in a temp file, until this."""
        self.host_copy.discard_stale_temp()
        self._commit()
        self.ledger.vacuum()
        self._commit(is_forget_unfinished=False)

    def pair(self, pairing: Pairing | None) -> None:
        self._commit(pairing=pairing, silent_port="", mismatches=0)

    def tell(self, notices: Iterable[Notice]) -> None:
        for text, command, aside in notices:
            if aside:
                path = self.aside.keep(aside[0], Version.of(aside[1]).data)
                command = ("import", "--replace", str(path))
            self.notices.append(f"{text} `{self.settings.command(*command)}`." if command else text)

    # The ledger and the host copy

    def _open_ledger(self) -> None:
        if not self.files.ledger.exists():
            parse_unledgered(self.files, self.files.read_copy())  # a refusal leaves no new files
        self.ledger = self._closing.enter_context(closing(Ledger(self.files)))
        self.host_copy = HostCopy(self.files, self.ledger, self.notices.append)
        self._state = self.ledger.state
        self.last_change_before_call = self._state.last_change
        if self.source == "Claude":
            self._change(owner_id=self.settings.owner_id)
        self.current = self.ledger.current
        self._take_in_edits()

    def _change(self, **fields: Any) -> None:
        self._state = replace(self._state, **fields)

    def _commit(self, **fields: Any) -> None:
        self._change(**fields)
        self.ledger.commit(self._state)

    def _record(
        self, deltas: Mapping[str, Delta], source: Source, undoes: int | None = None
    ) -> int:
        change = self._state.last_change + 1
        if deltas:
            self.history.record(change, deltas, source, undoes)
            self._change(last_change=change)
        return change

    def _save(self, store: Entries) -> bool:
        """False if an editor saved in the middle of it."""
        try:
            return self.host_copy.save(Version.of(store), self._state)
        finally:
            self.ledger.roll_back()  # of a refused save, nothing may reach a later commit
            self._state, self.current = self.ledger.state, self.ledger.current

    def _save_or_take_in_edits(self, store: Entries) -> None:
        if not self._save(store):
            self._take_in_edits()

    def _take_in_edits(self) -> None:
        while self.host_copy.is_edited() and not self._take_in_copy():
            pass

    def _take_in_copy(self) -> bool:
        """False if the copy changed again meanwhile."""
        path, data, ledger = self.files.copy, self.host_copy.data, self.ledger
        if not self._state.current:
            parsed = parse_unledgered(self.files, data)
            self._keep_original(path, parsed, data or b"")
            return self._save(parsed.version.store)
        try:
            parsed = parse(data or b"")
        except UnreadableError as error:
            if not self.host_copy.stays_as_read():
                return False
            cause = "was missing"
            if data is not None:
                kept = self.aside.keep_file("unreadable", path, data)
                cause = f"could not be read ({error}), is set aside at {kept},"
            self.notices.append(f"{path} {cause} and was rebuilt from the ledger.")
            return self._save(self.current.store)
        ours, edited = self.current.store, parsed.version.store
        past = edit.Past(
            partial(self.history.versions, ours),
            ledger.stamps.was_stamped,
            self.history.is_trimmed(),
            self._state.last_change,
            self.host_copy.last_change,
        )
        forgotten = self._keep_original(path, parsed, data or b"")
        intake = edit.take_in_saved(str(path), ours, edited, past, forgotten)
        self.tell(intake.notices)
        self._record(deltas_between(ours, intake.store, intake.lost, intake.theirs), "hand edit")
        return self._save(intake.store)

    def _keep_original(self, name: Path | str, parsed: Parsed, data: bytes) -> set[str]:
        """Keep bytes that say more than their store does, unless they hold forgotten entries.
        Returns those."""
        forgotten = self.ledger.stamps.forgotten_in(parsed.version.store)
        if parsed.repair and not forgotten:
            path = self.aside.keep("original", data)
            self.notices.append(f"{name} had {parsed.repair}. It is kept as it was at {path}.")
        return forgotten

    # The board

    def _reach_board(self, policy: BoardPolicy) -> None:
        state = self._state
        self._port = self.settings.port or (locate(state.pairing) if state.pairing else "")
        if not self._port:
            return
        is_resting = 0 <= time.time() - state.silent_since < REST_SECONDS
        if policy.has_deadline and is_resting and state.silent_port == self._port:
            message = f"The board on {self._port} was silent just now. `relations status` says why."
            self._trouble = BoardError("silent", message)
            return
        visit = Visit(self._port, self._connect, policy, self._seconds_left, self._unlocked)
        self._visit = self._closing.enter_context(closing(visit))
        visit.allow_for_a_programs_write(len(self.current.data))
        self._starting_over(visit, lambda: self._reconcile(visit))

    def _finish(self) -> None:
        """The call's change is saved by now, so a full disk must not report it as failed."""
        try:
            if (visit := self._visit) and not self._trouble:
                with self._noting_trouble():
                    self._starting_over(visit, lambda: self._send(visit), reconciles=True)
            self._commit(mismatches=self._state.mismatches + (visit.mismatches if visit else 0))
        except DISK_ERRORS as error:
            if is_damage(error, self.files):
                raise
            self._trouble = BoardError("refused", f"Can't note the sync in the ledger: {error}.")

    @contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except BoardError as error:
            self._trouble = error
            if error.kind == "silent":
                self._change(silent_port=self._port, silent_since=time.time())

    @contextmanager
    def _unlocked(self) -> Iterator[None]:
        self._commit()
        self.ledger.close()
        self._lock.release()
        try:
            yield
        finally:
            self._lock.acquire()
            self._open_ledger()

    def _starting_over(
        self, visit: Visit, step: Callable[[], None], reconciles: bool = False
    ) -> None:
        for rounds_done in range(_ROUNDS):
            try:
                if reconciles and rounds_done:
                    self._reconcile(visit)
                return step()
            except RefusedError as error:
                if error.code not in _START_OVER or rounds_done == _ROUNDS - 1:
                    raise

    def _reconcile(self, visit: Visit) -> None:
        info = visit.look(self.settings.character, self.settings.answers_to)
        self._change(silent_port="")
        board, current = self._state.board, self.current.revision
        verdict = decide(
            board, info.board_id, info.revision, current, self.ledger.has_held(info.revision)
        )
        if verdict is Verdict.LEAVE_ALONE:
            visit.ask_about_stranger(self.settings.character, self.settings.command("sync"))
        if not info.character:
            visit.claim(self.settings.character)
            return self._reconcile(visit)  # a program may have written meanwhile
        if verdict in (Verdict.PULL, Verdict.LEAVE_ALONE):
            return self._pull(visit)
        is_emptied = (info.board_id, info.revision) == (board.board_id, EMPTY.revision)
        if is_emptied and verdict is Verdict.BEHIND:
            self.tell(pull.lingering([*self._content(board.base).store]))
        board = board.found_at(info.board_id, info.revision, current)
        self._change(board=board)
        self._on_board = file_on_board(self._content(board.base), info.revision, info.size)

    def _content(self, seen: Seen | None) -> Version:
        return self.ledger.content(seen.content) if seen else EMPTY

    def _pull(self, visit: Visit) -> None:
        info = visit.info
        revision, earlier = self.ledger.unfinished_pull()
        data = bytearray(earlier if revision == info.revision else b"")
        base = self._content(self._state.board.base)
        similar = (base if base.store else self.current).data
        try:
            visit.pull(data, similar if data else earlier + similar)
        except BoardError:
            if data or revision == info.revision:
                self.ledger.set_unfinished_pull(info.revision, bytes(data))
            raise
        self.ledger.set_unfinished_pull()
        self._take_in_pull(info, bytes(data), was_kept_in_parts=bool(earlier))

    def _take_in_pull(self, info: Info, data: bytes, was_kept_in_parts: bool) -> None:
        ledger, board, ours = self.ledger, self._state.board, self.current.store
        try:
            parsed = parse(data)
        except UnreadableError as error:
            self.notices.append(pull.unreadable_notice(error, self.aside.keep("unreadable", data)))
            self._change(board=board.pulled(info.board_id, Seen(info.revision, EMPTY.revision)))
            self._on_board = None
            return
        pulled = parsed.version
        forgotten = self._keep_original(pull.FILE, parsed, data)
        known = board if board.board_id == info.board_id else BoardState()
        sent = self._content(known.sent).store if known.sent else None
        ancestor = pull.ancestor_of(pulled.store, self._content(known.base).store, sent)
        intake = pull.take_in_pull(ours, pulled.store, ancestor, forgotten, self.owner_id)
        file = Seen(info.revision, ledger.keep(blanked(pulled, forgotten)))
        ledger.note_held(info.revision)
        self._change(board=board.pulled(info.board_id, file))
        self._on_board = file_on_board(pulled, info.revision, info.size)
        if ours or self._state.last_change:
            store = ledger.stamps.move(intake.store, intake.stamps)
            self.tell(intake.notices)
            self._record(deltas_between(ours, store, intake.lost), "board")
            self._save_or_take_in_edits(store)
        else:
            self._save_or_take_in_edits(intake.theirs)  # a new host takes the memory as it is
        if forgotten and was_kept_in_parts:
            self.wipe_leftovers()

    def _send(self, visit: Visit) -> None:
        self._change(owner_on_board=visit.tell_owner(self.owner_id, self._state.owner_on_board))
        # More than one round is for a splice begun in an earlier call, or saves during a long one.
        while visit.info.revision != self.current.revision:
            part = self._state.board.part
            resumes = part and part.is_whole and self.ledger.holds(part.content)
            version = self._content(part) if resumes else self.current
            self._commit(board=self._state.board.about_to_send(version.revision))
            if not resumes:
                visit.push(self._on_board, version, self._note_splice)
            elif not visit.resume(self._on_board, version):
                self._change(board=self._state.board.without_part())
                continue
            self._change(board=self._state.board.acknowledged())
            self._on_board = version
        visit.discard_part(is_expected=bool(self._state.board.part))
        self._change(board=self._state.board.without_part())
        self.notices += visit.warnings()

    def _note_splice(self) -> None:
        self._commit(board=self._state.board.about_to_splice())
