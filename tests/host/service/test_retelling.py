"""Two characters are told the same five texts again and again, by Claude, the owner and old files.

Whatever the mix, no fact comes, goes, turns public or changes its date unless that step asked.
"""

import json
import tempfile
import time
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner
from hypothesis import note, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from relations_mcp.cli.main import relations
from relations_mcp.storage import history
from tests.support import old_homes
from tests.support.conversation import conversation
from tests.support.dates import DAY
from tests.support.home import Home
from tests.support.watched import LISTS, TEXTS, Watched, places_in, texts_in

IDS = ["owner", "hana", "taro"]
DENTIST, EXAM, PICNIC, SWIM, CONCERT = TEXTS
PAST = [
    ["run", "update", "owner", "--like", DENTIST, "--important", EXAM],
    ["run", "update", "hana", "--like", EXAM, "--like", PICNIC],
    ["run", "update", "taro", "--important", PICNIC, "--important", SWIM],
    ["run", "update", "owner", "--remove", DENTIST, "--like", CONCERT],
    ["run", "update", "hana", "--remove", EXAM],
    ["run", "undo"],
    ["run", "update", "owner", "--like", DENTIST],
]

ids = st.sampled_from(IDS)
texts = st.sampled_from(TEXTS)
lists = st.sampled_from(LISTS)
picks = st.integers(0, 11)
writers = st.sampled_from(["Claude", "the owner"])


def picked(choices, pick):
    return sorted(choices)[pick % len(choices)] if choices else None


def flags_for(values):
    for name, value in values.items():
        for text in value if isinstance(value, list) else [value]:
            yield f"--{name.replace('_', '-')}={text}"


class Character(Watched):
    def __init__(self, home, clock):
        super().__init__(home, clock)
        self.has_erased = False  # so an id may have tombstones
        self.server = ExitStack()
        self.start_a_server()
        self.keep_the_file()

    def start_a_server(self):
        self.server.close()
        self.claude = self.server.enter_context(conversation(self.home))
        self.shown = set()

    def keep_the_file(self):
        self.old_file = self.home.copy.read_bytes()

    def target_of(self, who):
        holders = (t for t, entry in self.store.items() if who in entry.get("aliases", []))
        return next(holders, who)

    def call(self, tool, people=(), **arguments):
        replies = []

        def action():
            replies.append(self.claude.attempt(tool, **arguments))
            return not replies[0].is_error

        note(f"#   Claude: {tool} {arguments}")
        is_done = self.step(action, people)
        self.note_reply(replies[0].content[0].text)
        return is_done

    def run(self, *words, people=()):
        def action():
            result = CliRunner().invoke(relations, words, env=self.home.env, catch_exceptions=False)
            assert result.exit_code in (0, 1), result.output
            return result.exit_code == 0

        note(f"#   the owner: {words}")
        return self.step(action, people)

    def update(self, writer, target, people=(), **values):
        if writer == "Claude":
            return self.call("update_relation", people, target_id=target, **values)
        is_done = self.run("update", target, *flags_for(values), people=people)
        self.note_withdrawals()
        return is_done

    def save(self, store, people=()):
        """As an editor does. A read takes it in on the same day."""
        note(f"#   saved: {store}")
        self.home.write(store)
        self.step(lambda: self.home.cli("show"), people)


class Retelling(RuleBasedStateMachine):
    def __init__(self, pasts):
        super().__init__()
        self.pasts = pasts
        self.stack = ExitStack()
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.clock = mock.Mock(return_value=1_800_000_000)
        self.stack.enter_context(mock.patch.object(time, "time", lambda: self.clock.return_value))
        self.characters = []

    @initialize(release=st.sampled_from([None, *old_homes.RELEASES]))
    def begin(self, release):
        data = self.folder / "data"
        petit = self.pasts[release].copied_to(data) if release else Home(data)
        mofu = Home(data, "mofu")
        if not release:
            petit.write({"hana": {"likes": [EXAM]}})  # older than history
            petit.update(likes=[DENTIST, EXAM])
        mofu.update(likes=[DENTIST], private=[EXAM])
        self.clock.return_value += DAY
        for home in (petit, mofu):
            self.characters.append(Character(home, self.clock))
            self.stack.callback(self.characters[-1].server.close)
        self.me, self.sibling = self.characters

    def teardown(self):
        with self.stack:
            for character in self.characters:
                character.home.sync()  # it checks the whole ledger
                assert not character.home.set_aside("ledger")

    def held(self, pick):
        return picked(self.me.facts, pick) or ("owner", DENTIST)

    @rule()
    def turn_to_the_other_character(self):
        self.me, self.sibling = self.sibling, self.me

    @rule(writer=writers, who=ids, name=lists, text=texts)
    def tell(self, writer, who, name, text):
        me = self.me
        key = me.target_of(who), text
        assert me.update(writer, who, **{name: [text]})
        assert name in me.facts[key].lists or not me.facts[key].is_public
        assert key in me.before or me.facts[key].day == me.day
        me.allow(come=[key])

    @rule(writer=writers, pick=picks)
    def remove(self, writer, pick):
        target, text = key = self.held(pick)
        self.me.update(writer, target, remove=[text])
        assert key not in self.me.facts
        self.me.allow(go=[key])

    @rule(writer=writers, pick=picks, name=lists)
    def move(self, writer, pick, name):
        me = self.me
        target, text = key = self.held(pick)
        if me.update(writer, target, remove=[text], **{name: [text]}):
            assert me.facts[key].lists == {name}
        me.allow(publish=[key])

    @rule(writer=writers, pick=picks, name=lists, new_text=texts, then_hides=st.booleans())
    def correct(self, writer, pick, name, new_text, then_hides):
        me = self.me
        target, text = old = self.held(pick)
        new = target, new_text
        if old in me.facts and new not in me.facts:
            assert me.update(writer, target, remove=[text], **{name: [new_text]})
            me.wordings[new] = {text, *me.wordings.get(old, ())} - {new_text}
            me.allow(come=[new], go=[old])
            if then_hides:
                self.tell(writer, target, "private", new_text)

    @rule(arguments=st.sampled_from([{}, {"brief": True}, {"query": "exam"}, {"since": "3d"}]))
    def claude_reads(self, arguments):
        self.me.note_reply(self.me.claude.read(**arguments))

    @rule()
    def a_conversation_is_resumed(self):
        self.me.start_a_server()

    @rule(who=ids, name=lists, listed=st.lists(texts, min_size=1, max_size=4, unique=True))
    def claude_replaces(self, who, name, listed):
        me = self.me
        target = me.target_of(who)
        may_go = {(target, text) for text in me.texts_of(target, name) if text not in listed}
        may_go &= me.shown
        unshown = {text for text in me.texts_of(target, name) if (target, text) not in me.shown}
        barred = {text for text in listed if (target, text, name) in me.withdrawn}
        barred |= {text for text in listed if (target, text) in me.erased}
        me.call("update_relation", target_id=who, replace=True, **{name: listed})
        assert not barred & set(me.texts_of(target, name)), "replace brought it back"
        assert unshown <= set(me.texts_of(target, name)), "replace dropped what it hadn't shown"
        me.allow(come=[(target, text) for text in listed], go=may_go)

    @rule(writer=writers, old=ids, new=ids, drops_the_alias=st.booleans())
    def merge(self, writer, old, new, drops_the_alias):
        me = self.me
        old, new = me.target_of(old), me.target_of(new)
        if old in ("owner", new) or not me.update(writer, new, (old, new), merge_from=old):
            return
        self.check_joined(old, new)
        if drops_the_alias:
            assert me.update(writer, new, remove=[old])
            me.allow()

    @rule(old=ids, new=ids)
    def rename_by_hand(self, old, new):
        me = self.me
        is_free = me.target_of(new) not in me.store and not me.has_erased
        if old in me.store and is_free and "owner" not in (old, new):
            me.save({new if t == old else t: entry for t, entry in me.store.items()}, (old, new))
            if old in me.store:  # a file can't show that its editor saw every change
                me.lose_track_of({old, new})
                me.allow(come=me.came, go=me.went)
            else:
                self.check_joined(old, new)

    def check_joined(self, old, new):
        me = self.me
        moved = [text for target, text in me.before if target == old]
        for text in moved:
            sides = [me.before[t, text] for t in (old, new) if (t, text) in me.before]
            if all(len(side.lists) == 1 for side in sides):
                assert me.facts[new, text].day in [side.day for side in sides]
            assert me.facts[new, text].is_public == all(side.is_public for side in sides)
        me.withdrawn -= {(old, text, name) for text in moved for name in me.before[old, text].lists}
        me.note_merge(old, new)
        arrived = [(new, text) for text in moved]
        me.allow(come=arrived, go=[(old, text) for text in moved], redate=arrived)

    @rule()
    def claude_undoes_with_no_id(self):
        me = self.me
        if me.last_change in me.changes and me.last_source == "Claude":
            self.undo(me.last_change, lambda people: me.call("undo_relation_change", people))
        elif me.last_source != "Claude":
            assert not me.call("undo_relation_change")
            me.allow()

    @rule(pick=picks, only_merges=st.booleans())
    def the_owner_undoes(self, pick, only_merges):
        me = self.me
        numbers = [n for n, change in me.changes.items() if change.people or not only_merges]
        if number := picked(numbers[-6:], pick):
            self.undo(number, lambda people: me.run("undo", str(number), people=people))

    def undo(self, number, do):
        me = self.me
        change = me.changes[number]
        is_the_last_step = change.after is me.facts
        is_done = do(change.people)
        if is_the_last_step:
            assert me.facts == change.before, "not taken back whole"
        if not is_done:
            me.allow()
        elif change.people:
            self.check_parted(number, change)
        else:
            self.check_undone(number, change)

    def check_undone(self, number, change):
        me = self.me
        before, after = (
            {
                (text, fact.day): fact
                for (_, text), fact in side.items()
                if other.get((_, text)) != fact
            }
            for side, other in [(change.before, change.after), (change.after, change.before)]
        )
        is_merged_since = any(n > number and later.people for n, later in me.changes.items())

        def is_among(facts, key, fact):
            """A merge leaves one day of two."""
            return any(t == key[1] and (day == fact.day or is_merged_since) for t, day in facts)

        restored = {key for key in me.came if is_among(before, key, me.facts[key])}
        was_public = {text for (text, _), fact in before.items() if fact.is_public}
        for key in me.came | me.published:
            assert not me.facts[key].is_public or key[1] in was_public, "came back public"
        me.wordings = {key: earlier for key, earlier in me.wordings.items() if key not in me.came}
        me.allow(
            come=restored,
            go=[key for key in me.went if is_among(after, key, me.before[key])],
            publish=[key for key in me.published if me.hidden_by.get(key, 0) <= number],
            redate=[key for key in me.redated if is_among(before, key, me.facts[key])],
        )

    def check_parted(self, number, change):
        """Or joined again. Between them the two have just what they had."""
        me = self.me
        theirs = {key for key in me.before.keys() | me.facts if key[0] in change.people}
        # What both had stays one's, though the other's telling of it has been undone meanwhile.
        undos = [me.changes[n] for n in me.changes if number < n < me.last_change]
        undone = {key[1] for u in undos if u.is_an_undo for key in u.before.keys() - u.after.keys()}
        for text in TEXTS:
            had = [me.before[t, text] for t in change.people if (t, text) in me.before]
            have = [me.facts[t, text] for t in change.people if (t, text) in me.facts]
            assert have or not had, f"{text} went"
            assert had or not have or text in undone, f"{text} came back"
            if any(me.hidden_by.get((t, text), 0) > number for t in change.people):
                assert any(f.is_public for f in had) or not any(f.is_public for f in have)
        self.check_untouched_facts_went_home(number, change)
        secrets = {key[1]: me.secrets[key] for key in me.secrets if key[0] in change.people}
        me.lose_track_of(change.people)
        for target, text in theirs & me.facts.keys():
            if not me.facts[target, text].is_public and text in secrets:
                me.secrets[target, text] = set(secrets[text])
        me.allow(come=theirs, go=theirs, publish=theirs, redate=theirs)

    def check_untouched_facts_went_home(self, number, change):
        me = self.me
        since = [later.after for n, later in me.changes.items() if number <= n < me.last_change]
        for text in TEXTS:
            keys = [(target, text) for target in change.people]
            if all(facts.get(k) == me.before.get(k) for facts in since for k in keys):
                assert list(map(me.facts.get, keys)) == list(map(change.before.get, keys))

    @rule(pick=picks, name=st.sampled_from([None, *LISTS]))
    def move_or_remove_by_hand(self, pick, name):
        me = self.me
        target, text = key = self.held(pick)
        if key in me.facts:
            store = me.home.store
            for holder in me.facts[key].lists:
                store[target][holder].remove(text)
            if name:
                store[target].setdefault(name, []).append(text)
            me.save(store)
            me.keep_the_file()  # an older one with the same stamp would pass for a further edit
            assert places_in(me.store) == places_in(store)
            me.note_withdrawals()
            me.allow(go=[key], publish=[key])

    @rule(who=ids, text=texts)
    def a_program_with_two_lists_rewrites_an_entry(self, who, text):
        me = self.me
        if (entry := me.store.get(who)) is not None:
            likes = list(dict.fromkeys([*entry.get("likes", []), text]))
            stamp = datetime.fromtimestamp(time.time()).astimezone().isoformat()
            known = {"likes": likes, "important": entry.get("important", []), "updated_at": stamp}
            me.save(me.store | {who: known})
            assert me.store[who].get("aliases", []) == entry.get("aliases", [])
            me.allow(come=[(who, text)])

    @rule()
    def keep_the_file(self):
        self.me.keep_the_file()

    @rule()
    def import_the_old_file(self):
        me = self.me
        path = self.folder / "old.json"
        path.write_bytes(me.old_file)
        old = json.loads(me.old_file)
        note(f"#   imported: {old}")
        offered = {(me.target_of(target), text) for target, text in places_in(old)}
        me.run("import", str(path))
        unstamped = {me.target_of(target) for target in old if "updated_at" not in old[target]}
        for target, text in me.came:
            assert not me.facts[target, text].is_public or text not in me.hidden_texts_of(target)
            assert me.facts[target, text].day != me.day or target in unstamped
        me.allow(come=offered - me.erased)

    @rule()
    def an_editor_saves_the_old_file(self):
        """Where history can't tell what it has seen, its texts may come back, but no secret."""
        me = self.me
        old = json.loads(me.old_file)
        me.save(old)
        for target, text in me.came:
            assert not me.facts[target, text].is_public or text not in me.hidden_texts_of(target)
        offered = {(holder, text) for t, text in places_in(old) for holder in (t, me.target_of(t))}
        me.allow(come=offered - me.erased)

    @rule(who=ids, text=texts)
    def erase(self, who, text):
        self.erases(who, text)

    def erases(self, who, text):
        me = self.me
        key = me.target_of(who), text
        is_done = me.run("forget", who, "--item", text, "--yes")
        assert key not in me.facts
        me.has_erased |= is_done
        joined = [change.people for change in me.changes.values() if who in change.people]
        heirs = IDS if joined and key[0] not in me.store else []  # a former id still leads to them
        me.allow(go=[key, *((heir, text) for heir in heirs)])
        if is_done and key[0] in me.store:
            me.erased.add(key)
        return is_done

    @rule(text=texts)
    def erase_everywhere(self, text):
        if [who for who in IDS if self.erases(who, text)]:
            self.me.check_is_in_no_byte(text)

    @rule(who=ids)
    def forget(self, who):
        me = self.me
        target = me.target_of(who)
        if target in me.store:
            assert me.call("forget_relation", target_id=who)
            me.has_erased = True
            me.lose_track_of({target})
            me.allow(go=[(target, text) for text in TEXTS])
            assert target not in me.store

    @rule(kept=st.integers(1, 4))
    def history_is_trimmed(self, kept):
        me = self.me
        with mock.patch.object(history, "MAX_CHANGES", kept):
            assert me.update("the owner", "self", notes=str(time.time()))
        me.withdrawn = set()
        me.allow()

    @invariant()
    def history_shows_no_secret(self):
        self.me.check_history_is_discreet()

    @invariant()
    def the_sibling_sees_no_secret_and_is_left_alone(self):
        me, sibling = self.me, self.sibling
        assert sibling.home.store == sibling.store
        read = json.loads(sibling.home.cli("show", "--json", "--private").stdout)
        for target, entry in read["others_relations"].get(me.home.env["CHARACTER_ID"], {}).items():
            assert texts_in(entry) <= me.public_texts_of(target)


@pytest.fixture(scope="session")
def pasts(tmp_path_factory):
    return {
        release: old_homes.made_by(release, tmp_path_factory.mktemp(release), past=PAST)["past"]
        for release in old_homes.RELEASES
    }


def test_nothing_changes_unasked(pasts):
    sizes = settings(stateful_step_count=30, max_examples=settings().max_examples // 5)
    run_state_machine_as_test(lambda: Retelling(pasts), settings=sizes)
