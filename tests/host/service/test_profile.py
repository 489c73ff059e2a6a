"""Updates to a profile, and items with days."""

import time
from datetime import date, datetime

import pytest

from relations_mcp.model.errors import RefusalError
from relations_mcp.model.profile import Profile
from relations_mcp.model.update import Update
from relations_mcp.storage.snapshot import snapshot
from tests.support.home import Home, files_holding, unstamped
from tests.support.petit_home import put


@pytest.fixture(autouse=True)
def on(monkeypatch):
    """Stops the clock on March 1, 2027. Calling it goes to another day of that year."""

    def go_to(day):
        monkeypatch.setattr(time, "time", datetime.fromisoformat(f"2027-{day}T12").timestamp)

    go_to("03-01")
    return go_to


def profile(home, target="owner"):
    with snapshot(home.files) as seen:
        today = date.fromtimestamp(time.time())
        return Profile.of(seen.store[target], target, seen.facts, today)


def current(home, target="owner"):
    return [value.item for value in profile(home, target).current]


def stored(home, name="profile"):
    return home.store["owner"][name]


def add_by_hand(home, *items):
    store = home.store
    store["owner"]["profile"] += items
    home.write(store)
    home.read()


def test_a_new_value_ends_the_older_ones_of_its_topic(home):
    home.update(profile=["Pet: cat", "pet: dog", "アレルギー: そば", "仕事: パン屋"])
    reply = home.call("update_relation", target_id="owner", profile=["PET：bird", "アレルギー: 卵"])
    assert "'Pet: cat', 'pet: dog'" in reply and "similar" not in reply
    assert stored(home)[:2] == ["Pet: cat (until 2027-02-28)", "pet: dog (until 2027-02-28)"]
    assert current(home) == ["アレルギー: そば", "仕事: パン屋", "PET：bird", "アレルギー: 卵"]


def test_a_held_value_is_confirmed_and_stands_with_those_of_its_call(home, on):
    home.update(profile=["pet: cat", "pet: dog"])
    on("03-02")
    assert home.update(profile=["Pet：cat"]) == ""
    assert current(home) == ["pet: cat", "pet: dog"]
    home.update(profile=["pet: cat", "pet: bird"])
    assert current(home) == ["pet: cat", "pet: bird"]
    home.relations.undo(None)
    assert current(home) == ["pet: cat", "pet: dog"]


def test_an_ended_value_that_is_told_again_is_a_new_fact(home, on):
    for day, town in (("03-01", "Tokyo"), ("04-01", "Osaka"), ("05-01", "Tokyo")):
        on(day)
        home.update(profile=[f"home: {town}"])
    ended = ["home: Tokyo (until 2027-03-31)", "home: Osaka (until 2027-04-30)"]
    assert stored(home) == [*ended, "home: Tokyo"] and current(home) == ["home: Tokyo"]
    assert [value.fact.learned_on.month for value in profile(home).values] == [3, 4, 5]
    home.update(profile=stored(home), replace=True)
    assert stored(home) == [*ended, "home: Tokyo"]


def test_a_value_ends_nothing_before_its_first_day(home, on):
    home.update(profile=["work: bakery"])
    said = home.update(profile=["work: library (from 2027-04-01)"])
    assert "'work: bakery' holds until 2027-03-31" in said
    assert current(home) == ["work: bakery"] == stored(home)[:1]
    home.update(profile=["work: library (from 2027-04-15)"])
    on("04-14")
    assert current(home) == ["work: bakery"]
    on("04-15")
    assert current(home) == ["work: library (from 2027-04-15)"]


def test_until_ends_a_topic_with_no_successor(home, on):
    home.update(profile=["coffee: four cups"])
    home.update(profile=["coffee: four cups (until 2027-03-09)"])
    on("03-10")
    assert stored(home) == ["coffee: four cups (until 2027-03-09)"] and not current(home)


def test_correcting_one_value_leaves_those_that_stood_with_it(home, on):
    home.update(profile=["pet: cta", "pet: dog"])
    on("03-02")
    home.update(remove=["pet: cta"], profile=["pet: cat"])
    assert current(home) == ["pet: dog", "pet: cat"]


def test_a_hand_gets_the_same_result_and_its_file_is_not_rewritten(home, on):
    home.update(profile=["home: Tokyo"])
    on("04-01")
    add_by_hand(home, "home: Osaka")
    assert stored(home) == ["home: Tokyo", "home: Osaka"] and current(home) == ["home: Osaka"]
    on("05-01")
    assert "'home: Osaka'." in home.update(profile=["home: Tokyo"])
    assert stored(home)[0] == "home: Tokyo (until 2027-03-31)"
    assert [value.parts.value for value in profile(home).current] == ["Tokyo"]


def test_a_secret_is_no_value_and_what_is_still_public_is_named(home):
    home.update(private=["work: spy"])
    home.update(profile=["work: bakery"])
    assert "Still private" in home.update(profile=["work: spy"])
    assert current(home) == ["work: bakery"]
    home.update(profile=["work: clinic"])
    assert "'work: bakery (until 2027-02-28)'" in home.update(private=["work: clinic"])
    assert not current(home)


def tell(home, on, *values, target="owner"):
    """One a month, from March."""
    for month, value in enumerate(values, 3):
        on(f"{month:02}-01")
        home.update(target, profile=[value])


def words(home, target="owner"):
    return [value.parts.value for value in profile(home, target).current]


def test_a_clock_that_is_set_back_ends_the_right_value(home, on):
    home.update(profile=["home: Tokyo"])
    on("02-01")
    home.update(profile=["home: Osaka"])
    assert words(home) == ["Osaka"]


@pytest.mark.parametrize("last", ["home: Kyoto", "home: Tokyo", "home: Nara (from 2027-04-20)"])
def test_an_undo_brings_back_what_a_value_ended(home, on, last):
    tell(home, on, "home: Tokyo", "home: Osaka")
    before = stored(home)
    on("05-01")
    home.update(profile=[last])
    home.relations.undo(None)
    assert stored(home) == before and words(home) == ["Osaka"]
    home.relations.undo(None)
    assert current(home) == [last]


def test_an_undo_of_an_earlier_value_leaves_the_latest(home, on):
    tell(home, on, "home: Tokyo", "home: Osaka", "home: Kyoto")
    home.relations.undo(2)
    assert words(home) == ["Kyoto"]


def test_removing_or_erasing_a_value_revives_no_other(home, on):
    tell(home, on, "home: Tokyo", "home: Osaka", "home: Kyoto")
    home.update(remove=["home: Kyoto"])
    assert not words(home)
    home.relations.forget("owner", ["home: Osaka"])
    assert stored(home) == ["home: Tokyo (until 2027-03-31)"]
    assert not files_holding("Osaka", home.folder)


def test_erasing_one_day_leaves_the_other(home):
    home.update(important=[*VISITS, "Clinic (from 2027-03-05)"])
    home.relations.forget("owner", [VISITS[0], "Clinic"])
    assert stored(home, "important") == VISITS[1:]
    assert not files_holding("Clinic", home.folder)


@pytest.mark.parametrize(("old", "new"), [("ken", "健"), ("健", "ken")])
def test_after_a_merge_the_value_that_was_told_last_holds(home, on, old, new):
    tell(home, on, "home: Tokyo", "home: Osaka", target="ken")
    on("05-01")
    home.update("健", profile=["home: Tokyo"])
    before = unstamped(home.store)
    home.update(new, merge_from=old)
    assert words(home, new) == ["Tokyo"] and len(home.store[new]["profile"]) == 3
    home.relations.undo(None)
    assert unstamped(home.store) == before


@pytest.mark.parametrize(("old", "new"), [("ken", "健"), ("健", "ken")])
def test_a_value_that_both_sides_of_a_merge_hold_counts_from_its_last_telling(home, on, old, new):
    home.update("健", profile=["home: Tokyo"])
    tell(home, on, "home: Nara", "home: Osaka", "home: Tokyo", target="ken")
    on("06-01")
    home.update(new, merge_from=old)
    assert words(home, new) == ["Tokyo"]


def test_a_value_that_was_told_twice_is_made_private_whole(home, on):
    tell(home, on, "home: Tokyo", "home: Osaka", "home: Tokyo")
    home.update(private=["home: Tokyo"])
    assert stored(home) == ["home: Osaka (until 2027-04-30)"]
    assert "home: Tokyo" in stored(home, "private")
    assert "Tokyo" not in home.cli("history", "owner").output
    home.update(remove=["home: Tokyo"], profile=["home: Tokyo"])
    assert words(home) == ["Tokyo"]


def test_a_value_that_is_ended_is_not_hidden_with_the_secret_after_it(home, on):
    tell(home, on, "work: bakery", "work: clinic")
    home.update(private=["work: clinic"])
    shown = home.cli("history", "owner").output
    assert "bakery" in shown and "clinic" not in shown


def test_an_item_that_moves_into_the_profile_is_the_latest_word(home, on):
    home.update(important=["home: Osaka"])
    tell(home, on, "home: Kyoto", "home: Tokyo")
    on("05-01")
    home.update(remove=["home: Osaka"], profile=["home: Osaka"])
    assert words(home) == ["Osaka"]


def test_an_old_export_ends_no_value_and_revives_none(home, on, tmp_path):
    tell(home, on, "home: Tokyo")
    home.cli("export", tmp_path / "march.json")
    old = {"profile": ["home: Nara"], "updated_at": "2026-01-01T00:00:00+09:00"}
    older = put(tmp_path / "older.json", {"owner": old})
    on("04-01")
    home.update(profile=["home: Osaka"])
    on("05-01")
    for path in (tmp_path / "march.json", older):
        home.cli("import", path)
        assert words(home) == ["Osaka"]


def test_an_export_says_the_same_on_another_computer(home, on, tmp_path):
    tell(home, on, "home: Tokyo", "home: Osaka", "home: Tokyo")
    home.update(important=VISITS)
    other = Home(tmp_path / "other")
    other.cli("import", home.copy)
    assert unstamped(other.store) == unstamped(home.store) and words(other) == ["Tokyo"]


def test_a_stale_editor_revives_no_value(home, on):
    tell(home, on, "home: Tokyo")
    opened = home.store
    on("04-01")
    home.update(profile=["home: Osaka"])
    opened["owner"]["profile"].append("pet: cat")
    home.write(opened)
    home.read()
    assert sorted(words(home)) == ["Osaka", "cat"]


def test_a_stale_replace_revives_no_value(home, on):
    async def use(client):
        await client.call_tool("get_relations")
        on("04-01")
        home.cli("update", "owner", "--profile", "home: Osaka")
        given = {"target_id": "owner", "profile": ["home: Tokyo", "pet: cat"], "replace": True}
        await client.call_tool("update_relation", given)

    tell(home, on, "home: Tokyo")
    home.session(use)
    assert sorted(words(home)) == ["Osaka", "cat"]


def test_a_pin_ends_with_the_value_that_it_copies(home, on):
    home.update(profile=["home: Tokyo"], pinned=["home: Tokyo"])
    on("04-01")
    home.update(profile=["home: Osaka"])
    assert stored(home, "pinned") == ["home: Tokyo (until 2027-03-31)"]


def test_the_cli_takes_a_profile(home):
    home.cli("update", "owner", "--profile", "仕事: パン屋")
    assert "仕事: パン屋" in home.cli("update", "owner", "--profile", "仕事: 司書").stderr
    assert "no later value ends 'Tall'" in home.cli("update", "owner", "--profile", "Tall").stderr


VISITS = ["Dentist (on 2027-03-02)", "Dentist (on 2027-03-16)"]


def test_the_same_words_on_two_days_are_two_facts(home):
    home.update(important=VISITS[:1])
    home.update(important=[VISITS[1], "Dentist（on 2027/3/2）"])
    assert stored(home, "important") == VISITS
    with pytest.raises(RefusalError) as refusal:
        home.update(remove=["Dentist"])
    assert refusal.value.details["nearest"] == VISITS
    home.update(remove=["Dentist (on 2027/3/16)"])
    home.update(remove=["Dentist"], pinned=["Dentist"])
    assert (stored(home, "important"), stored(home, "pinned")) == ([], VISITS[:1])


def test_a_day_does_not_get_a_secret_past(home):
    home.update(important=VISITS)
    home.update(private=["Dentist", "Clinic"])
    home.update(important=["Clinic (on 2027-03-03)"])
    assert stored(home, "important") == []
    assert stored(home, "private") == [*VISITS, "Clinic", "Clinic (on 2027-03-03)"]


def test_until_that_moves_a_day_ahead_says_how_to_keep_both(home, on):
    home.update(important=["Dentist"], until="2027-03-02")
    said = home.update(important=["Dentist"], until="2027-03-16")
    assert all(visit in said for visit in VISITS)
    on("04-01")
    assert home.update(important=["Dentist"], until="2027-04-16") == ""


def test_a_mark_that_cannot_be_read_is_pointed_out(home):
    for mark in ("(on 5/3)", "(on 2027-05-03 10:00)", "（on 2027-05-04(火)）", "(on 2027-05-05) x"):
        assert "Stored as plain text" in home.update(important=[f"Trip {mark}"])
    quiet = ["Rome (from 2019-20)", "Haircut (every 4-6 weeks)", "Fair (on 2027-05-03〜5/5)"]
    assert home.update(important=quiet) == ""


def test_a_plan_keeps_its_date_and_its_secret_when_its_first_day_moves(home, on):
    home.update(profile=["work: clinic (from 2027-04-01)"])
    on("03-02")
    home.update(profile=["work: clinic (from 2027-05-01)"])
    assert [value.fact.learned_on for value in profile(home).values] == [date(2027, 3, 1)]
    home.update(private=["work: clinic"])
    assert "clinic" not in home.cli("history").output
    home.relations.forget("owner", stored(home, "private"))
    assert not files_holding("clinic", home.folder)


def test_an_impossible_date_is_refused_in_a_call_and_is_text_in_a_file(home):
    wrong = "Dentist (on 2027-02-30)"
    assert wrong in home.refusal("update_relation", target_id="owner", important=[wrong])
    home.write({"owner": {"important": [wrong]}})
    home.update(private=[wrong])
    assert stored(home, "private") == [wrong]


@pytest.mark.parametrize(
    ("given", "corrected", "confirmed"),
    [
        ({"remove": ["b"], "likes": ["x", "y"]}, {"x": "b", "y": "b"}, []),
        ({"remove": ["b", "a"], "likes": ["x", "y"]}, {"x": "b", "y": "a"}, []),
        ({"remove": ["b", "a"], "likes": ["x"]}, {}, []),
        ({"remove": ["a", "b"], "pinned": ["a"], "likes": ["x"]}, {"x": "b"}, ["a"]),
        ({"profile": ["work: y"], "likes": ["a (until 2027-04-01)"]}, {}, ["a (until 2027-04-01)"]),
    ],
)
def test_an_update_says_what_it_rewords_and_confirms(given, corrected, confirmed):
    applied = Update("owner", **given).apply({"likes": ["a", "b"], "profile": ["work: x"]})
    assert {new.text: old.text for new, old in applied.corrected.items()} == corrected
    assert [item.text for item in applied.confirmed] == confirmed
