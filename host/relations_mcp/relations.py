"""One character's relations: the object behind the tools and the CLI. Each method is one session
around one of operations/."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from . import session
from .board.client import Board, find_character, not_ours
from .board.link import Link
from .board.policy import AcceptsStranger, BoardPolicy
from .board.port import SIM, Port, open_port
from .board.trouble import BoardError
from .board.turns import InTurn
from .disk.files import Files
from .disk.history import History
from .disk.host_copy import parse_unledgered
from .disk.remembered import owner_of
from .disk.strays import likely_stores
from .disk.trouble import DISK_ERRORS, DiskError, cure_for
from .disk.workspace import Workspace
from .errors import RelationsError
from .memory.aliases import resolve
from .memory.change import Source
from .memory.delta import Event
from .memory.entry import now
from .memory.limits import check_id, check_text
from .memory.update import Update
from .memory.version import EMPTY, Entries, Version
from .notices import Notice
from .operations import importing
from .operations.clear import clear
from .operations.edit import edit
from .operations.forget import forget
from .operations.history import Changes, Scope, history
from .operations.moved import tell_of_move
from .operations.read import Found, Search, find, siblings
from .operations.undo import undo
from .operations.update import Updated, update
from .owner import Owner
from .pairing import Pairing
from .recall.reader import Reader
from .recall.recency import moment
from .session import Outcome, T
from .settings import Settings
from .sync.driver import Driver
from .sync.status import Status, examine


class Relations:
    def __init__(
        self,
        settings: Settings,
        source: Source,
        policy: BoardPolicy,
        connect: Callable[[str, Path], Port] = open_port,
        reader: Reader | None = None,
    ) -> None:
        """A front that lasts for many calls gives the same `reader` for each."""
        self.settings = settings
        self._reader = reader
        self.files = Files(settings.copy_path)
        self._source = source
        self._policy = policy
        self._open_port = lambda name: connect(name, self.files.sim_flash)

    @cached_property
    def owner(self) -> Owner:
        """As the settings say, or else the memory. Each call brings it up to date."""
        return owner_of(self.settings)

    def read(self) -> Outcome[Version]:
        return self._look(lambda version, history: version)

    def find(
        self, target_id: str = "", about_me: bool = False, query: str = "", since: str = ""
    ) -> Outcome[Found]:
        """By character: its own store, then the others' host copies, narrowed as asked."""
        search, me = (
            Search(target_id, about_me, query, moment(since, now())),
            self.settings.character,
        )
        on_siblings: list[Notice] = []
        others = siblings(self.settings, on_siblings)
        found = self._look(
            lambda own, history: find(search, {me: own.store} | others, me, self.owner.id, history)
        )
        return replace(found, notices=found.notices + found.value.notices + on_siblings)

    def has_shown(self, found: Entries, reply: str) -> None:
        """Of the character's own store. `replace` keeps another writer's items until this."""
        if self._reader:
            self._reader.is_shown(found, reply)

    def resolve(self, target_id: str, store: Entries) -> str:
        return resolve(store, target_id, self.owner.id)

    def update(self, given: Update) -> Outcome[Updated]:
        if given.merge_from.strip() and (nothing := self._nothing_yet()):
            raise RelationsError("There is no target to merge from.").with_notices(nothing.notices)
        return self._call(lambda workspace: update(workspace, given, self._reader))

    def edit(self, given_out: Entries, edited: Entries) -> Outcome[list[Event]]:
        return self._call(lambda workspace: edit(workspace, given_out, edited))

    def clear(self, target_id: str, field: str) -> Outcome[tuple[str, bool]]:
        check_id(target_id, "target_id")
        check_text(field, "field")
        return self._call(lambda w: clear(w, target_id, field), if_new=(target_id, False))

    def forget(self, target_id: str) -> Outcome[tuple[str, bool]]:
        check_text(target_id, "target_id")
        return self._call(lambda w: forget(w, target_id), if_new=(target_id, False))

    def history(
        self,
        target_id: str | None,
        field: str | None,
        limit: int | None,
        *,
        query: str = "",
        since: str = "",
        offset: int = 0,
    ) -> Outcome[Changes]:
        check_text(target_id or "", "target_id")
        scope = Scope(target_id, field, moment(since, now()))
        return self._call(lambda w: history(w, scope, query, offset, limit), if_new=Changes([]))

    def undo(self, change_id: int | None) -> Outcome[tuple[int, list[Event]]]:
        if nothing := self._nothing_yet():
            raise RelationsError("There is no change to undo.").with_notices(nothing.notices)
        return self._call(lambda workspace: undo(workspace, change_id))

    def import_file(
        self, path: Path, encoding: str | None, *, replaces: bool, dry_run: bool
    ) -> Outcome[list[Event]]:
        """Returns what changed, or would."""
        parsed, files = importing.read(path, encoding), self.files
        incoming = parsed.version.store
        notices = [Notice(f"{path} has {parsed.repair}.")] if parsed.repair else []
        if dry_run:
            try:
                return Outcome(importing.preview(files, incoming, replaces, notices), notices)
            except DISK_ERRORS as error:
                text = f"Can't read {files.copy} or its ledger: {error}. {cure_for(error)}"
                raise DiskError(text) from error
        if replaces or path.resolve() == files.copy:
            notices += importing.set_aside_unreadable_copy(files)
        policy = self._policy.unhurried()
        outcome = self._run(lambda w: importing.apply(w, incoming, replaces), policy)
        return replace(outcome, notices=notices + outcome.notices)

    def sync(self, accepts_stranger: AcceptsStranger | None = None) -> Outcome[None]:
        """Takes as long as the transfer needs, and checks the whole ledger."""

        def check(workspace: Workspace) -> None:
            workspace.ledger.verify()
            tell_of_move(workspace, is_a_read=False)

        return self._nothing_yet() or self._run(check, self._policy.unhurried(accepts_stranger))

    def pair(self, pairing: Pairing | None) -> Outcome[None]:
        return self._run(
            lambda w: w.save_state(pairing=pairing, silent_port="", mismatches=0), None
        )

    def pairing(self) -> Outcome[Pairing | None]:
        if not self.files.ledger.exists():
            return Outcome(None, [])
        return self._run(lambda workspace: workspace.state.pairing, None)

    def status(self) -> Status:
        return examine(self.settings, self._open_port)

    def connect(self, port: str) -> Port:
        """It waits for our other processes, and they wait until it is closed."""
        return InTurn(port, self._open_port)

    def _run(self, act: Callable[[Workspace], T], policy: BoardPolicy | None) -> Outcome[T]:
        workspace = Workspace(self.settings, self._source)
        return session.run(workspace, Driver(workspace, self._open_port, policy), act)

    def _look(self, look: Callable[[Version, History | None], T]) -> Outcome[T]:
        if nothing := self._nothing_yet():
            return Outcome(look(EMPTY, None), nothing.notices, nothing.port, nothing.trouble)

        def read(workspace: Workspace) -> T:
            tell_of_move(workspace, is_a_read=True)
            return look(workspace.current, workspace.history)

        try:
            return self._call(read)
        except DiskError as error:
            try:  # a disk that takes no writes can still be read
                data = self.files.read_copy()
            except OSError:
                raise error from None
            return Outcome(
                look(parse_unledgered(self.files, data).version, None), [Notice(str(error))]
            )

    def _call(self, act: Callable[[Workspace], T], if_new: T | None = None) -> Outcome[T]:
        """With `if_new`, that is the answer where there is nothing to work on."""
        if if_new is not None and (nothing := self._nothing_yet()):
            return Outcome(if_new, nothing.notices, nothing.port, nothing.trouble)

        def act_and_look_around(workspace: Workspace) -> T:
            self.owner = workspace.owner
            workspace.notices += likely_stores(self.settings, workspace.store)
            if not self._reader:
                return act(workspace)
            self._reader.finds(workspace.current)
            value = act(workspace)
            self._reader.leaves(workspace.current)
            return value

        return self._run(act_and_look_around, self._policy)

    def _nothing_yet(self) -> Outcome[None] | None:
        """A mistyped name must not create a folder, nor must another character's board."""
        settings = self.settings
        try:
            if self.files.copy.exists() or self.files.ledger.exists():
                return None
        except OSError:
            return None  # the session will say what is wrong with the folder
        notices = likely_stores(settings, {})
        if not settings.port:
            return Outcome(None, notices)
        if self._source == "Claude" or settings.port == SIM:
            return None
        try:
            with closing(self.connect(settings.port)) as port:
                board, info = find_character(Board(Link(port)), settings.character)
                name = info.character
                if not (settings.answers_to(name) if name else self._policy.may_claim):
                    raise not_ours(board, info, settings.character)
        except BoardError as error:
            if not error.is_at_repl or not self._policy.may_restart:
                return Outcome(
                    None, [*notices, Notice(str(error), kind="board")], settings.port, error
                )
        return None
