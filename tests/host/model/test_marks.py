import hashlib
from datetime import date, timedelta

import pytest

from relations_mcp.model.errors import RefusalError
from relations_mcp.model.marks import (
    check_marks,
    fact_key,
    marks_of,
    released_fact_key,
    with_marks,
    with_until,
)
from relations_mcp.model.sameness import Fingerprint, Fingerprints

day = date.fromisoformat


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("歯医者（ｏｎ　２０２７／３／２）", "歯医者 (on 2027-03-02)"),
        ("歯医者(On 2027年3月2日)。", "歯医者 (on 2027-03-02)"),
        ("歯医者 (on 2027ー3ー2) ", "歯医者 (on 2027-03-02)"),
        ("Trip (on 2027-5-3〜2027-5-5)", "Trip (on 2027-05-03..2027-05-05)"),
        ("Trip (on 2027-05-03 to 2027-05-05)", "Trip (on 2027-05-03..2027-05-05)"),
        ("Moves (on 2027/5)", "Moves (on 2027-05)"),
        ("Moves (on 2027-03..2027-05)", "Moves (on 2027-03-01..2027-05-31)"),
        ("Born (leap) (every 2/29)", "Born (leap) (every 02-29)"),
        ("A (until 2027-9-30)(from 2027-4-1)", "A (from 2027-04-01) (until 2027-09-30)"),
        ("A (from 2027-04, until 2027-09)", "A (from 2027-04-01) (until 2027-09-30)"),
    ],
)
def test_marks_are_read_as_people_type_them(typed, meant):
    assert str(marks_of(typed)) == meant and marks_of(meant) == marks_of(typed)
    check_marks(typed)


@pytest.mark.parametrize(
    "text",
    ["(on 2027-03-02)", "A (on 2027-03-02) at 9", "A (from 2019)", "A (from 2019-20)", "A (     )"],
)
def test_other_brackets_are_words(text):
    assert marks_of(text) == (text, None, None, None, None)
    check_marks(text)


@pytest.mark.parametrize(
    "mark", ["on 2027-02-29", "on 2027-13", "every 02-30", "on 2027-05-05..2027-05-03"]
)
def test_an_impossible_date_is_plain_text_and_is_refused_when_checked(mark):
    assert not marks_of(f"A ({mark})").has_marks
    with pytest.raises(RefusalError):
        check_marks(f"A ({mark}) (until 2027-06-01)")


@pytest.mark.parametrize(
    ("item", "first_near", "last_near"),
    [
        ("A (on 2027-03-10)", "2027-03-03", "2027-03-13"),
        ("A (on 2027-03-10..2027-03-20)", "2027-03-03", "2027-03-23"),
        ("A (on 2027-03)", "2027-02-22", "2027-04-03"),
        ("A (until 2027-03-10)", "2027-03-03", "2027-03-13"),
        ("A (from 2027-03-10)", "2027-03-03", "2027-03-13"),
        ("A (every 02-29)", "2027-02-21", "2027-03-03"),
        ("誕生日は３月１４日", "2027-03-07", "2027-03-17"),
        ("結婚記念日：1990年3月14日", "2027-03-07", "2027-03-17"),
        ("Birthday: March 14th", "2027-03-07", "2027-03-17"),
        ("Their anniversary is on the 14th of March", "2027-03-07", "2027-03-17"),
    ],
)
def test_a_day_is_near_from_a_week_before_to_three_days_after(item, first_near, last_near):
    days = [day("2027-01-01") + timedelta(number) for number in range(365)]
    near = [str(today) for today in days if marks_of(item).occasion(today).is_near(today)]
    assert (near[0], near[-1]) == (first_near, last_near)


@pytest.mark.parametrize(
    "text", ["誕生日会は3月14日", "Birthday party is March 14", "誕生日は2月", "誕生日は2月30日"]
)
def test_other_talk_of_birthdays_has_no_day(text):
    assert marks_of(text).occasion(day("2027-03-14")) is None


def test_a_yearly_day_crosses_the_new_year_and_is_never_over():
    eve = marks_of("A (every 12-31)")
    assert eve.occasion(day("2028-01-02")).first == day("2027-12-31")
    assert eve.occasion(day("2028-01-04")).first == day("2028-12-31")
    assert not eve.is_over(day("2028-06-01"))
    assert not marks_of("A (from 2020-01-01)").is_over(day("2028-06-01"))
    assert marks_of("A (every 12-31) (until 2027-06-01)").is_over(day("2028-06-01"))


def test_the_day_of_an_event_is_part_of_the_fact_and_how_long_it_holds_is_not():
    assert fact_key("A (on 2027-03-02)") == fact_key("Ａ（on 2027/3/2）(until 2027-03-09)")
    assert fact_key("A (on 2027-03-02)") != fact_key("A (on 2027-03-16)") != fact_key("A")
    assert fact_key("A (from 2027-03-02) (until 2027-03-09)") == fact_key("A")


def test_the_key_of_earlier_releases_lacks_only_a_plain_until_mark():
    assert released_fact_key("Ａ (from 2027/3/2)（Until 2027/3/9） ") == "A (from 2027/3/2)"
    for text in ("A (until 2027-03)", "A (until 2027-02-30)", "(until 2027-03-09)"):
        assert released_fact_key(text) == text


def test_a_text_that_an_earlier_release_erased_is_still_caught():
    digest = hashlib.sha256(b"A (from 2027/3/2)").digest()[:8]
    erased = Fingerprints([Fingerprint(1, int.from_bytes(digest, signed=True))])
    entry = {"likes": ["A (from 2027/3/2)", "B"], "notes": "B\nA (from 2027/3/2)"}
    assert erased.store({"a": entry}, "a") == {"a": {"likes": ["B"], "notes": "B"}}


def test_a_mark_is_written_from_a_form():
    assert with_marks("A (until 2027-01-01)") == "A"
    assert with_marks("A", on="2027-5-3", to="2027-5-5") == "A (on 2027-05-03..2027-05-05)"
    assert with_marks("A", every="1990-03-14") == with_marks("A", every="3/14") == "A (every 03-14)"
    assert with_until("A (from 2027-01-01) (until 2027-02-01)", None) == "A (from 2027-01-01)"
    for wrong in ({"on": "soon"}, {"to": "x"}, {"start": "2027-02-01", "until": "2027-01-01"}):
        with pytest.raises(RefusalError):
            with_marks("A", **wrong)
