"""What is true today: profiles, days, and what the whole household has been told."""

import json
import re
import time
from datetime import datetime

import pytest

from tests.support.briefs import blocks_in
from tests.support.home import Home

DAY = 24 * 3600


@pytest.fixture(autouse=True)
def on(later):
    """Tests begin on Monday 2027-03-01."""

    def move_to(*day):
        later(datetime(*day, 9).timestamp() - time.time())

    move_to(2027, 3, 1)
    return move_to


@pytest.fixture
def mofu(home):
    return Home(home.folder, "mofu")


def brief(home, budget=4_000, **arguments):
    return home.call("get_relations", brief=True, budget=budget, **arguments)


def near_days(home):
    return blocks_in(brief(home)).get("Near days", [])


def values(home, topic="work"):
    return re.findall(rf"{topic}: (.*)", brief(home))


def test_a_brief_never_quotes_an_ended_value_but_search_finds_it(home, on):
    home.update(profile=["work: the bank", "pill: omeprazole (until 2027-03-03)"])
    assert near_days(home) == ["until Wednesday: -pill: omeprazole (until 2027-03-03)"]
    on(2027, 3, 4)
    home.update(profile=["work: the library"])
    for arguments in ({}, {"target_id": "owner"}, {"budget": 20_000}):
        assert not re.search("bank|omeprazole", brief(home, **arguments))
    assert "no longer so: -work: the bank" in brief(home, query="bank")
    ended = [item for item in home.store["owner"]["profile"] if "until" in item]
    assert home.get()["no_longer_so"] == {"owner": ended} and len(ended) == 2


def test_a_value_with_a_first_day_is_a_coming_event_until_then(home, on):
    home.update(profile=["work: the bank"])
    on(2027, 3, 2)
    home.update(profile=["work: the library (from 2027-04-01)"])
    assert "\n-work: the bank" in brief(home) and "not yet: -work: the library" in brief(home)
    on(2027, 3, 30)
    assert "from Thursday: -work: the library (from 2027-04-01)" in near_days(home)
    assert "the bank" in brief(home)
    on(2027, 4, 2)
    assert values(home) == ["the library (from 2027-04-01)"] and not near_days(home)


@pytest.mark.parametrize(
    ("item", "when"),
    [
        ("Dentist (on 2027-03-01)", "today"),
        ("Dentist (on 2027-03-08)", "in 7 days, Monday"),
        ("Dentist (on 2027-03-09)", None),
        ("Dentist (on 2027-02-26)", "3 days ago, Friday"),
        ("Dentist (on 2027-02-25)", None),
        ("Trip (on 2027-03-02..2027-03-20)", "begins tomorrow"),
        ("Trip (on 2027-02-01..2027-03-20)", "now, until 2027-03-20"),
        ("Trip (on 2027-02-01..2027-02-28)", "ended yesterday"),
        ("Move (on 2027-03)", "some day in March"),
        ("A cold (until 2027-03-05)", "until Friday"),
        ("A cold (until 2027-02-26)", "until last Friday"),
        ("Diet (from 2027-02-27)", "since last Saturday"),
        ("Leap party (every 02-29)", "yesterday"),
        ("誕生日は3月2日", "tomorrow"),
        ("Birthday: March 3rd", "in 2 days, Wednesday"),
        ("誕生日会は3月2日", None),
    ],
)
def test_a_day_is_near_from_a_week_before_to_three_days_after(home, item, when):
    home.write({"owner": {"important": [item]}})
    assert near_days(home) == ([f"{when}: -{item}"] if when else [])


def test_a_query_for_tomorrow_gets_the_near_days_first(home, on):
    home.update(important=["Exam tomorrow", "明日は歯医者", "明日香と映画"])
    on(2027, 5, 1)
    assert "closest" not in home.get(query="tomorrow")
    home.update(important=["Party (on 2027-05-01)", "Haircut (on 2027-05-02)"])
    for query, old in (("tomorrow", "Exam tomorrow"), ("明日は？", "明日は歯医者")):
        texts = [item["text"] for item in home.get(query=query)["closest"]]
        assert texts[:3] == ["Haircut (on 2027-05-02)", "Party (on 2027-05-01)", old]
    assert "closest" not in home.get(query="明日香")


def test_a_death_marks_that_person_wherever_they_are_shown(home, mofu, on):
    home.update("ミケ", profile=["続柄: 飼い猫", "ごはん: かつお節"], likes=["箱"])
    home.update("ミケ", important=["誕生日は4月2日"])
    mofu.update("ミケ", profile=["死去: 3月1日"])
    for target in ("owner", "self"):
        home.update(target, profile=["died: of laughter", "work: the bank"])
    before = home.store
    on(2027, 4, 1)
    text = brief(home)
    assert text.count("@ミケ") == text.count("@ミケ (has died)") == text.count("has died") == 4
    assert re.search("^tomorrow, a day of remembrance: .*誕生日", text, re.MULTILINE)
    assert [line for line in blocks_in(text)["Past"] if "ごはん" in line and "続柄" not in line]
    assert "続柄: 飼い猫" in blocks_in(text)["People"][0]
    for arguments in ({}, {"target_id": "ミケ"}, {"query": "箱"}, {"query": "箱はどこ？"}):
        assert home.get(**arguments)["died"] == ["ミケ"]
    shown = home.cli("show").stdout
    assert "ミケ (has died)" in shown and "no longer so: ごはん" in shown and home.store == before


def test_the_household_goes_by_what_was_told_last(home, mofu, later):
    home.update(profile=["work: the bank"])
    later(DAY)
    mofu.update(profile=["Work: the library"])
    assert values(home, "Work") == ["the library [via mofu]"] and not values(home)
    assert home.get()["no_longer_so"] == {"owner": ["work: the bank"]}
    assert home.get(since="1h")["others_relations"] == {
        "mofu": {"owner": {"profile": ["Work: the library"]}}
    }
    later(DAY)
    home.update(profile=["work: the bank"])
    assert values(mofu) == ["the bank [via petit]"] and "library" not in brief(mofu)


def test_with_no_days_to_go_by_both_stand(home, mofu, later):
    home.write({"owner": {"profile": ["work: the bank", "pet: a cat"]}})
    mofu.write({"owner": {"profile": ["work: the library", "pet: a cat"]}})
    assert sorted(values(home)) == ["the bank", "the library [via mofu]"]
    assert values(home, "pet") == ["a cat"]
    later(DAY)
    mofu.update(profile=["work: the zoo"])
    assert values(home) == ["the zoo [via mofu]"]


def end_by_hand(mofu):
    mofu.write({"owner": mofu.store["owner"] | {"profile": ["work: the bank (until 2027-03-02)"]}})
    mofu.read()


ENDINGS = {
    "hand": end_by_hand,
    "until": lambda mofu: mofu.update(profile=["work: the bank (until 2027-03-02)"]),
    "removal": lambda mofu: mofu.update(remove=["work: the bank"]),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_ending_or_a_removal_is_a_word_too(home, mofu, on, ending):
    mofu.update(profile=["work: the bank"])
    on(2027, 3, 2)
    home.update(profile=["work: the bank"])
    on(2027, 3, 3)
    ENDINGS[ending](mofu)
    assert values(home) == []
    mofu.cli("undo")
    assert values(home) == ["the bank"]


def test_tidying_an_old_value_away_or_telling_of_long_ago_ends_nothing(home, mofu, later):
    mofu.update(profile=["work: the bank"])
    later(DAY)
    home.update(profile=["work: the library"])
    later(DAY)
    mofu.update(remove=["work: the bank"])
    assert values(home) == ["the library"]
    mofu.update(profile=["work: a bakery (until 2019-05-01)"])
    assert values(home) == ["the library"]


RETRACTIONS = {
    "undone": lambda mofu: mofu.relations.undo(None),
    "erased": lambda mofu: mofu.relations.forget("owner", ["work: the zoo"]),
    "private": lambda mofu: mofu.update(private=["work: the zoo"]),
}


@pytest.mark.parametrize("has_an_earlier_value", [False, True])
@pytest.mark.parametrize("how", RETRACTIONS)
def test_what_was_taken_back_counts_as_never_told(home, mofu, later, how, has_an_earlier_value):
    if has_an_earlier_value:
        mofu.update(profile=["work: a bakery"])
    later(DAY)
    home.update(profile=["work: the bank"])
    later(5 * DAY)
    mofu.update(profile=["work: the zoo"])
    later(DAY)
    RETRACTIONS[how](mofu)
    assert values(home) == ["the bank"] and "zoo" not in brief(home, 20_000)


def test_no_word_of_another_ends_an_allergy(home, mofu, later):
    home.update(profile=["health: walnut allergy"])
    later(DAY)
    mofu.update(profile=["health: a cold"])
    assert len(values(home, "health")) == 2


@pytest.mark.parametrize("as_brief", [False, True])
def test_every_pin_and_near_day_of_the_household_comes_once(home, mofu, as_brief):
    filler = [f"some small thing, number {number}" for number in range(300)]
    home.update(important=[*filler, "Dentist (on 2027-03-02)"], pinned=["ｿﾊﾞ allergy"])
    home.update("花", aliases=["hana"], important=["asthma", *filler])
    mofu.update(important=["Dentist (on 2027-03-02)", "Exam (on 2027-03-03)"], private=["secret"])
    mofu.update(pinned=["ソバ allergy", "left-handed"])
    mofu.update("hana", pinned=["asthma"])
    mofu.update("stranger", pinned=["unknown here"])
    text = home.call("get_relations", budget=1_500, brief=as_brief)
    once = ("allergy", "left-handed", "asthma", "Dentist", "Exam")
    assert [text.count(words) for words in (*once, "secret", "unknown")] == [1] * 5 + [0, 0]


@pytest.mark.parametrize("as_brief", [False, True])
def test_profiles_get_half_of_the_room_and_changed_topics_go_first(home, on, as_brief):
    topics = [f"topic {number}: something that is so, and is long to tell" for number in range(70)]
    home.update(profile=[*topics, "work: the bank"], important=[f"fact {n}" for n in range(500)])
    home.update("Colin", profile=["who: a brother", "job: tires", "hobby: chess"])
    on(2027, 4, 1)
    home.update(profile=["work: the library"], important=["Party (on 2027-04-02)"], likes=["tea"])
    home.update("Colin", profile=["job: UPS"])
    on(2027, 5, 1)
    text = home.call("get_relations", budget=4_000, brief=as_brief)
    assert 1_200 < sum(len(topic) for topic in topics if topic in text) < 2_000
    assert all(words in text for words in ("the library", "UPS", "a brother", "tea", "fact 499"))
    assert not re.search("bank|tires|Party", text)
    assert not as_brief or text.index("the library") < text.index("topic")


def test_the_first_five_facts_from_before_history_always_come(home, later):
    home.write({"owner": {"important": [f"old fact {number}" for number in range(100)]}})
    home.update(important=[f"new fact {number}" for number in range(300)])
    later(30 * DAY)
    assert re.findall(r"old fact (\d+)", brief(home, 1_000)) == list("01234")
    assert "old fact 99" in brief(home, 20_000)


def test_only_a_whole_brief_asks_for_the_owners_profile(home, mofu):
    home.update(likes=["tea"])
    assert "no profile" in brief(home) and "no profile" not in brief(home, query="tea")
    mofu.update(profile=["work: the bank"])
    assert "no profile" not in brief(home)


def test_names_work_in_search(home, mofu):
    home.env["OWNER_NAME"] = "あき"
    config = home.folder / "characters/mofu/config/config.json"
    config.parent.mkdir(parents=True)
    config.write_text(json.dumps({"name": "もふ"}))
    home.update(pinned=["そばアレルギー"])
    home.update("ひなた", pinned=["卵アレルギー"])
    home.update("mofu", likes=["昼寝"])
    mofu.update("petit", feeling="好き")
    assert list(home.get(query="あき アレルギー")["my_relations"]) == ["owner"]
    assert home.get(query="あきのアレルギーは？")["closest"][0]["target_id"] == "owner"
    assert list(home.get(query="もふ 昼寝")["my_relations"]) == ["mofu"]
    assert list(home.get(target_id="あき")["my_relations"]) == ["owner"]
    assert list(home.get(target_id="もふ", about_me=True)["others_relations"]) == ["mofu"]


def test_the_briefs_own_time_serves_as_since(home, later):
    home.update(likes=["old"])
    later(3600)
    moment = re.search(r"\d{4}.*\)", brief(home))[0]
    home.update(likes=["new"])
    assert home.get(since=moment)["my_relations"]["owner"]["likes"] == ["new"]
