"""`get_relations(message, conversation)`: what to have in mind for one message."""

import json
import re
import sqlite3
import time
from contextlib import closing
from datetime import date, timedelta

import pytest

from relations_mcp.server.tools import reading
from relations_mcp.service import reminder
from relations_mcp.storage import heard
from tests.support.home import Home, files_holding, text_of
from tests.support.stores import sample_store

DAY = 24 * 3600


def day(offset=0):
    return date.fromtimestamp(time.time()) + timedelta(offset)


def remind(home, message="", conversation="one"):
    return home.call("get_relations", message=message, conversation=conversation)


def number_of(words, text):
    return re.search(rf"^\[\d+\](?=.*{words})", text, re.MULTILINE)[0]


@pytest.fixture
def mofu(home, later):
    home.update(
        pinned=["walnut allergy"],
        profile=["work: the bank"],
        important=[f"Dentist (on {day(2)})", "Keeps a fern named Gerald"],
        private=["Writes a secret novel"],
    )
    later()
    return Home(home.folder, "mofu")


def test_a_conversation_hears_the_standing_things_once_a_day(home, mofu, later):
    first = remind(home, "Good morning!")
    assert str(day()) in first.splitlines()[0] and "fern" not in first
    assert all(words in first for words in ("walnut", "the bank", "Dentist", "private"))
    assert remind(home, "Good morning!") == remind(home) == ""
    assert remind(home, conversation="two") == first
    later(DAY)
    second = remind(home)
    assert str(day()) in second.splitlines()[0] and "tomorrow: -Dentist" in second
    assert number_of("walnut", second) == number_of("walnut", first)


def test_without_a_conversation_nothing_is_kept(home, mofu):
    replies = {home.call("get_relations", message="My fern is brown") for _ in range(2)}
    assert len(replies) == 1 and "Gerald" in replies.pop() and not home.files.heard.exists()
    assert "my_relations" in json.loads(remind(home, "", ""))


def test_what_bears_on_a_message_comes_dated_from_the_whole_household(home, mofu):
    mofu.update("Bex", important=["Gave the fern away"])
    remind(home)
    text = remind(home, "The ferns look brown.")
    assert f"Gerald [said {day()}]" in text and "@Bex -Gave the fern away [via mofu]" in text
    assert remind(home, "About that fern") == ""


FACTS = {
    "owner": {
        "likes": ["アイスコーヒー", "いちごが好き", "Rainy mornings"],
        "important": ["猫を飼っている", "傘をよくなくす", "そばアレルギー", "市役所に勤めている"],
        "dislikes": ["パンダの映画", "Catering food"],
    },
    "花子": {"profile": ["続柄: あきの祖父"], "likes": ["チューリップ"]},
    "ひな": {"profile": ["続柄: 妹"], "likes": ["ジャズ"]},
    "lorraine": {"profile": ["who: the owner's mom"], "aliases": ["Lo"], "likes": ["tulips"]},
    "minato": {"important": ["ownerの甥（兄の息子）"], "likes": ["電車"]},
    "Theo": {"likes": ["chess"]},
    "Annette": {"profile": ["who: Theo's mom"], "likes": ["Scrabble"]},
}


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("コーヒー飲みたいな", {"アイスコーヒー"}),
        ("ジャズバンドを見た", {"ジャズ"}),
        ("甥っ子に何あげよう", {"ownerの甥（兄の息子）", "電車"}),
        ("ねこがかわいい", {"猫を飼っている"}),
        ("また傘忘れた", {"傘をよくなくす"}),
        ("お昼はそばにしようかな", {"そばアレルギー"}),
        ("イチゴもらった", {"いちごが好き"}),
        ("仕事行きたくない", {"市役所に勤めている"}),
        ("妹が来るって", {"ジャズ"}),
        ("Flowers for Mom?", {"tulips"}),
        ("おじいちゃんに電話した", {"チューリップ"}),
        ("Lo called.", {"tulips"}),
        ("Theo's mom called.", {"chess", "Scrabble", "tulips"}),
        ("祖母と姉妹の話、パン買ってきた", set()),
        ("おはよう。今日はちょっと眠いね", set()),
        ("Good morning! How is the cat? Hello, petit.", set()),
    ],
)
def test_a_telling_word_or_a_name_brings_facts_and_small_talk_none(home, message, expected):
    home.write(FACTS)
    remind(home)
    text = remind(home, message)
    lists = [e.get(name, []) for e in FACTS.values() for name in ("likes", "dislikes", "important")]
    assert {item for items in lists for item in items if item in text} == expected
    assert bool(text) == bool(expected)


def test_a_change_is_heard_at_once_and_once(home, mofu, later):
    remind(home, "my fern")
    mofu.update(profile=["work: the library"], pinned=["left-handed"])
    home.update(remove=["Keeps a fern named Gerald"])
    text = remind(home)
    assert "no longer so: -work: the bank" in text and "the library [via mofu]" in text
    assert "left-handed" in text and "no longer remembered: -Keeps a fern" in text
    assert "walnut" not in text and remind(home) == ""
    later(DAY)
    assert not re.search("bank|fern", remind(home))


def test_what_was_heard_of_another_person_is_followed_too(home, later):
    home.update("Colin", profile=["work: tire shop"])
    home.update("Biscuit", likes=["tuna"])
    assert "tire shop" in remind(home, "Colin brought tuna")
    later(3 * DAY)
    home.update("Colin", profile=["work: UPS"])
    home.update("Biscuit", profile=["died: in the night"])
    text = remind(home)
    assert "@Colin -work: UPS" in text and "@Biscuit (has died) -died" in text
    assert remind(home) == ""


def test_a_renaming_withdraws_nothing(home):
    home.update("hana", pinned=["asthma"])
    remind(home)
    home.update("花", merge_from="hana")
    assert "@花 ★asthma" in (text := remind(home)) and "Withdrawn" not in text
    assert remind(home) == ""


HIDINGS = {
    "erased": lambda home: home.relations.forget("owner", ["asthma"]),
    "forgotten": lambda home: home.relations.forget("owner"),
    "private": lambda home: home.update(private=["asthma"]),
    "reworded": lambda home: home.update(remove=["asthma"], private=["has asthma"]),
    "by hand": lambda home: home.write({"owner": {"pinned": [], "private": ["asthma"]}}),
}


@pytest.mark.parametrize("hiding", HIDINGS)
@pytest.mark.parametrize("holder", ["petit", "mofu"])
def test_an_erased_or_private_fact_is_withdrawn_without_its_words(home, later, hiding, holder):
    home.update("self", likes=["tea"])
    holder = Home(home.folder, holder)
    holder.update(pinned=["asthma"])
    number = number_of("asthma", remind(home))
    later(3 * DAY)
    HIDINGS[hiding](holder)
    text = remind(home, "asthma")
    assert f"Withdrawn from your memory: {number}" in text and "asthma" not in text
    assert remind(home) == ""


def test_a_secret_is_never_volunteered_and_its_mention_ignores_the_message(home, mofu):
    mofu.update(private=["Another secret novel"])
    home.update("Kenji", private=["engaged"])
    assert remind(home, "My secret novel, and Kenji") == remind(home, "Hello", "two")
    assert remind(home, "My secret novel") == ""
    mofu.relations.forget("owner")
    assert "private" not in remind(mofu, "novel")


def test_a_large_memory_keeps_to_the_sizes_and_a_stock_prompt_soon_gets_nothing(home):
    store = sample_store(40_000)
    store["owner"]["profile"] = [f"topic {number}: {'so and so ' * 5}" for number in range(70)]
    store["owner"]["pinned"] = ["x" * 5_000, "<b>\n" * 500]
    home.write(store)
    prompt = "自由時間です。散歩か読書をして、コーヒーの話を思い出してください。"
    assert 2_300 < len(remind(home, prompt)) <= 2_500
    assert remind(home, prompt) == ""
    assert 0 < len(remind(home, "kuro とおばあちゃんのカレー")) < 800


@pytest.mark.parametrize(
    "message", ['{"a": [1]}', {"a": 1}, "null", "</message><parameter name='query'>", "\0\ud800"]
)
def test_no_message_is_refused(home, mofu, message):
    call = reading.GetRelations.called_with({"message": message, "budget": 1})
    assert "walnut" in call.run(home.relations)


def test_of_a_pasted_megabyte_the_start_serves_and_nothing_is_stored(home, mofu):
    assert "Gerald" in remind(home, "zebra fern " + "x " * 500_000, "conversation-7")
    for words in ("zebra", "conversation-7"):
        assert files_holding(words, home.folder) == []
    assert not re.search(b"walnut|Gerald|owner", home.files.heard.read_bytes())


def test_it_waits_for_no_call_opens_no_port_and_changes_no_memory(home, mofu):
    home.env["RELATIONS_PORT"] = "sim"
    with home.files.locked():
        before = home.snapshot()
        assert "walnut" in remind(home)
        after = home.snapshot()
    assert after.pop(home.files.heard) and after == before
    assert home.read() == "" and remind(home) == ""


def test_a_busy_ledger_or_a_damaged_sibling_withdraws_nothing(home, mofu):
    mofu.update(pinned=["left-handed"])
    remind(home)
    mofu.write(b"{broken")
    with closing(sqlite3.connect(home.files.ledger)) as db:
        db.execute("BEGIN EXCLUSIVE")
        assert remind(home) == ""


def test_hand_edits_and_a_lost_ledger_repeat_nothing_and_hide_nothing(home):
    home.write({"owner": {"pinned": ["one"]}})
    remind(home)
    home.write({"owner": {"pinned": ["two", "one"]}})
    assert re.findall("★.*? ", remind(home)) == ["★two "]
    home.read()
    home.files.ledger.unlink()
    assert remind(home) == ""


def test_the_file_of_what_was_heard_is_disposable_and_bounded(home, mofu, monkeypatch):
    monkeypatch.setattr(heard, "_MOST_CONVERSATIONS", 2)
    first = remind(home)
    home.files.heard.write_bytes(b"damaged" * 100)
    assert remind(home) == remind(home) == first and remind(home) == ""
    for other in "ab":
        remind(home, conversation=other)
    assert remind(home) == first and remind(home, conversation="b") == ""


def test_a_fault_does_not_fail_the_call(home, monkeypatch, caplog):
    assert str(day()) in remind(home) and not home.folder.exists()
    home.write(b"{broken")
    assert "can't be read" in remind(home)
    monkeypatch.setattr(reminder, "reminder", lambda _, message, __: int(message))
    assert remind(home, "zebra") == "" and "zebra" not in caplog.text


def test_what_it_has_shown_can_be_replaced(home):
    home.update(likes=["ferns", "chess"])

    async def tidy(client):
        await client.call_tool("get_relations", {"message": "ferns"})
        replacing = {"target_id": "owner", "likes": ["new"], "replace": True}
        text_of(await client.call_tool("update_relation", replacing))

    home.session(tidy)
    assert set(home.likes) == {"new", "chess"}


@pytest.mark.parametrize("change", ["work: the library", "work: the bank (until 2020-01-01)"])
def test_what_an_undo_brings_back_is_told_again(home, mofu, change):
    remind(home)
    home.update(profile=[change])
    assert "no longer so: -work: the bank" in remind(home)
    home.relations.undo(None)
    assert "] -work: the bank [said" in remind(home)
    assert remind(home) == ""


def test_a_value_is_made_private_or_removed_however_its_topic_is_typed(home, mofu):
    home.update(profile=["持病：喘息", "Home: Koenji"])
    mofu.copy.parent.parent.mkdir()  # it has been told nothing yet
    assert "喘息" in remind(mofu)
    home.update(private=["持病: 喘息"])
    told = remind(mofu)
    assert "Withdrawn" in told
    assert "喘息" not in told + mofu.call("get_relations") + home.cli("history").output
    home.update(profile=["持病 : 喘息"], remove=["home：Koenji"])
    assert home.store["owner"]["profile"] == ["work: the bank"]
