"""Any mix of faults: nothing acknowledged is lost, nothing removed returns, the sides converge.

Every item is added once, so its fate is known. The mixes that docs/internals/merging.md lists as
beyond saving are kept out by the preconditions, each of which says so.
"""

import itertools
import json
import shutil
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from relations_mcp.board import link
from relations_mcp.storage import host_copy
from relations_sim import SimulatedBoard
from relations_sim.board import DEFAULT_CAPACITY
from tests.support.crashes import SAVE, SEND, Crash, around, at_step
from tests.support.home import Home
from tests.support.wire import Clock, Wire

TARGETS = st.sampled_from(["owner", "self", "mofu"])
FAULTS = st.none() | st.just("lost acknowledgement") | st.sampled_from(around(SAVE + SEND))
DAY = 24 * 3600
PICKS = st.integers(0, 99)


def likes_in(store):
    return {(target, item) for target, entry in store.items() for item in entry.get("likes", [])}


class FaultMix(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.now, clock = 1_800_000_000, Clock()
        self.stack.enter_context(mock.patch.object(time, "time", lambda: self.now))
        self.stack.enter_context(mock.patch.object(link, "monotonic", clock))
        self.stack.enter_context(mock.patch.object(host_copy, "EDITOR_SECONDS", 0))
        self.home = Home(self.folder / "data")
        self.wire = self.home.plug(Wire(SimulatedBoard(self.folder / "first"), clock))
        self.spare = SimulatedBoard(self.folder / "second")
        self.names = map(str, itertools.count())
        self.kept, self.removed = set(), set()
        self.may_return = set()
        self.forgotten, self.ever_forgotten = set(), set()
        self.possible_notes = {None}
        self.buffer = self.backup = None
        self.is_spare = False
        self.board_has_news = False
        self.is_unacknowledged = False
        self.pace = 40  # seconds from call to call
        self.stranger = SimulatedBoard(self.folder / "stranger")
        self.stranger.store.claim(b"petit")
        self.stranger.store.update("owner", likes=["a stranger's"])
        self.is_settled = False
        self.add("owner")

    def teardown(self):
        with self.stack:
            self.converge()

    def call(self, action):
        self.now += self.pace
        self.is_settled = False
        return action()

    def under(self, fault, action):
        """Whether the call was acknowledged. A fault may be a step to crash at."""
        self.is_unacknowledged |= bool(fault)
        if fault == "lost acknowledgement":
            self.wire.lose_acknowledgement()
        try:
            with at_step(fault):
                self.call(action)
            return True
        except Crash:
            return False
        finally:
            self.wire.mend()

    def choose(self, among, pick):
        choices = sorted(among & self.kept)
        return choices[pick % len(choices)] if choices else None

    def on_host(self):
        return likes_in(self.home.store)

    @rule(target_id=TARGETS, fault=FAULTS)
    def add(self, target_id, fault=None):
        item = next(self.names)
        if self.under(fault, lambda: self.home.update(target_id, likes=[item])):
            self.kept.add((target_id, item))

    @rule(pick=PICKS, fault=FAULTS)
    def remove(self, pick, fault):
        self.call(self.home.read)
        if pair := self.choose(self.on_host(), pick):
            self.kept.remove(pair)
            if self.under(fault, lambda: self.home.update(pair[0], remove=[pair[1]])):
                self.removed.add(pair)

    @rule(fault=FAULTS, length=st.sampled_from([1, 500]))  # a patch, or a splice
    def overwrite(self, fault, length):
        notes = next(self.names) * length
        is_acknowledged = self.under(fault, lambda: self.home.update("diary", notes=notes))
        self.possible_notes = {notes} | (set() if is_acknowledged else self.possible_notes)

    @rule(fault=FAULTS)
    def read(self, fault):
        self.under(fault, self.home.read)

    @precondition(lambda self: not self.board_has_news)  # it would be forgotten unseen
    @rule(target_id=TARGETS, fault=st.sampled_from([None, "lost acknowledgement"]))
    def forget(self, target_id, fault):
        self.under(fault, lambda: self.home.relations.forget(target_id))
        self.removed |= {pair for pair in self.kept if pair[0] == target_id}
        self.kept -= self.removed
        self.forgotten.add(target_id)
        self.ever_forgotten.add(target_id)
        self.backup = None  # forgetting can't reach it

    @rule(seconds=st.sampled_from([-3 * DAY, -3600, -40, 3600, 3 * DAY]))
    def the_clock_jumps(self, seconds):
        self.now += seconds

    @rule()
    def calls_come_in_a_burst_or_stop_to(self):
        self.is_unacknowledged = False
        self.pace = 40 - self.pace

    @rule(target_id=TARGETS)
    def a_strangers_board_is_plugged_in_for_a_call(self, target_id):
        theirs = self.stranger.file.read_bytes()
        ours, self.wire.board = self.wire.board, self.stranger
        self.add(target_id)
        self.wire.board = ours
        assert self.stranger.file.read_bytes() == theirs
        assert b"stranger" not in self.home.copy.read_bytes()

    @rule()
    def unplug_or_plug_in(self):
        self.wire.is_plugged_in = not self.wire.is_plugged_in
        self.wire.board.reboot()

    @rule()
    def fill_or_free_the_flash(self):
        self.wire.board.capacity = DEFAULT_CAPACITY - self.wire.board.capacity

    @rule()
    def open_an_editor(self):
        self.buffer = self.home.copy.read_bytes()

    @precondition(lambda self: self.buffer)  # one editor: two that save at once can't be told apart
    @rule(pick=PICKS, adds=st.booleans(), is_taken_in=st.booleans())
    def save_the_editor(self, pick, adds, is_taken_in):
        store = json.loads(self.buffer)
        if pair := self.choose(likes_in(store), pick):
            if adds:
                store[pair[0]]["likes"].append(item := next(self.names))
                self.kept.add((pair[0], item))
            else:
                store[pair[0]]["likes"].remove(pair[1])
                self.kept.remove(pair)
                self.removed.add(pair)
        self.home.write(store)
        self.buffer = self.home.copy.read_bytes()
        self.is_settled = False
        if is_taken_in:
            self.call(self.home.read)

    @rule(content=st.sampled_from([b"", b"{}", b'{"owner": {"li']))
    def ruin_the_copy(self, content):
        self.call(self.home.read)
        self.home.write(content)
        self.call(self.home.read)

    @precondition(lambda self: not self.board_has_news)  # only the board had it
    @rule(content=st.sampled_from([None, b"", b"{}", b"junk"]), with_identity=st.booleans())
    def wipe_the_board(self, content, with_identity):
        board = self.wire.board
        if with_identity:
            shutil.rmtree(board.flash)
            board.flash.mkdir()
        board.file.unlink(missing_ok=True) if content is None else board.file.write_bytes(content)
        board.reboot()
        self.is_settled, self.backup = False, None

    @precondition(lambda self: not self.board_has_news)  # swapped right after a program wrote
    @rule()
    def swap_boards(self):
        self.wire.board, self.spare = self.spare, self.wire.board
        self.is_settled, self.is_spare, self.backup = False, True, None
        self.forgotten |= self.ever_forgotten

    @rule(target_id=TARGETS, pick=PICKS, adds=st.booleans())
    def a_program_on_the_board_writes(self, target_id, pick, adds):
        board = self.wire.board
        content = board.file.read_bytes() if board.file.exists() else b""
        if content == b"junk" or not board.capacity:
            return
        on_board = json.loads(content or "{}")
        if target_id in self.forgotten:
            return  # what is added to an entry that the board has yet to forget goes with it
        if self.is_spare:  # it is merged against nothing, so removals on either side may not hold
            self.may_return |= likes_in(on_board)
            adds = True
        if adds:
            board.store.update(target_id, likes=[item := next(self.names)])
            self.kept.add((target_id, item))
        elif pair := self.choose(likes_in(on_board), pick):
            board.store.update(pair[0], remove=[pair[1]])
            self.kept.remove(pair)
            self.removed.add(pair)
            if self.is_unacknowledged:  # the host can't tell that the board ever had it
                self.may_return.add(pair)
        else:
            return
        self.board_has_news, self.is_settled = True, False

    @precondition(lambda self: self.is_settled)  # or the sides differ
    @rule()
    def lose_the_ledger(self):
        self.buffer = None  # it would be older than the ledger
        self.home.files.ledger.unlink()
        self.spare = SimulatedBoard(self.folder / f"spare {next(self.names)}")
        self.converge()

    @precondition(lambda self: self.is_settled)  # or it has unsent changes
    @rule(restores=st.booleans())
    def back_up_or_restore(self, restores):
        if restores and self.backup:
            shutil.rmtree(self.home.folder)
            shutil.copytree(self.backup, self.home.folder)
            self.buffer = None
            self.spare = SimulatedBoard(self.folder / f"spare {next(self.names)}")
            self.converge()
        else:
            self.backup = shutil.copytree(self.home.folder, self.folder / next(self.names))

    @rule()
    def converge(self):
        self.wire.is_plugged_in, self.wire.board.capacity = True, DEFAULT_CAPACITY
        if trouble := self.call(self.home.relations.read).trouble:
            # A spare that a program wrote on can't be told from a stranger's board.
            assert trouble.kind in ("stranger", "silent")
            self.call(self.home.sync)
        assert self.wire.board.file.read_bytes() == self.home.copy.read_bytes()
        assert self.kept <= self.on_host() and not (self.removed - self.may_return) & self.on_host()
        notes = self.home.store.get("diary", {}).get("notes")
        assert notes in self.possible_notes
        self.possible_notes = {notes}
        self.board_has_news, self.is_settled, self.is_spare = False, True, False
        self.is_unacknowledged = False
        self.forgotten.clear()

    @invariant()
    def each_item_is_there_once(self):
        for entry in self.home.store.values():
            assert len(set(entry.get("likes", []))) == len(entry.get("likes", []))


TestFaultMix = FaultMix.TestCase
TestFaultMix.settings = settings(stateful_step_count=30)
