from datetime import date, datetime

import pytest

from relations_mcp.model.fact import Fact
from relations_mcp.model.profile import Profile, parts_of


def profile(today, *tellings):
    """Each telling is one change: its day in 2027, and its items."""
    facts = []
    for change, (day, *items) in enumerate(tellings, 1):
        at = int(datetime.fromisoformat(f"2027-{day}").timestamp())
        facts += [Fact(1, 1, "profile", item, change, at, at, at) for item in items]
    return Profile(facts, date.fromisoformat(f"2027-{today}"))


def items(values):
    return [value.item for value in values]


@pytest.mark.parametrize(
    ("item", "parts"),
    [
        ("仕事：図書館の司書 (from 2027-04-01)", ("仕事", "図書館の司書")),
        ("wakes: 6:30", ("wakes", "6:30")),
        ("Wakes at 6:30", ("", "Wakes at 6:30")),
        ("https://example.org", ("", "https://example.org")),
    ],
)
def test_an_item_is_a_topic_and_a_value(item, parts):
    assert parts_of(item) == parts


def test_a_later_value_ends_the_earlier_ones_which_stood_together():
    first = ("01-05", "pet: cat", "pet: dog", "Tall", "work: bakery")
    assert items(profile("02-01", first).current) == list(first[1:])
    found = profile("02-01", first, ("02-01", "ＰＥＴ：bird", "Kind"))
    assert items(found.current) == ["Tall", "work: bakery", "ＰＥＴ：bird", "Kind"]
    assert {str(value.last_day) for value in found.ended} == {"2027-01-31"}


def test_an_allergy_is_never_ended_by_another():
    first = ("01-05", "アレルギー: そば", "health: walnut allergy")
    assert not profile("03-01", first, ("02-01", "アレルギー: 卵", "health: a cold")).ended


def test_a_value_waits_for_its_first_day_and_then_ends_even_what_was_told_since():
    told = ("01-05", "work: A"), ("02-01", "work: C (from 2027-04-01)"), ("03-01", "work: B")
    eve, first_day = profile("03-31", *told), profile("04-01", *told)
    assert items(eve.current) == ["work: B"]
    assert not eve.ended[1:] and items(first_day.current) == ["work: C (from 2027-04-01)"]


def test_a_plan_that_another_overtakes_is_not_coming():
    told = ("01-05", "work: A (from 2027-04-01)"), ("02-01", "work: B (from 2027-04-01)")
    assert items(profile("03-01", *told).ended) == ["work: A (from 2027-04-01)"]


def test_until_ends_a_topic_but_a_story_of_long_ago_does_not():
    first = ("01-05", "work: library")
    assert not profile("03-01", first, ("03-01", "work: librarian (until 2027-02-20)")).current
    story = ("03-01", "work: bakery (until 2019-03-31)")
    assert items(profile("03-01", first, story).current) == ["work: library"]


def test_without_a_ledger_only_the_marks_decide():
    held = ["work: A", "work: B", "home: X", "home: Y (from 2027-04-01)", "命日: 9月1日"]
    found = Profile([Fact(0, 0, "profile", item) for item in held], date(2027, 5, 1))
    assert items(found.ended) == ["home: X"] and any(v.says_died for v in found.current)
