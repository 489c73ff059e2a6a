"""The order of one call: lock, take in edits, reconcile with the board, act, send."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Generic, TypeVar

from filelock import BaseFileLock

from ..board.claims import find_place
from ..board.client import Board
from ..board.errors import BoardError
from ..board.link import Link
from ..board.policy import AcceptsStranger, Allowance, BoardPolicy
from ..board.port import SIM, Port
from ..board.sync import Driver
from ..board.turns import InTurn
from ..model.change import Source
from ..model.errors import RelationsError
from ..model.fact import Facts
from ..model.household import Owner
from ..model.notices import Command, Notice
from ..model.store import EMPTY, Version
from ..settings import Settings
from ..storage.errors import DISK_ERRORS, DiskError, disk_error, set_aside_notice
from ..storage.files import Files
from ..storage.history import History
from ..storage.host_copy import parse_unledgered
from ..storage.schema import is_damage
from ..storage.snapshot import owner_of
from ..storage.strays import likely_stores
from .reader import Reader
from .workspace import Workspace

T = TypeVar("T")
U = TypeVar("U")

_AWAY = "Until then the host copy serves; changes are kept there and sent later."


@dataclass(frozen=True)
class Outcome(Generic[T]):
    value: T
    notices: list[Notice]
    port: str = ""  # empty if no board is configured
    trouble: BoardError | None = None  # why the board is not in step; it is among the notices

    def with_value(self, value: U) -> "Outcome[U]":
        return Outcome(value, self.notices, self.port, self.trouble)


def _in_order(workspace: Workspace, driver: Driver, act: Callable[[Workspace], T]) -> Outcome[T]:
    act_once = cache(partial(act, workspace))  # an attempt on a new ledger must not repeat it
    files = workspace.files
    try:
        with files.locked() as lock:
            try:
                value = _attempt(workspace, lock, driver, act_once)
            except DISK_ERRORS as error:
                if not is_damage(error, files):
                    raise
                workspace.notices.append(set_aside_notice(error, workspace.aside.move_ledger()))
                value = _attempt(workspace, lock, driver, act_once)
    except DISK_ERRORS as error:
        failure = disk_error(error, files.copy, workspace.has_saved_a_change)
        raise failure.with_notices(workspace.notices) from error
    except RelationsError as error:
        error.with_notices(workspace.notices)  # what they report has happened, and is said once
        raise
    away = [Notice(f"{driver.trouble} {_AWAY}", kind="board")] if driver.trouble else []
    return Outcome(value, workspace.notices + away, driver.port, driver.trouble)


def _attempt(workspace: Workspace, lock: BaseFileLock, driver: Driver, act: Callable[[], T]) -> T:
    with workspace.opened(lock), closing(driver):
        driver.reconcile()
        try:
            value = act()
        except RelationsError:
            driver.send()  # what was taken in before the refusal
            raise
        driver.send()
        return value


class Calls:
    def __init__(
        self,
        settings: Settings,
        source: Source,
        policy: BoardPolicy,
        connect: Callable[[str], Port],
        reader: Reader | None,
    ) -> None:
        self._settings = settings
        self.files = Files(settings.copy_path)
        self._source = source
        self._policy = policy
        self._connect = connect
        self._reader = reader

    @cached_property
    def owner(self) -> Owner:
        """As the settings say, or else the memory. Each call brings it up to date."""
        return owner_of(self._settings)

    def run(self, act: Callable[[Workspace], T], allowance: Allowance | None = None) -> Outcome[T]:
        def act_and_look_around(workspace: Workspace) -> T:
            self.owner = workspace.owner
            workspace.notices += likely_stores(self._settings, workspace.store)
            value = act(workspace)
            if self._reader:
                self._reader.has_written(workspace.own_events)
            return value

        return self._session(act_and_look_around, self._policy, allowance)

    def run_or(self, act: Callable[[Workspace], T], if_new: T) -> Outcome[T]:
        """`if_new` is the answer where there is nothing to work on."""
        allowance = self._allowance(self._policy)
        if nothing := self.nothing_yet(allowance):
            return nothing.with_value(if_new)
        return self.run(act, allowance)

    def run_unhurried(
        self, act: Callable[[Workspace], T], accepts_stranger: AcceptsStranger | None = None
    ) -> Outcome[T]:
        """Takes as long as the transfer needs."""
        return self._session(act, self._policy.unhurried(accepts_stranger))

    def run_without_board(self, act: Callable[[Workspace], T]) -> Outcome[T]:
        return self._session(act, None)

    def look(self, look: Callable[[Version, Facts, History | None], T]) -> Outcome[T]:
        """A disk that takes no writes can still be read, though without history and its dates."""

        def read(workspace: Workspace) -> T:
            tell_of_move(workspace, is_a_read=True)
            return look(workspace.current, workspace.facts(), workspace.history)

        allowance = self._allowance(self._policy)
        if nothing := self.nothing_yet(allowance):
            return nothing.with_value(look(EMPTY, Facts(), None))
        try:
            return self.run(read, allowance)
        except DiskError as error:
            try:
                data = self.files.read_copy()
            except OSError:
                raise error from None
            version = parse_unledgered(self.files, data).version
            return Outcome(look(version, Facts(), None), [Notice(str(error))])

    def refuse_if_new(self, refusal: RelationsError) -> None:
        if nothing := self.nothing_yet():
            raise refusal.with_notices(nothing.notices)

    def nothing_yet(self, allowance: Allowance | None = None) -> Outcome[None] | None:
        """None if there is a memory, or a board that may hold one. A mistyped name must not
        create a folder, nor must another character's board."""
        try:
            if self.files.copy.exists() or self.files.ledger.exists():
                return None
        except OSError:
            return None  # the session will say what is wrong with the folder
        port = self._settings.port
        notices = likely_stores(self._settings, {})
        if not port:
            return Outcome(None, notices)
        if port == SIM and not self._policy.may_claim and not self.files.sim_flash.exists():
            return Outcome(None, notices)
        if self._source == "Claude" or port == SIM:
            return None
        if trouble := self._trouble_at(port, allowance):
            return Outcome(None, [*notices, Notice(str(trouble), kind="board")], port, trouble)
        return None

    def _trouble_at(self, port: str, allowance: Allowance | None) -> BoardError | None:
        policy = self._policy
        try:
            with closing(InTurn(port, self._connect, allowance)) as opened:
                place = find_place(Board(Link(opened)), self._settings, policy.may_restart)
                place.require_ours(policy.may_claim)
        except BoardError as error:
            return error
        return None

    def _allowance(self, policy: BoardPolicy | None) -> Allowance:
        return Allowance(policy.seconds if policy else 0, self.files.queue.length)

    def _session(
        self,
        act: Callable[[Workspace], T],
        policy: BoardPolicy | None,
        allowance: Allowance | None = None,
    ) -> Outcome[T]:
        workspace = Workspace(self._settings, self.files, self._source)
        driver = Driver(workspace, self._connect, policy, allowance or self._allowance(policy))
        return _in_order(workspace, driver, act)


def tell_of_move(workspace: Workspace, *, is_a_read: bool) -> None:
    """Each sync says it, and the first read does so for the last time."""
    if not workspace.state.has_moved_by_board:
        return
    text = (
        "This memory came from the board alone, without its history and the days on which things "
        "were learned. If another computer has them, the owner can move everything, best before "
        "anything new is learned: run `relations backup FILE` there, and here "
    )
    workspace.notices.append(Notice(text, Command("relations restore FILE"), "."))
    workspace.note(has_moved_by_board=not is_a_read)
