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
from typing import NamedTuple
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from relations_mcp.board import link
from relations_mcp.model.errors import RelationsError
from relations_mcp.model.ids import resolve
from relations_mcp.model.store import without
from relations_sim import SimulatedBoard
from tests.support.home import Home
from tests.support.wire import Clock, Wire

IDS = st.sampled_from(["hana", "taro", "jiro", "太郎"])
LISTS = ["likes", "pinned", "private"]
PICKS = st.integers(0, 99)
TEXT = re.compile(r"<\d+>")


class Passing(NamedTuple):
    """What a merge, or the undoing of one, has handed from one person to another."""

    giver: str
    taker: str
    texts: set  # also those that were only in the giver's past
    shown: set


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
        self.now = 1_800_000_000
        clock = Clock()
        self.stack.enter_context(mock.patch.object(time, "time", lambda: self.now))
        self.stack.enter_context(mock.patch.object(link, "monotonic", clock))
        self.home = Home(self.folder / "data")
        self.wire = self.home.plug(Wire(SimulatedBoard(self.folder / "flash"), clock))
        self.texts = (f"<{number}>" for number in itertools.count(900_001))
        self.holders = {}  # by text: whose it is, in their entry or only in their past
        self.shared = set()  # texts that an import or an editor has given to a second person
        self.erased = set()
        self.passings = {}  # by change
        self.store = {}
        for who in ("hana", "taro", "jiro"):
            self.tell(who, "likes", also="notes")
        self.save_a_backup()

    def teardown(self):
        with self.stack:
            self.plug_in()
            self.home.sync()  # it checks the whole ledger
            assert not self.home.set_aside("ledger")

    def attempt(self, action):
        """Whether it was done. Refusing changes nothing."""
        self.now += 40
        self.before = self.store
        try:
            action()
        except RelationsError:
            assert self.home.store == self.before
            return False
        self.store = self.home.store
        return True

    def resolve(self, who):
        return resolve(self.store, who, "owner")

    def likes_of(self, who):
        return self.store.get(self.resolve(who), {}).get("likes", [])

    def new_text(self, who):
        text = next(self.texts)
        self.holders[text] = self.resolve(who)
        return text

    def texts_of(self, person):
        return {text for text, holder in self.holders.items() if holder == person}

    def hand_over(self, giver, taker, texts):
        self.holders |= dict.fromkeys(texts, taker)
        shown = texts & texts_in(self.before.get(giver))
        self.passings[self.home.history()[0]["change_id"]] = Passing(giver, taker, texts, shown)

    def note_sharing(self, store):
        for target, entry in store.items():
            self.shared |= texts_in(entry) - self.texts_of(target)

    def others_are_as_they_were(self, person):
        others = self.before.keys() - {person}
        assert {t: self.store.get(t) for t in others} == {t: self.before[t] for t in others}

    def note_erasing(self, texts):
        self.erased |= texts - self.shared
        self.holders = {text: self.holders[text] for text in self.holders.keys() - texts}
        assert self.holders.keys() - self.shared <= texts_in(self.home.history())

    @rule(who=IDS, field=st.sampled_from(LISTS), also=st.sampled_from(["notes", "feeling"]))
    def tell(self, who, field, also):
        told = {field: [self.new_text(who)], also: f'"{self.new_text(who)}"\r\n\\'}
        assert self.attempt(lambda: self.home.update(who, **told))
        assert texts_in(told) <= texts_in(self.store[self.resolve(who)])
        self.others_are_as_they_were(self.resolve(who))

    @rule(who=IDS, pick=PICKS, into=st.sampled_from([None, *LISTS]))
    def remove_or_move(self, who, pick, into):
        entry = self.store.get(self.resolve(who), {})
        if item := picked([*entry.get("likes", []), *entry.get("private", [])], pick):
            moved = {into: [item]} if into else {}
            assert self.attempt(lambda: self.home.update(who, remove=[item], **moved))
            self.others_are_as_they_were(self.resolve(who))

    @rule(who=IDS)
    def replace(self, who):
        likes = [*self.likes_of(who)[::2], self.new_text(who)]
        assert self.attempt(lambda: self.home.update(who, likes=likes, replace=True))
        self.others_are_as_they_were(self.resolve(who))

    @rule(who=IDS, alias=IDS)
    def give_or_take_an_alias(self, who, alias):
        has_it = alias in self.store.get(self.resolve(who), {}).get("aliases", [])
        given = {"remove" if has_it else "aliases": [alias]}
        self.attempt(lambda: self.home.update(who, **given))
        assert texts_in(self.store) == texts_in(self.before)

    @rule(old=IDS, new=IDS, regrets=st.booleans())
    def merge(self, old, new, regrets):
        """A regretted one is undone, after the last like has been made private."""
        mover = self.resolve(old)
        self.attempt(lambda: self.home.update(new, merge_from=old))
        feelings = [entry.get("feeling") for entry in self.before.values()]
        assert texts_in(self.before) - texts_in(feelings) <= texts_in(self.store)
        if mover in self.before and mover not in self.store:
            self.hand_over(mover, self.resolve(new), self.texts_of(mover))
            if regrets:
                self.attempt(lambda: self.home.update(new, private=self.likes_of(new)[-1:]))
                assert self.undo(max(self.passings))

    @rule(pick=PICKS)
    def undo_a_merge_or_its_undoing(self, pick):
        if change := picked(sorted(self.passings)[-3:], pick):
            self.undo(change)

    @rule(pick=PICKS)
    def undo_any_change(self, pick):
        if change := picked({event["change_id"] for event in self.home.history()}, pick):
            self.undo(change)

    def undo(self, change):
        events = [event for event in self.home.history() if event["change_id"] == change]
        if not self.attempt(lambda: self.home.relations.undo(change)):
            return False
        assert not any(event.get("erased") for event in events)
        lists = [event for event in events if event.get("field") in LISTS]
        went = texts_in([[event.get("removed"), event.get("old")] for event in lists])
        came = texts_in([[event.get("added"), event.get("new")] for event in lists])
        assert went - came <= texts_in(self.store)
        assert texts_in(self.before) - texts_in(events) <= texts_in(self.store)
        if change in self.passings:
            self.hand_back(*self.passings[change])
        for target, entry in self.store.items():
            assert texts_in(entry) - self.shared <= self.texts_of(target)
        return True

    def hand_back(self, giver, taker, texts, shown):
        assert giver in self.store or not shown
        assert not (shown - self.shared) & texts_in(without(self.store, giver))
        if taker in self.before and taker not in self.store:
            self.hand_over(taker, giver, self.texts_of(taker))
        else:
            self.hand_over(taker, giver, texts & self.texts_of(taker))

    @rule(who=IDS)
    def forget(self, who):
        person = self.resolve(who)
        if person in self.store:
            assert self.attempt(lambda: self.home.relations.forget(who))
            assert person not in self.store
            self.others_are_as_they_were(person)
            self.note_erasing(self.texts_of(person))

    @rule(who=IDS, pick=PICKS)
    def erase_an_item(self, who, pick):
        person = self.resolve(who)
        text = picked(self.texts_of(person) - self.shared, pick)
        if text and person in self.store:
            either = [text], [f'"{text}"\r\n\\']  # an item, or else a note or a feeling
            forget = self.home.relations.forget
            assert any(self.attempt(lambda items=items: forget(who, items)) for items in either)
            assert texts_in(self.store) == texts_in(self.before) - {text}
            self.note_erasing({text})

    @rule()
    def save_a_backup(self):
        self.backup = self.folder / "backup.json"
        self.backup.write_bytes(self.home.copy.read_bytes())

    @rule(by_an_editor=st.booleans())
    def bring_back_the_backup(self, by_an_editor):
        if by_an_editor:
            self.home.write(self.backup.read_bytes())
            assert self.attempt(self.home.read)
        else:
            import_file = self.home.relations.import_file
            self.attempt(lambda: import_file(self.backup, None, replaces=False, dry_run=False))
            self.note_sharing(json.loads(self.backup.read_bytes()))
        self.note_sharing(self.store)
        lists = [entry.get(name) for entry in self.before.values() for name in LISTS]
        assert texts_in(lists) <= texts_in(self.store)

    @rule(alias=st.none() | IDS)
    def the_board_comes_or_goes(self, alias):
        """A program writes to it while it is away."""
        if not self.wire.is_plugged_in:
            self.plug_in()
            return
        self.wire.is_plugged_in = False
        with suppress(ValueError):  # the alias means someone else there
            given = {"aliases": [alias]} if alias else {"closeness": self.now % 100 / 100}
            self.wire.board.store.update("visitor", **given)

    def plug_in(self):
        self.wire.is_plugged_in = True
        assert self.attempt(self.home.read)
        assert texts_in(self.store) == texts_in(self.before)
        assert self.wire.board.file.read_bytes() == self.home.copy.read_bytes()

    @rule(arguments=st.sampled_from([{}, {"brief": True}, {"query": "900"}, {"query": "9001"}]))
    def a_sibling_reads(self, arguments):
        secrets = texts_in([entry.get("private") for entry in self.store.values()])
        reply = Home(self.home.folder, "mofu").call("get_relations", **arguments)
        assert not (secrets - self.shared) & texts_in(reply)

    @invariant()
    def ids_are_unambiguous(self):
        store = self.store
        aliases = [a for t, entry in store.items() for a in set(entry.get("aliases", [])) - {t}]
        assert max(Counter([*store, *aliases]).values(), default=1) == 1

    @invariant()
    def what_is_erased_is_in_no_byte(self):
        if self.erased:
            assert not self.erased & texts_under(self.home.folder)
        if self.erased and self.wire.is_plugged_in:
            assert not self.erased & texts_under(self.wire.board.flash)


TestPeople = People.TestCase
TestPeople.settings = settings(stateful_step_count=40, max_examples=settings().max_examples // 3)
