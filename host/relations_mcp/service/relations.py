"""One character's relations: the object behind the tools and the CLI. Each method is one session
around one of operations/."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ..board.policy import AcceptsStranger, BoardPolicy
from ..board.port import Port, open_port
from ..board.turns import InTurn
from ..model.audience import Audience
from ..model.board_state import Pairing
from ..model.change import Source
from ..model.errors import RelationsError
from ..model.event import Event
from ..model.fact import Fact, Facts
from ..model.household import Owner
from ..model.limits import check_id, check_text
from ..model.notices import Notice
from ..model.store import Entries, Version, now
from ..model.update import Update
from ..recall.since import moment
from ..settings import Settings
from ..storage.files import Files, write_for_the_owner
from ..storage.history import History
from . import importing
from .calls import Calls, Outcome, T, tell_of_move
from .edit import Draft, edit, part_to_edit
from .forget import checked_items, forget, forget_items
from .history import Changes, Scope, history
from .household import target_for
from .read import Found, Search, find, knowledge_of
from .reader import Reader
from .siblings import Siblings
from .status import Status, examine
from .undo import undo
from .update import Updated, clear, update
from .workspace import Workspace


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
        self._open_port = lambda name: connect(name, self.files.sim_flash)
        self._calls = Calls(settings, source, policy, self._open_port, reader)
        self.files: Files = self._calls.files

    @property
    def owner(self) -> Owner:
        """As the settings say, or else the memory. Each call brings it up to date."""
        return self._calls.owner

    def read(self) -> Outcome[Version]:
        return self._calls.look(lambda version, facts, history: version)

    def read_with_facts(self) -> Outcome[tuple[Version, Facts]]:
        return self._calls.look(lambda version, facts, history: (version, facts))

    def find(
        self,
        target_id: str = "",
        about_me: bool = False,
        query: str = "",
        since: str = "",
        audience: Audience = Audience.CONFIDANT,
    ) -> Outcome[Found]:
        """By character: its own store, then the others' host copies, narrowed as asked."""
        search = Search(target_id, about_me, query, moment(since, now()), audience)
        siblings = Siblings(self.settings)

        def look(own: Version, facts: Facts, history: History | None) -> Found:
            visible = audience.store(own.store)
            knowledge = knowledge_of(self.settings, self.owner, visible, facts, siblings)
            since = search.since
            removed = history.removed_since(since) if history and since is not None else []
            return find(search, knowledge, audience.withheld(own.store), removed)

        found = self._calls.look(look)
        trouble = [Notice(self.settings.brief_trouble)] if self.settings.brief_trouble else []
        notices = [*found.notices, *found.value.notices, *trouble, *siblings.notices]
        return replace(found, notices=notices)

    def has_shown(self, shown: Iterable[Fact]) -> None:
        """`replace` keeps another writer's items until this."""
        if self._reader:
            self._reader.is_shown(shown)

    def resolve(self, target_id: str, store: Entries) -> str:
        return target_for(self.settings, self.owner, store, target_id)

    def update(self, given: Update) -> Outcome[Updated]:
        if given.merge_from.strip():
            self._calls.refuse_if_new(RelationsError("There is no target to merge from."))
        elif given.remove and self._calls.nothing_yet():
            given.apply({})  # its refusal must not leave a mistyped character's folder behind
        return self._calls.run(lambda workspace: update(workspace, given, self._reader))

    def act(self, operation: Callable[[Workspace], T]) -> Outcome[T]:
        """For a front that must compare and change under one hold of the lock."""
        return self._calls.run(operation)

    def draft(self, target_id: str) -> Outcome[Draft]:
        """Of one target, or of all if that is blank."""
        outcome = self.read()
        store = outcome.value.store
        try:
            part = part_to_edit(store, target_id and self.resolve(target_id, store))
        except RelationsError as error:
            raise error.with_notices(outcome.notices) from None
        return outcome.with_value(Draft(self.files, part))

    def act_without_board(self, operation: Callable[[Workspace], T]) -> Outcome[T]:
        return self._calls.run_without_board(operation)

    def edit(self, given_out: Entries, edited: Entries) -> Outcome[Event | None]:
        return self._calls.run(lambda workspace: edit(workspace, given_out, edited))

    def clear(self, target_id: str, field: str) -> Outcome[tuple[str, bool]]:
        check_id(target_id, "target_id")
        check_text(field, "field")
        return self._calls.run_or(lambda w: clear(w, target_id, field), if_new=(target_id, False))

    def forget(
        self, target_id: str, items: Sequence[str] | None = None
    ) -> Outcome[tuple[str, bool]]:
        """Only those items, if any are given, and else the whole person."""
        check_text(target_id, "target_id")
        if items is None:
            return self._calls.run_or(lambda w: forget(w, target_id), if_new=(target_id, False))
        wanted = checked_items(items)
        self._calls.refuse_if_new(RelationsError("Nothing was erased: nothing is remembered yet."))
        return self._calls.run(lambda workspace: forget_items(workspace, target_id, wanted))

    def history(
        self,
        target_id: str | None,
        field: str | None,
        limit: int | None,
        *,
        query: str = "",
        since: str = "",
        offset: int = 0,
        audience: Audience = Audience.CONFIDANT,
    ) -> Outcome[Changes]:
        check_text(target_id or "", "target_id")
        scope = Scope(target_id, field, moment(since, now()), audience)
        return self._calls.run_or(
            lambda w: history(w, scope, query, offset, limit), if_new=Changes([])
        )

    def undo(self, change_id: int | None) -> Outcome[Event]:
        self._calls.refuse_if_new(RelationsError("There is no change to undo."))
        return self._calls.run(lambda workspace: undo(workspace, change_id))

    def import_file(
        self, path: Path, encoding: str | None, *, replaces: bool, dry_run: bool
    ) -> Outcome[Event | None]:
        """Returns what changed, or would."""
        offer = importing.read(path, encoding, replaces)
        if dry_run:
            return Outcome(*importing.dry_run(self.settings, offer, replaces))
        notices = offer.notices + importing.make_way(self.files, path, replaces)
        outcome = self._calls.run_unhurried(lambda w: importing.apply(w, offer.store, replaces))
        return replace(outcome, notices=notices + outcome.notices)

    def export(self, path: Path, version: Version) -> None:
        """It may hold secrets, so only the owner can read it."""
        if path.resolve() != self.files.copy:
            write_for_the_owner(path, version.data)

    def sync(self, accepts_stranger: AcceptsStranger | None = None) -> Outcome[None]:
        """Takes as long as the transfer needs, and checks the whole ledger."""

        def check(workspace: Workspace) -> None:
            workspace.ledger.verify()
            tell_of_move(workspace, is_a_read=False)

        return self._calls.nothing_yet() or self._calls.run_unhurried(check, accepts_stranger)

    def pair(self, pairing: Pairing | None) -> Outcome[None]:
        return self._calls.run_without_board(
            lambda w: w.save_state(pairing=pairing, last_port="", silent_port="", mismatches=0)
        )

    def pairing(self) -> Outcome[Pairing | None]:
        if not self.files.ledger.exists():
            return Outcome(None, [])
        return self._calls.run_without_board(lambda workspace: workspace.state.pairing)

    def status(self) -> Status:
        return examine(self.settings, self._open_port)

    def connect(self, port: str) -> Port:
        """It waits for our other processes, and they wait until it is closed."""
        return InTurn(port, self._open_port)
