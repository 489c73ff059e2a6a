"""The one driver of the board: it brings the board's news in, and sends the host's out.

It alone changes what the ledger knows of the board. What it is about to send is committed first,
so that no crash can leave the board at a revision that looks like news. A board that can't be used
fails no call: the reason is kept in `trouble`, and the host copy serves.
"""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol

from ..intake import pull
from ..intake.merge import Intake
from ..intake.parse import Parsed, UnreadableError, parse
from ..model.blanking import blanked
from ..model.board_state import BoardState, Seen
from ..model.household import USUAL_ID
from ..model.notices import Notice
from ..model.store import EMPTY, Version, now
from ..settings import Settings
from ..storage.aside import Aside
from ..storage.errors import DISK_ERRORS
from ..storage.files import Files
from ..storage.ledger import Ledger
from ..storage.schema import is_damage
from ..storage.screening import screen
from ..storage.state import State
from .claims import Housemate, housemates_at
from .client import Info
from .download import download
from .errors import BoardError, RefusedError, UnfinishedError
from .policy import Allowance, BoardPolicy
from .port import Port
from .push import Push
from .reconcile import Verdict, decide, file_on_board
from .usb import locate
from .visit import Visit

REST_SECONDS = 30  # how long a silent board is left alone
_SEEN_SECONDS = 60  # noting each answer would cost every read a write
_ROUNDS = 20
_START_OVER = ("stale", "sequence")  # a program wrote, or the board rebooted, in mid-request


class Workspace(Protocol):
    """What the driver needs of a character's memory, which is open and locked."""

    settings: Settings
    files: Files
    aside: Aside
    ledger: Ledger
    state: State
    current: Version

    @property
    def owner_id(self) -> str: ...
    @property
    def knows_owner(self) -> bool: ...
    def adopt_owner(self, owner_id: str | None) -> None: ...
    def note(self, **fields: Any) -> None: ...
    def save_state(self, **fields: Any) -> None: ...
    def commit_pull(self, intake: Intake) -> None: ...
    def keep_original(self, name: str, parsed: Parsed, data: bytes) -> None: ...
    def wipe_leftovers(self) -> None: ...
    def letting_others_in(self) -> AbstractContextManager[None]: ...
    def say(self, *notices: Notice) -> None: ...
    def remark(self, *texts: str) -> None: ...


class Driver:
    def __init__(
        self,
        workspace: Workspace,
        connect: Callable[[str], Port],
        policy: BoardPolicy | None,
        allowance: Allowance,
    ) -> None:
        """Without a policy it leaves the board alone."""
        self.port = ""
        self.trouble: BoardError | None = None
        self._workspace = workspace
        self._connect = connect
        self._policy = policy
        self._allowance = allowance
        self._arrived_at = time.time()
        self._visit: Visit | None = None
        self._on_board: Version | None = None  # the board's file, if we have its bytes

    def reconcile(self) -> None:
        self.trouble = None
        if not self._policy:
            return
        try:
            self._reach_board(self._policy)
        except BoardError as error:
            self._note_trouble(error)
        self._workspace.save_state()

    def send(self) -> None:
        """The call's change is saved by now, so a full disk must not report it as failed."""
        workspace = self._workspace
        try:
            if self._visit:
                if not self.trouble:
                    self._send_or_note_trouble(self._visit)
                workspace.note(mismatches=workspace.state.mismatches + self._visit.mismatches)
            workspace.save_state()
        except DISK_ERRORS as error:
            if is_damage(error, workspace.files):
                raise
            self.trouble = BoardError("refused", f"Can't note the sync in the ledger: {error}.")

    def close(self) -> None:
        if self._visit:
            self._visit.close()
        self._visit = None

    @property
    def _board(self) -> BoardState:
        return self._workspace.state.board

    def _reach_board(self, policy: BoardPolicy) -> None:
        workspace = self._workspace
        state = workspace.state
        self.port = workspace.settings.port or ""
        if not self.port and state.pairing:
            self.port = locate(state.pairing)
        if not self.port:
            return
        workspace.note(last_port=self.port)
        is_resting = 0 <= time.time() - state.silent_since < REST_SECONDS
        if policy.rests_silent_board and is_resting and state.silent_port == self.port:
            message = f"The board on {self.port} was silent just now. `relations status` says why."
            self.trouble = BoardError("silent", message)
            return
        size = len(workspace.current.data)
        self._allowance.expect_a_store_of(size)
        visit = Visit(
            self.port,
            self._connect,
            policy,
            self._allowance,
            self._waiting_since,
            workspace.letting_others_in,
        )
        self._visit = visit
        visit.allow_for_a_programs_write(size)
        _starting_over(lambda: self._reconcile(visit))

    @property
    def _waiting_since(self) -> float:
        return min(self._workspace.state.waiting_since or self._arrived_at, self._arrived_at)

    def _send_or_note_trouble(self, visit: Visit) -> None:
        try:
            _starting_over(lambda: self._send(visit), before_retry=lambda: self._reconcile(visit))
        except BoardError as error:
            self._note_trouble(error)
        else:
            self._workspace.note(last_trouble="", waiting_since=0.0, percent_told=0)

    def _note_trouble(self, error: BoardError) -> None:
        workspace = self._workspace
        self.trouble = self._with_progress(error) if isinstance(error, UnfinishedError) else error
        has_had_its_share = self._visit is not None and self._visit.has_had_its_share
        keeps_its_place = error.kind in ("busy", "too-slow") and not has_had_its_share
        workspace.note(
            last_trouble=error.kind, waiting_since=self._waiting_since if keeps_its_place else 0.0
        )
        if error.kind == "silent":
            workspace.note(silent_port=self.port, silent_since=time.time())
        elif error.kind == "other-character":
            workspace.note(place_on_board="none")

    def _with_progress(self, error: UnfinishedError) -> BoardError:
        """Once a version has arrived, the changes made meanwhile follow in a transfer of their
        own. Its figure would look like ground lost."""
        if error.percent < self._workspace.state.percent_told:
            return error.without_figure()
        self._workspace.note(percent_told=error.percent)
        return error

    def _reconcile(self, visit: Visit) -> None:
        workspace = self._workspace
        settings = workspace.settings
        info = visit.look(settings)
        workspace.note(silent_port="")
        if abs(now() - workspace.state.board_seen_at) > _SEEN_SECONDS:
            workspace.note(board_seen_at=now())
        was_held = workspace.ledger.has_held(info.revision)
        current = workspace.current.revision
        verdict = decide(self._board, info.board_id, info.revision, current, was_held)
        if verdict is Verdict.LEAVE_ALONE:
            visit.ask_about_stranger(settings.character, settings.board_command("sync"))
        if not info.character:
            self._claim(visit)
            self._reconcile(visit)  # a program may have written meanwhile
            return
        workspace.note(place_on_board="first" if visit.store.is_first else "further")
        self._learn_owner(visit)
        if verdict in (Verdict.PULL, Verdict.LEAVE_ALONE):
            self._pull(visit)
        else:
            self._note_no_news(info, verdict)

    def _claim(self, visit: Visit) -> None:
        settings = self._workspace.settings
        claimant = Housemate(settings.character, self._workspace.state.place_on_board == "first")
        housemates = housemates_at(self.port, settings) if visit.policy.refills_household else []
        visit.claim(claimant, housemates)
        self._workspace.note(percent_told=0)  # that was of another board

    def _learn_owner(self, visit: Visit) -> None:
        is_new_to_us = visit.info.board_id != self._board.board_id
        may_know = not visit.has_claimed and (is_new_to_us or visit.policy.repeats_owner)
        if may_know and not self._workspace.knows_owner:
            self._workspace.adopt_owner(visit.store.owner())

    def _note_no_news(self, info: Info, verdict: Verdict) -> None:
        workspace = self._workspace
        is_emptied = info.board_id == self._board.board_id and info.revision == EMPTY.revision
        if is_emptied and verdict is Verdict.BEHIND:
            workspace.say(*pull.lingering([*self._content(self._board.base).store]))
        board = self._board.found_at(info.board_id, info.revision, workspace.current.revision)
        workspace.note(board=board)
        self._on_board = file_on_board(self._content(board.base), info.revision, info.size)

    def _content(self, seen: Seen | None) -> Version:
        return self._workspace.ledger.content(seen.content) if seen else EMPTY

    def _pull(self, visit: Visit) -> None:
        workspace = self._workspace
        info = visit.info
        revision, earlier = workspace.ledger.unfinished_pull()
        data = bytearray(earlier if revision == info.revision else b"")
        base = self._content(self._board.base)
        similar = (base if base.store else workspace.current).data
        try:
            download(visit, data, similar if data else earlier + similar)
        except BoardError:
            if data or revision == info.revision:
                workspace.ledger.set_unfinished_pull(info.revision, bytes(data))
            raise
        workspace.ledger.set_unfinished_pull()
        self._take_in_pull(info, bytes(data), was_kept_in_parts=bool(earlier))

    def _take_in_pull(self, info: Info, data: bytes, was_kept_in_parts: bool) -> None:
        workspace = self._workspace
        board = self._board
        try:
            parsed = parse(data)
        except UnreadableError as error:
            kept = workspace.aside.keep("unreadable", data)
            workspace.say(pull.unreadable_notice(error, kept))
            workspace.note(board=board.pulled(info.board_id, Seen(info.revision, EMPTY.revision)))
            self._on_board = None
            return
        pulled = parsed.version
        known = board if board.board_id == info.board_id else BoardState()
        base = self._content(known.base).store
        screened = screen(
            workspace.ledger, pulled.store, base if known.has_no_erased_text else None
        )
        if not screened.had_erased_text:
            workspace.keep_original(pull.FILE, parsed, data)
        sent = self._content(known.sent).store if known.sent else None
        ancestor = pull.ancestor_of(screened.store, base, sent)
        intake = pull.take_in_pull(
            workspace.current.store,
            screened.store,
            ancestor,
            screened.forgotten,
            workspace.owner_id,
        )
        file = Seen(info.revision, workspace.ledger.keep(blanked(pulled, screened.left)))
        workspace.ledger.note_held(info.revision)
        workspace.note(board=board.pulled(info.board_id, file))
        self._on_board = file_on_board(pulled, info.revision, info.size)
        workspace.commit_pull(intake)
        if screened.had_erased_text and was_kept_in_parts:
            workspace.wipe_leftovers()

    def _send(self, visit: Visit) -> None:
        workspace = self._workspace
        self._tell_owner(visit)
        # More than one round is for a splice begun in an earlier call, or saves during a long one.
        while visit.info.revision != workspace.current.revision:
            part = self._board.part
            if part and part.is_whole and workspace.ledger.holds(part.content):
                self._resume(visit, self._content(part))
            else:
                self._push(visit, workspace.current)
        # A part may hold forgotten text, and another computer or a lost ledger may have left one.
        if self._board.part or visit.policy.discards_any_part:
            visit.store.discard()
        workspace.note(board=self._board.without_part())
        workspace.remark(*visit.flash_warnings())

    def _tell_owner(self, visit: Visit) -> None:
        workspace = self._workspace
        was_told = workspace.state.owner_on_board
        told = f"{visit.info.board_id} {workspace.owner_id}"
        goes_without_saying = not was_told and workspace.owner_id == USUAL_ID
        is_due = told != was_told or visit.policy.repeats_owner
        if goes_without_saying or not is_due or not workspace.knows_owner:
            return
        try:
            visit.store.set_owner(workspace.owner_id)
        except RefusedError as refusal:  # the memory itself may still get through
            workspace.remark(f"{refusal} So it has yet to learn who the owner is.")
        else:
            workspace.note(owner_on_board=told)

    def _push(self, visit: Visit, version: Version) -> None:
        self._workspace.save_state(board=self._board.about_to_send(version.revision))
        Push(visit, self._on_board, version).send(before_splicing=self._note_splice)
        self._note_arrival(version)

    def _resume(self, visit: Visit, version: Version) -> None:
        self._workspace.save_state(board=self._board.about_to_send(version.revision))
        if Push(visit, self._on_board, version).resume():
            self._note_arrival(version)
        else:
            self._workspace.note(board=self._board.without_part())

    def _note_arrival(self, version: Version) -> None:
        self._workspace.note(board=self._board.acknowledged())
        self._on_board = version

    def _note_splice(self) -> None:
        self._workspace.save_state(board=self._board.about_to_splice())


def _starting_over(
    step: Callable[[], None], before_retry: Callable[[], None] = lambda: None
) -> None:
    """Repeat a step that a program's write or a reboot has broken into."""
    for rounds_done in range(_ROUNDS):
        try:
            if rounds_done:
                before_retry()
            step()
        except RefusedError as error:
            if error.code not in _START_OVER or rounds_done == _ROUNDS - 1:
                raise
        else:
            return
