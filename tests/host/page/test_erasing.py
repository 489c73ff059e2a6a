"""Erasing for good: the question says all that will go, and the answer what is left."""

import pytest


def bin_in_history(visitor):
    url = next(url for url, _ in visitor.open("history").links if url.startswith("/erase"))
    return visitor.visit(url)


def test_erasing_asks_first_and_leaves_no_byte(petit, mofu, visitor):
    petit.update(important=["暗証番号は4649"])
    mofu.update(notes="たしか暗証番号は4649だった")
    question = visitor.fact("暗証番号").follow("Erase for good")
    assert "can’t be undone" in question.text and "4649" in petit.copy.read_text()
    done = question.submit("erase")
    assert "たしか暗証番号は4649だった" in done.text.split("still stand")[1]
    assert not any("暗証番号".encode() in path.read_bytes() for path in petit.copy.parent.iterdir())


def test_a_removed_fact_is_erased_from_history(petit, visitor):
    petit.update("けん", important=["暗証番号は4649"])
    petit.update("けん", remove=["暗証番号は4649"])
    petit.update("健太", merge_from="けん")
    bin_in_history(visitor).submit("erase")
    assert "暗証番号" not in visitor.open("history").text


def test_the_question_names_what_is_still_held_in_the_same_words(petit, visitor):
    petit.update(important=["歯医者"], until="2091-01-01")
    petit.update(important=["歯医者"], until="2091-03-02")
    question = bin_in_history(visitor)
    assert "will lose them too" in question.text and "2091" in question.text
    question.submit("erase")
    assert "歯医者" not in petit.copy.read_text()
    assert "will lose them too" not in visitor.fact("コーヒー").follow("Erase for good").text


@pytest.mark.parametrize(
    "since", [{"likes": ["雨"]}, {"pinned": ["雨"], "until": "2091-01-01"}, {"notes": "晴れ\n雨"}]
)
def test_a_stale_answer_erases_nothing_that_claude_has_written_since(petit, visitor, since):
    petit.update(likes=["雨"])
    petit.update(remove=["雨"])
    stale = bin_in_history(visitor)
    petit.update(**since)
    before = petit.store
    refused = stale.submit("erase")
    assert "has changed since" in refused.text and petit.store == before
    assert "will lose them too" in refused.text
    refused.submit("erase")
    assert "雨" not in petit.copy.read_text()


def test_earlier_wordings_are_named_before_and_longer_texts_in_history_after(petit, visitor):
    petit.update(important=["金庫は4648"], notes="たしか暗証番号は4649だった")
    petit.update(notes="なし")
    visitor.fact("金庫").submit("correct", text="暗証番号は4649")
    question = visitor.fact("暗証番号").follow("Erase for good")
    assert "stay in History" in question.text and "金庫は4648" in question.text
    assert "たしか暗証番号" in question.submit("erase").text


def test_with_the_board_away_it_says_that_the_board_still_has_it(petit, visitor):
    petit.env["RELATIONS_PORT"] = str(petit.folder / "no such port")
    done = visitor.fact("コーヒー").follow("Erase for good").submit("erase")
    assert "The board still has it" in done.text and petit.likes == []


def test_a_page_that_hides_private_facts_erases_none(petit, visitor):
    petit.update(notes="暗証番号は4649")
    stale = visitor.fact("暗証番号").follow("Erase for good")
    petit.update(private=["暗証番号は4649"])
    before = petit.store
    assert "--private" in stale.submit("erase").text and petit.store == before
