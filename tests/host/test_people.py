"""Any mix of updates, merges, undos, forgets and imports, with a board that comes and goes.

Every text is told once, so wherever it turns up later, we know whose it was.
"""

import itertools
import json
import re
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from relations_mcp.board import link
from relations_mcp.errors import RelationsError
from relations_sim import SimulatedBoard
from tests.support.home import Home, unstamped
from tests.support.wire import Clock, Wire

IDS = st.sampled_from(["hana", "taro", "jiro", "太郎"])
LISTS = st.sampled_from(["likes", "pinned", "private"])
PICKS = st.integers(0, 99)
TEXT = re.compile(r"<\d+>")


def texts_in(value):
    return set(TEXT.findall(json.dumps(value)))


def texts_under(folder):
    files = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    return set(TEXT.findall(b" ".join(files).decode("latin-1")))


def picked(choices, pick):
    return sorted(choices)[pick % len(choices)] if choices else None


class People(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.now, clock = 1_800_000_000, Clock()
        self.stack.enter_context(mock.patch.object(time, "time", lambda: self.now))
        self.stack.enter_context(mock.patch.object(link, "monotonic", clock))
        self.home = Home(self.folder / "data")
        self.sibling = Home(self.folder / "data", "mofu")
        self.wire = self.home.plug(Wire(SimulatedBoard(self.folder / "flash"), clock))
        self.texts = (f"<{number:06}>" for number in itertools.count(900_001))
        self.newest = 0
        self.erased = set()
        self.holders = {}  # by text: who has it or had it last, unless a merge has blurred that
        self.shared = set()  # texts that an undo or an import has given to a second person
        self.backup = None
        for target in ("hana", "taro", "jiro"):
            self.tell(target, "likes")
        self.save_a_backup()

    def teardown(self):
        with self.stack:
            self.plug_in_and_sync()

    def attempt(self, action, is_a_merge=False):
        """Whether it was done. Refusing changes nothing."""
        self.now += 40
        self.home.read()  # so that the board's news is not taken for this call's doing
        self.follow_texts(is_a_merge=False)
        before = self.before = self.home.store if self.home.copy.exists() else {}
        try:
            action()
        except RelationsError:
            assert self.home.store == before
            return False
        self.follow_texts(is_a_merge)
        return True

    def follow_texts(self, is_a_merge):
        if is_a_merge:
            self.holders.clear()
        for target, entry in (self.home.store if self.home.copy.exists() else {}).items():
            for text in texts_in(entry):
                is_back = text not in self.holders and int(text[1:-1]) < self.newest
                if self.holders.get(text, target) != target or (is_back and not is_a_merge):
                    self.shared.add(text)
                self.holders[text] = target

    def new_text(self):
        text = next(self.texts)
        self.newest = int(text[1:-1])
        return text

    def resolve(self, target_id):
        return self.home.relations.resolve(target_id, self.home.store)

    def others_are_as_they_were(self, *targets):
        others = self.before.keys() - set(targets)
        assert {t: self.home.store.get(t) for t in others} == {t: self.before[t] for t in others}

    @rule(who=IDS, field=LISTS | st.sampled_from(["notes", "feeling"]))
    def tell(self, who, field):
        text = self.new_text()
        value = text if field in ("notes", "feeling") else [text]
        assert self.attempt(lambda: self.home.update(who, **{field: value}))
        assert text in texts_in(self.home.store[self.resolve(who)])
        self.others_are_as_they_were(self.resolve(who))

    @rule(who=IDS, pick=PICKS, into=st.none() | LISTS)
    def remove_or_move(self, who, pick, into):
        entry = self.home.store.get(self.resolve(who), {})
        if item := picked([*entry.get("likes", []), *entry.get("private", [])], pick):
            moved = {into: [item]} if into else {}
            self.attempt(lambda: self.home.update(who, remove=[item], **moved))
            self.others_are_as_they_were(self.resolve(who))

    @rule(who=IDS)
    def replace(self, who):
        kept = self.home.store.get(self.resolve(who), {}).get("likes", [])[::2]
        likes = [*kept, self.new_text()]
        self.attempt(lambda: self.home.update(who, likes=likes, replace=True))
        self.others_are_as_they_were(self.resolve(who))

    @rule(who=IDS, alias=IDS, removes=st.booleans())
    def give_or_take_an_alias(self, who, alias, removes):
        given = {"remove" if removes else "aliases": [alias]}
        if self.attempt(lambda: self.home.update(who, **given)):
            assert texts_in(self.home.store) == texts_in(self.before)

    @rule(old=IDS, new=IDS)
    def merge(self, old, new):
        if self.attempt(lambda: self.home.update(new, merge_from=old), is_a_merge=True):
            feelings = [entry.get("feeling") for entry in self.before.values()]
            assert texts_in(self.before) - texts_in(feelings) <= texts_in(self.home.store)

    @rule(pick=PICKS, only_merges=st.booleans())
    def undo(self, pick, only_merges):
        events = self.home.history()
        moving = {event["change_id"] for event in events if "target_was" in event}
        change = picked(moving if only_merges else {e["change_id"] for e in events}, pick)
        events = [event for event in events if event["change_id"] == change]
        is_a_merge = change in moving and len({event["target_id"] for event in events}) > 1
        if change and self.attempt(lambda: self.home.relations.undo(change), is_a_merge):
            self.check_undo_was_whole(events)

    def check_undo_was_whole(self, events):
        store = self.home.store
        assert not any(event.get("erased") for event in events)
        lists = [event for event in events if event.get("field") in ("likes", "pinned", "private")]
        went = texts_in([[event.get("removed"), event.get("old")] for event in lists])
        came = texts_in([[event.get("added"), event.get("new")] for event in lists])
        assert went - came <= texts_in(store)
        assert texts_in(self.before) - texts_in(events) <= texts_in(store)
        for event in events:
            if holder := event.get("merged_into"):
                assert event["target_id"] in store
                brought = texts_in([e for e in lists if e["target_id"] == event["target_id"]])
                assert not (brought & came) - self.shared & texts_in(store.get(holder))

    @rule(who=IDS)
    def forget(self, who):
        self.attempt(self.home.read)
        person, store = self.resolve(who), self.home.store
        theirs = {text for text, holder in self.holders.items() if holder == person}
        elsewhere = texts_in([entry for t, entry in store.items() if t != person])
        if person in store and self.attempt(lambda: self.home.relations.forget(who)):
            self.erased |= theirs - elsewhere - self.shared
            self.others_are_as_they_were(person)
            assert person not in self.home.store

    @rule(pick=PICKS)
    def erase_an_item(self, pick):
        self.attempt(self.home.read)
        store = self.home.store
        known = {text for text, holder in self.holders.items() if holder in store}
        if text := picked(known - self.erased - self.shared, pick):
            person = self.holders[text]
            if text not in texts_in([entry for t, entry in store.items() if t != person]):
                assert self.attempt(lambda: self.home.relations.forget(person, [text]))
                assert texts_in(self.home.store) == texts_in(store) - {text}
                self.erased.add(text)

    @rule()
    def save_a_backup(self):
        self.backup = self.folder / "backup.json"
        self.backup.write_bytes(self.home.copy.read_bytes())

    @rule()
    def import_the_backup(self):
        relations = self.home.relations
        self.attempt(
            lambda: relations.import_file(self.backup, None, replaces=False, dry_run=False)
        )
        lists = [[e.get("likes"), e.get("pinned"), e.get("private")] for e in self.before.values()]
        assert texts_in(lists) <= texts_in(self.home.store)

    @rule()
    def unplug(self):
        self.wire.is_plugged_in = False

    @rule()
    def plug_in_and_sync(self):
        self.wire.is_plugged_in = True
        self.attempt(self.home.read)
        assert self.wire.board.file.read_bytes() == self.home.copy.read_bytes()
        assert not self.erased & texts_under(self.wire.board.flash)

    @precondition(lambda self: not self.wire.is_plugged_in)
    @rule(alias=st.none() | IDS)
    def a_program_on_the_board_writes(self, alias):
        with suppress(ValueError):  # the alias means someone else there
            given = {"aliases": [alias]} if alias else {"closeness": self.now % 100 / 100}
            self.wire.board.store.update("visitor", **given)

    @rule(arguments=st.sampled_from([{}, {"brief": True}, {"query": "900"}, {"query": "9001"}]))
    def a_sibling_reads(self, arguments):
        secrets = texts_in([entry.get("private") for entry in self.home.store.values()])
        assert not secrets & texts_in(self.sibling.call("get_relations", **arguments))

    @invariant()
    def ids_are_unambiguous(self):
        store = unstamped(self.home.store)
        aliases = [a for t, entry in store.items() for a in set(entry.get("aliases", [])) - {t}]
        assert max(Counter([*store, *aliases]).values(), default=1) == 1

    @invariant()
    def what_is_erased_is_in_no_byte(self):
        assert not self.erased & texts_under(self.home.folder)

    @invariant()
    def history_still_fits_the_store(self):
        assert not self.home.set_aside("ledger")
        if self.erased:
            assert "ledger" not in [p.kind for p in self.home.relations.status().problems]


TestPeople = People.TestCase
TestPeople.settings = settings(stateful_step_count=40, max_examples=settings().max_examples // 3)
