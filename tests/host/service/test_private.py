"""Who gets to read what was told in confidence."""

import json
from pathlib import Path

import pytest

from tests.support.home import Home

SECRET = "surprise party for Hina"
READS = [
    {},
    {"brief": True},
    {"budget": 1000},
    {"budget": 1000, "brief": True},
    {"query": "surprise"},
    {"query": "which party things?"},
    {"since": "1h"},
    {"about_me": True},
    {"target_id": "hina"},
]


@pytest.fixture
def mofu(home):
    return Home(home.folder, "mofu")


def test_its_own_character_reads_and_finds_it_like_an_important_fact(home):
    home.update(likes=[f"thing {number}" for number in range(300)], private=[SECRET])
    for arguments in ({"budget": 1000}, {"query": "surprise"}):
        assert home.get(**arguments)["my_relations"]["owner"]["private"] == [SECRET]
    assert home.get(query="any party?")["closest"][0]["field"] == "private"


def test_a_secret_changes_no_reply_of_a_sibling(home, mofu, later):
    mofu.update(likes=["party hats"])
    home.update(likes=[f"party thing {number}" for number in range(100)], feeling="fond")
    home.update("mofu", closeness=0.5)
    later(2 * 3600)
    before = [mofu.call("get_relations", **arguments) for arguments in READS]
    for target in ("owner", "mofu", "hina"):
        home.update(target, private=[SECRET])
    home.update(private=["another", SECRET])
    assert [mofu.call("get_relations", **arguments) for arguments in READS] == before
    home.update(feeling="fonder")
    assert mofu.get(since="1h")["others_relations"] == {"petit": {"owner": {"feeling": "fonder"}}}


@pytest.mark.parametrize(
    "text",
    [
        '{"owner": {"likes": ["x"], "private": "surprise", "private": ["surprise party"]}}',
        '{"owner": {"private": ["surprise"]}, "owner": "x"}',
        '{"owner": {"Private": "surprise", "likes": [], "updated_at": "surprise"}}',
        '{"owner": {"important": ["x", "surprise"], "private": ["surprise"]}}',
        '{"owner": {"private": ["a" "surprise"]}}',
        '{"owner": {"private": [surprise]}}',
    ],
)
def test_a_hand_edited_file_gives_no_secret_away(home, mofu, text):
    home.write(text.encode())
    reply = mofu.call("get_relations")
    assert "surprise" not in reply and "private" not in reply.lower().replace(str(home.folder), "")


def test_a_stale_editor_does_not_show_siblings_what_has_become_private(home, mofu, later):
    home.update(likes=["tea", SECRET])
    in_the_editor = home.store
    later()
    home.update(private=[SECRET])
    in_the_editor["owner"]["likes"].append("typed")
    home.write(in_the_editor)
    assert mofu.get()["others_relations"]["petit"]["owner"]["likes"] == ["tea", "typed"]


@pytest.mark.parametrize(
    "words",
    [
        ["show"],
        ["show", "owner"],
        ["show", "--json"],
        ["show", "--budget", 1000],
        ["show", "-q", "surprise"],
        ["show", "-q", "any party?"],
        ["brief"],
        ["history"],
        ["history", "--json"],
        ["history", "-q", "surprise"],
        ["history", "-q", "any party?"],
        ["undo"],
    ],
)
def test_a_terminal_shows_it_only_when_asked(home, words):
    home.update(important=[SECRET, "public"])
    home.update(private=[SECRET])
    home.update(remove=[SECRET])
    if words != ["undo"]:
        home.relations.undo(None)
    assert "Hina" not in home.cli(*words).output
    assert "Hina" in home.cli(*words, "--private").output


def test_a_terminal_gets_the_count(home):
    drawn = home.cli("update", "owner", "--private", SECRET, "--private", "b").output
    assert "Hina" not in drawn + home.cli("update", "owner", "--like", "x", "--json").output
    for output in (drawn, home.cli("show").stdout, home.cli("history").stdout):
        assert "2 items told in confidence" in output
    assert "2 private items" in home.cli("brief").stdout


def test_history_keeps_a_secret_that_was_removed_but_not_one_that_is_public_again(home):
    home.update(important=[SECRET, "told later"])
    home.update(private=[SECRET, "told later"])
    home.update(remove=[SECRET, "told later"], likes=["told later"])
    first = json.loads(home.cli("history", "--json").stdout)["changes"][-1]
    assert (first["new"], first["private_items"]) == (["told later"], 1)


@pytest.mark.parametrize("flags", [[], ["--json"], ["--dry-run"], ["--dry-run", "--replace"]])
@pytest.mark.parametrize("asks", [[], ["--private"]])
def test_an_import_shows_it_only_when_asked(home, tmp_path, flags, asks):
    home.update(important=[SECRET], private=["a ring for Hina"])
    offered = tmp_path / "offered.json"
    offered.write_text(json.dumps({"owner": {"likes": ["tea"], "private": ["a cake for Hina"]}}))
    output = home.cli("import", offered, *flags, *asks).output
    assert "tea" in output and ("cake" in output) == bool(asks)
    assert asks or "ring" not in output


@pytest.mark.parametrize("asks", [[], ["--private"]])
def test_an_edit_shows_it_only_when_asked(home, monkeypatch, asks):
    def make_it_private(filename):
        draft = Path(filename)
        draft.write_text(draft.read_text().replace('"important"', '"private"'))

    home.update(important=[SECRET])
    monkeypatch.setattr("click.edit", make_it_private)
    assert ("Hina" in home.cli("edit", *asks).output) == bool(asks)
    assert home.store["owner"]["private"] == [SECRET]


def test_a_missed_erasure_names_no_former_secret_and_does_not_deny_the_entry(home):
    home.update(private=[SECRET])
    home.update(remove=[SECRET])
    output = home.cli("forget", "owner", "--item", "surprise", "--yes", status=1).output
    assert output.endswith("was not found in 'owner' or its history.\n")
