import pytest

from relations_mcp.recall.day_words import relative_day_in


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("明日は歯医者", "明日"),
        ("再来週から出張", "再来週"),
        ("３日後に手術", "3日後"),
        ("Tomorrow: dentist", "Tomorrow"),
        ("Exam next Tuesday", "next Tuesday"),
        ("Flies in 3 days", "in 3 days"),
        ("Moved two weeks ago", "two weeks ago"),
        ("Reads USA Today, and did so yesterday", "yesterday"),
    ],
)
def test_a_word_that_will_mislead_is_named(text, word):
    assert relative_day_in(text) == word


@pytest.mark.parametrize(
    "text",
    [
        *("Swims on Tuesday nights", "月曜定休", "明日香と仲がいい", "母は今日子", "説明日は未定"),
        *("Reads USA Today", "Tomorrowland", "「明日があるさ」が好き", "試験の3日前は眠れない"),
        *("明日は試験 (on 2027-03-02)", "明日、3月2日は試験", "Exam tomorrow, March 2"),
        *("Swam a mile in 48 minutes", "Finished it in two days", "Hated her last year of school"),
    ],
)
def test_in_doubt_nothing_is(text):
    assert relative_day_in(text) is None
