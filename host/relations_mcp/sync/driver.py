"""The one driver of the board: it brings the board's news in, and sends the host's out.

It alone changes what the ledger knows of the board. What it is about to send is committed first,
so that no crash can leave the board at a revision that looks like news. A board that can't be used
fails no call: the reason is kept in `trouble`, and the host copy serves.
"""

import time
from collections.abc import Callable

from ..board.client import Info
from ..board.link import countdown
from ..board.policy import BoardPolicy
from ..board.port import Port
from ..board.trouble import BoardError, RefusedError
from ..board.usb import locate
from ..board.visit import Visit
from ..disk.board_state import BoardState, Seen
from ..disk.schema import is_damage
from ..disk.sifting import sift
from ..disk.trouble import DISK_ERRORS
from ..disk.workspace import Workspace
from ..formats.parse import UnreadableError, parse
from ..memory.blanking import blanked
from ..memory.version import EMPTY, Version
from . import pull
from .reconcile import Verdict, decide, file_on_board

REST_SECONDS = 30  # how long a silent board is left alone
_REPLY_SECONDS = 0.5  # of a call's time, for what follows the last frame
_ROUNDS = 20
_START_OVER = ("stale", "sequence")  # a program wrote, or the board rebooted, in mid-request


class Driver:
    def __init__(
        self, workspace: Workspace, connect: Callable[[str], Port], policy: BoardPolicy | None
    ) -> None:
        """Without a policy it leaves the board alone. The call's time runs from now."""
        self.port = ""
        self.trouble: BoardError | None = None
        self._workspace = workspace
        self._connect = connect
        self._policy = policy
        self._seconds_left = countdown(policy.seconds - _REPLY_SECONDS if policy else 0)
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
        workspace, visit = self._workspace, self._visit
        try:
            if visit and not self.trouble:
                self._send_or_note_trouble(visit)
            mismatches = visit.mismatches if visit else 0
            workspace.save_state(mismatches=workspace.state.mismatches + mismatches)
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
        self.port = workspace.settings.port or (locate(state.pairing) if state.pairing else "")
        if not self.port:
            return
        is_resting = 0 <= time.time() - state.silent_since < REST_SECONDS
        if policy.rests_silent_board and is_resting and state.silent_port == self.port:
            message = f"The board on {self.port} was silent just now. `relations status` says why."
            self.trouble = BoardError("silent", message)
            return
        visit = self._visit = Visit(
            self.port, self._connect, policy, self._seconds_left, workspace.letting_others_in
        )
        visit.allow_for_a_programs_write(len(workspace.current.data))
        _starting_over(lambda: self._reconcile(visit))

    def _send_or_note_trouble(self, visit: Visit) -> None:
        try:
            _starting_over(lambda: self._send(visit), before_retry=lambda: self._reconcile(visit))
        except BoardError as error:
            self._note_trouble(error)

    def _note_trouble(self, error: BoardError) -> None:
        self.trouble = error
        if error.kind == "silent":
            self._workspace.note(silent_port=self.port, silent_since=time.time())

    def _reconcile(self, visit: Visit) -> None:
        workspace, settings = self._workspace, self._workspace.settings
        info = visit.look(settings)
        workspace.note(silent_port="")
        board, current = self._board, workspace.current.revision
        was_held = workspace.ledger.has_held(info.revision)
        verdict = decide(board, info.board_id, info.revision, current, was_held)
        if verdict is Verdict.LEAVE_ALONE:
            visit.ask_about_stranger(settings.character, settings.command("sync"))
        if not info.character:
            visit.claim(settings.character)
            return self._reconcile(visit)  # a program may have written meanwhile
        if verdict in (Verdict.PULL, Verdict.LEAVE_ALONE):
            return self._pull(visit)
        is_emptied = (info.board_id, info.revision) == (board.board_id, EMPTY.revision)
        if is_emptied and verdict is Verdict.BEHIND:
            workspace.advise(pull.lingering([*self._content(board.base).store]))
        board = board.found_at(info.board_id, info.revision, current)
        workspace.note(board=board)
        self._on_board = file_on_board(self._content(board.base), info.revision, info.size)

    def _content(self, seen: Seen | None) -> Version:
        return self._workspace.ledger.content(seen.content) if seen else EMPTY

    def _pull(self, visit: Visit) -> None:
        workspace, info = self._workspace, visit.info
        revision, earlier = workspace.ledger.unfinished_pull()
        data = bytearray(earlier if revision == info.revision else b"")
        base = self._content(self._board.base)
        similar = (base if base.store else workspace.current).data
        try:
            visit.pull(data, similar if data else earlier + similar)
        except BoardError:
            if data or revision == info.revision:
                workspace.ledger.set_unfinished_pull(info.revision, bytes(data))
            raise
        workspace.ledger.set_unfinished_pull()
        self._take_in_pull(info, bytes(data), was_kept_in_parts=bool(earlier))

    def _take_in_pull(self, info: Info, data: bytes, was_kept_in_parts: bool) -> None:
        workspace, board = self._workspace, self._board
        try:
            parsed = parse(data)
        except UnreadableError as error:
            kept = workspace.aside.keep("unreadable", data)
            workspace.notices.append(pull.unreadable_notice(error, kept))
            workspace.note(board=board.pulled(info.board_id, Seen(info.revision, EMPTY.revision)))
            self._on_board = None
            return
        pulled = parsed.version
        known = board if board.board_id == info.board_id else BoardState()
        base = self._content(known.base).store
        sifted = sift(workspace.ledger, pulled.store, base if known.has_no_erased_text else None)
        if not sifted.had_erased_text:
            workspace.keep_original(pull.FILE, parsed, data)
        sent = self._content(known.sent).store if known.sent else None
        ancestor = pull.ancestor_of(sifted.store, base, sent)
        intake = pull.take_in_pull(
            workspace.store, sifted.store, ancestor, sifted.forgotten, workspace.owner_id
        )
        file = Seen(info.revision, workspace.ledger.keep(blanked(pulled, sifted.left)))
        workspace.ledger.note_held(info.revision)
        workspace.note(board=board.pulled(info.board_id, file))
        self._on_board = file_on_board(pulled, info.revision, info.size)
        workspace.commit_pull(intake)
        if sifted.had_erased_text and was_kept_in_parts:
            workspace.wipe_leftovers()

    def _send(self, visit: Visit) -> None:
        workspace = self._workspace
        told = visit.tell_owner(workspace.owner_id, workspace.state.owner_on_board)
        workspace.note(owner_on_board=told)
        # More than one round is for a splice begun in an earlier call, or saves during a long one.
        while visit.info.revision != workspace.current.revision:
            part = self._board.part
            resumes = part and part.is_whole and workspace.ledger.holds(part.content)
            version = self._content(part) if resumes else workspace.current
            workspace.save_state(board=self._board.about_to_send(version.revision))
            if not resumes:
                visit.push(self._on_board, version, self._note_splice)
            elif not visit.resume(self._on_board, version):
                workspace.note(board=self._board.without_part())
                continue
            workspace.note(board=self._board.acknowledged())
            self._on_board = version
        visit.discard_part(is_expected=bool(self._board.part))
        workspace.note(board=self._board.without_part())
        workspace.remark(*visit.warnings())

    def _note_splice(self) -> None:
        self._workspace.save_state(board=self._board.about_to_splice())


def _starting_over(
    step: Callable[[], None], before_retry: Callable[[], None] = lambda: None
) -> None:
    for rounds_done in range(_ROUNDS):
        try:
            if rounds_done:
                before_retry()
            return step()
        except RefusedError as error:
            if error.code not in _START_OVER or rounds_done == _ROUNDS - 1:
                raise
