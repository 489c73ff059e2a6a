"""A ledger that any release wrote opens whole. What that release said of it is the oracle."""

import json
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing
from unittest import mock

import pytest

from relations_mcp.storage import migration
from relations_sim import SimulatedBoard
from tests.support import old_homes
from tests.support.conversation import conversation
from tests.support.dates import days_learned
from tests.support.home import Home, files_holding
from tests.support.micropython import ROOT
from tests.support.old_homes import RELEASES
from tests.support.page import Visitor
from tests.support.released import FIRST, SECOND, THIRD

PEOPLE = ("owner", "hana", "taro")
SECRETS = ("in debt", "owes a bank", "a gift for Mom", "a past secret")
PAGE = 4096  # bytes, in SQLite


def run(line):
    return ["run", *shlex.split(line)]


# Each step, with the first release that could take it.
LIFE = [
    (FIRST, ["write", {"owner": {"important": ["moving tomorrow"], "height": [1, {"cm": 160}]}}]),
    (
        FIRST,
        run("update owner --like 雨 --like tea --important 'dentist tomorrow' --closeness 0.3"),
    ),
    (FIRST, run("update hana --like roses --important 'picnic tomorrow' --notes 'sells flowers'")),
    (FIRST, run("update taro --like snow --like roses --feeling wary")),
    (FIRST, ["pair"]),
    (FIRST, run("update owner --remove tea --like cocoa --closeness 0.6")),
    (FIRST, run("update owner --remove 'dentist tomorrow'")),
    (FIRST, run("undo")),
    (FIRST, run("update owner --important 'exam tomorrow' --notes 'a first note'")),
    (FIRST, run("update owner --remove 'exam tomorrow' --notes 'a second note'")),
    (FIRST, run("update owner --important 'exam tomorrow' --dislike thunder")),
    (FIRST, ["edit", "taro", {"likes": ["roses", "skiing tomorrow"], "feeling": "warm"}]),
    (FIRST, run("update owner --clear dislikes")),
    (FIRST, run("update stranger --like 'a forgotten like' --notes 'a forgotten note'")),
    (FIRST, run("update jiro --like 'sailing tomorrow'")),
    (FIRST, run("update self --feeling calm")),
    (FIRST, ["rename", "jiro", "二郎"]),
    (SECOND, run("update owner --pin 'dentist tomorrow' --alias aki")),
    (SECOND, run("merge hana taro")),
    (SECOND, run("undo")),
    (SECOND, run("update hanako --like 'tulips tomorrow' --notes 'lives by the sea'")),
    (SECOND, run("merge hanako hana")),
    (SECOND, run("update taro --replace --like 'skiing tomorrow' --like sleds")),
    (THIRD, run("update hana --important 'in debt'")),
    (THIRD, run("update owner --important 'the PIN is 4821' --private 'a past secret'")),
    (FIRST, ["back_up"]),
    (THIRD, run("update hana --remove 'in debt' --important 'owes a bank'")),
    (THIRD, run("update hana --private 'owes a bank'")),
    (THIRD, run("update owner --remove 'a past secret'")),
    (THIRD, run("update owner --private 'a gift for Mom'")),
    (THIRD, run("update owner --important 'has a cold' --until 2023-12-20")),
    (THIRD, run("update owner --important 'has a cold' --until 2023-12-24")),
    (THIRD, run("forget owner --item 'the PIN is 4821' --yes")),
    (FIRST, run("forget stranger --yes")),
    (FIRST, run("update owner --remove cocoa --like juice")),
    (FIRST, ["unplug"]),
    (FIRST, run("update owner --remove 雨 --like unsent")),
]
# The step whose day each text has. The exam was told twice.
TOLD = {
    ("owner", "dentist tomorrow"): 1,
    ("hana", "picnic tomorrow"): 2,
    ("owner", "exam tomorrow"): 10,
    ("taro", "skiing tomorrow"): 11,
    ("二郎", "sailing tomorrow"): 14,
}


def story_for(release):
    steps = [step for since, step in LIFE if RELEASES.index(since) <= RELEASES.index(release)]
    private = ["--private"] if release == THIRD else []
    steps += [["ask", "history", "history", *private], ["ask", "public history", "history"]]
    steps += [["ask", target, "history", target, *private] for target in PEOPLE]
    return [*steps, ["ask", "read", "show", *private]]


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    """Runs each release once, when a test first needs it."""
    homes = {}

    def home_of(release, story="whole"):
        if release not in homes:
            steps = story_for(release)
            trimmed = [*steps[:-10], ["keep", 8], *steps[-10:]]
            folder = tmp_path_factory.mktemp(release)
            homes[release] = old_homes.made_by(release, folder, whole=steps, trimmed=trimmed)
        return homes[release][story]

    return home_of


@pytest.fixture
def old(request, made):
    return made(*getattr(request, "param", [THIRD]))


@pytest.fixture
def home(old, tmp_path):
    return old.copied_to(tmp_path / "data")


def of(releases, stories=("whole",)):
    cases = [(release, story) for release in releases for story in stories]
    return pytest.mark.parametrize("old", cases, indirect=True, ids="-".join)


of_each_release = of(RELEASES)
of_each_home = of(RELEASES, ["whole", "trimmed"])


def sql(home, statement):
    with closing(sqlite3.connect(home.files.ledger)) as db, db:
        return db.execute(statement).fetchall()


def format_of(home):
    return sql(home, "PRAGMA user_version")[0][0]


def changes(home, *words):
    return json.loads(home.cli("history", "--json", *words).stdout)["changes"]


def change_that(old, text):
    """The first change that mentions the text."""
    return min(c["change_id"] for c in old.answer("history")["changes"] if text in str(c))


@of_each_home
def test_history_is_the_same(home, old):
    stored = home.copy.read_bytes()
    assert changes(home, "--private") == old.answer("history")["changes"]
    assert changes(home) == old.answer("public history")["changes"]
    assert format_of(home) == 2 and home.copy.read_bytes() == stored
    assert home.sync() == "" and not home.set_aside("ledger")


@of([THIRD], ["whole", "trimmed"])
def test_history_follows_each_person_as_it_did(home, old):
    def in_order(lines):
        return sorted(lines, key=lambda line: (line["change_id"], line["target_id"]))

    for target in PEOPLE:
        lines = changes(home, target, "--private")
        assert in_order(lines) == in_order(old.answer(target)["changes"])


@of_each_release
def test_changes_are_numbered_on(home, old):
    home.update(likes=["new"])
    assert changes(home)[0]["change_id"] == old.answer("history")["changes"][0]["change_id"] + 1


@of_each_release
def test_each_fact_has_the_day_on_which_it_was_told(home):
    days = days_learned(home)
    assert {fact: days[fact] for fact in TOLD} == {
        fact: old_homes.day_of_step(step) for fact, step in TOLD.items()
    }
    assert days["owner", "moving tomorrow"].startswith("before")


@of([THIRD], ["whole", "trimmed"])
def test_dates_are_those_that_the_release_gave(home, old):
    learned = old.answer("read")["learned"]
    assert days_learned(home) == {
        (t, text): learned[t][text] for t in learned for text in learned[t]
    }


@of([THIRD], ["whole", "trimmed"])
def test_what_was_ever_private_stays_hidden(home, old):
    home.cli("merge", "hana", "花子")
    home.update("花子", remove=["hana", "owes a bank"])
    seen = home.cli("history").output + Home(home.folder, "mofu").call("get_relations")
    assert not [secret for secret in SECRETS if secret in seen]


def test_an_older_export_publishes_no_secret(home, old):
    home.cli("import", old.backup)
    assert "in debt" not in home.cli("show").output + home.cli("history").output


@of_each_home
@pytest.mark.parametrize("by", ["import", "editor"])
def test_what_was_erased_stays_out(home, old, by):
    assert "a forgotten note" in old.backup.read_text("utf-8")
    if by == "import":
        home.cli("import", old.backup)
    else:
        home.write(old.backup.read_bytes())
        home.read()
    assert "stranger" not in home.store
    assert not files_holding("a forgotten", home.folder) + files_holding("PIN is", home.folder)


@of_each_release
def test_the_paired_board_gets_the_unsent_change_and_its_own_is_merged(home):
    """Only the base can tell that 雨 was removed here, and not added there."""
    board = SimulatedBoard(home.files.sim_flash)
    assert "unsent" not in board.file.read_text("utf-8")
    board.store.update("owner", likes=["from the board"])
    board.power_off()
    home.read()
    assert home.likes == ["juice", "unsent", "from the board"]
    assert board.file.read_bytes() == home.copy.read_bytes()


@of_each_release
def test_an_edit_since_the_releases_last_call_is_taken_in(home, old):
    store = home.store
    store["owner"]["likes"] = ["unsent", "typed"]
    home.write(store)
    edit, *earlier = changes(home, "--private")
    assert (edit["source"], edit["removed"], edit["added"]) == ("hand edit", ["juice"], ["typed"])
    assert earlier == old.answer("history")["changes"]


@of_each_release
def test_an_editor_that_was_open_through_the_upgrade_undoes_nothing(home, old):
    likes = home.likes
    store = json.loads(old.backup.read_bytes())
    store["owner"]["likes"].append("typed")
    home.write(store)
    home.read()
    assert home.likes == [*likes, "typed"]


@of_each_release
def test_old_changes_can_be_undone(home, old):
    home.cli("undo")
    assert set(home.likes) == {"雨", "juice"}
    home.cli("undo", change_that(old, "juice"))
    assert set(home.likes) == {"雨", "cocoa"}
    home.cli("undo", change_that(old, "exam tomorrow"), status=1)
    assert "exam tomorrow" in home.store["owner"]["important"]


@of([SECOND, THIRD])
def test_an_old_merge_is_undone_whole_or_not_at_all(home, old):
    before = home.store
    merge = change_that(old, "'merged_from': 'hanako'")
    with conversation(home) as claude:
        result = claude.attempt("undo_relation_change", change_id=merge)
    if result.is_error:
        assert home.store == before
    else:
        assert home.store["hanako"]["likes"] == ["tulips tomorrow"]
        assert home.store["hana"]["likes"] == ["roses"]


@of_each_release
def test_replace_brings_back_nothing_that_the_owner_took_out_before(home):
    home.call("update_relation", target_id="owner", likes=["juice", "cocoa"], replace=True)
    assert "cocoa" not in home.likes


@of_each_home
def test_forget_reaches_all(home, old):
    home.cli("forget", "hana", "--yes")
    for text in ("picnic", "sells flowers", "tulips", "by the sea", "in debt", "owes a bank"):
        assert not files_holding(text, home.folder), text
    assert "skiing tomorrow" in home.store["taro"]["likes"]


@of_each_release
def test_erasing_reaches_items_that_only_history_holds(home):
    days = days_learned(home)
    home.cli("forget", "owner", "--item", "cocoa", "--item", "a first note", "--yes")
    assert not files_holding("cocoa", home.folder) + files_holding("a first note", home.folder)
    assert days_learned(home) == days


def brief_of(home):
    async def instructions(client):
        return client.instructions

    home.env["RELATIONS_BRIEF"] = "4000"
    return home.session(instructions)


READERS = {
    "the brief": brief_of,
    "the page": lambda home: Visitor(home.env).person("hana").html,
    "a saved page": lambda home: home.cli("page", "--out", "-").stdout,
    "a sibling": lambda home: Home(home.folder, "mofu").call("get_relations", brief=True),
}


@of_each_release
@pytest.mark.parametrize("reader", READERS)
def test_a_reader_changes_no_byte(home, reader):
    before = home.snapshot()
    seen = READERS[reader](home)
    assert home.snapshot() == before
    assert "picnic tomorrow" in seen and not [secret for secret in SECRETS if secret in seen]
    assert old_homes.day_of_step(TOLD["hana", "picnic tomorrow"]) in seen or reader == "a sibling"


@of_each_release
def test_status_changes_no_byte(home):
    before = home.snapshot()
    report = json.loads(home.cli("status", "--json", status=1).stdout)
    assert home.snapshot() == before
    assert report["port"] == "sim" and report["in_sync"] is False


@of_each_release
def test_the_brief_is_the_same_before_and_after(home, later):
    before = brief_of(home)
    home.read()
    assert format_of(home) == 2 and brief_of(home) == before


def test_an_idle_siblings_ledger_is_migrated_once_for_many_reads(home):
    sibling = Home(home.folder, "mofu")
    first = sibling.call("get_relations")
    with mock.patch.object(migration, "migrate", side_effect=AssertionError):
        assert sibling.call("get_relations") == first


def test_no_copy_of_the_old_ledger_is_kept(home):
    home.read()
    databases = [path for path, (data, _) in home.snapshot().items() if data[:6] == b"SQLite"]
    assert format_of(home) == 2 and databases == [home.files.ledger]


@pytest.mark.parametrize(
    "damage",
    [
        *("delta = 0", "delta = '[]'", "delta = '{\"fields\": 1}'", "delta = CAST(x'ff' AS TEXT)"),
        *("delta = substr(delta, 1, 40)", "delta = replace(delta, '\"likes\"', '\"other\"')"),
        *("at = x'00'", "at = 1e18", "change = 'x'", "source = 0", "undoes = 'x'"),
        *("target = x'00'", "target = 'nobody'", "bytes_so_far = ''"),
    ],
)
def test_a_damaged_history_row_does_not_stop_it(home, old, damage):
    damaged = change_that(old, "cocoa")
    sql(home, f"UPDATE history SET {damage} WHERE change = {damaged}")
    stored = home.copy.read_bytes()
    left = changes(home, "--private")
    for change in old.answer("history")["changes"]:
        if change["change_id"] > damaged or change["target_id"] != "owner":
            assert change in left
    assert format_of(home) == 2 and home.copy.read_bytes() == stored
    assert home.sync() == "" and not home.set_aside("ledger")
    assert not [secret for secret in SECRETS if secret in home.cli("history").output]
    home.cli("import", old.backup)
    assert "stranger" not in home.store


def contents_of(home):
    with closing(sqlite3.connect(home.files.ledger)) as db:
        return list(db.iterdump())


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
@pytest.mark.parametrize(
    ("cut", "places"),
    [
        ("kill_before_statement", range(60)),
        ("kill_at_a_write_past", range(0, 80 * PAGE, 4 * PAGE)),
        ("fail_writes_past", range(PAGE, 80 * PAGE, 4 * PAGE)),
    ],
)
def test_a_kill_or_a_full_disk_leaves_one_format_whole(home, old, tmp_path, cut, places):
    homes = {place: old.copied_to(tmp_path / str(place)) for place in places}
    done = subprocess.run(
        [sys.executable, "-m", "tests.support.cut_short"],
        input=json.dumps([(str(homes[place].folder), cut, place) for place in places]),
        cwd=ROOT,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    endings = json.loads(done.stdout)
    assert max(endings) <= 1, "a traceback"
    assert len(endings) < len(places), "the last places were not tried"
    history = old.answer("history")["changes"]
    formats = set()
    for cut_home in list(homes.values())[: len(endings)]:
        formats.add(format_of(cut_home))
        assert format_of(cut_home) == 2 or contents_of(cut_home) == contents_of(home)
        assert changes(cut_home, "--private")[-len(history) :] == history
        assert cut_home.likes in (home.likes, [*home.likes, "in flight"])
        assert cut_home.sync() == "" and not cut_home.set_aside("ledger")
    assert 1 in formats
