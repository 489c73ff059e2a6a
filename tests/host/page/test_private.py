"""Without --private, no view, error or export gives a private item away."""

from datetime import date

import pytest

from tests.support.page import Visitor

SECRET = "誕生日にマフラーを贈る"


@pytest.fixture(autouse=True)
def secrets(petit, mofu):
    """One was public first, one is a near plan, and one has been removed."""
    petit.update(important=[SECRET, "誕生日にケーキを焼く", "古いマフラーの話"])
    petit.update(private=[SECRET, "古いマフラーの話"])
    petit.update(private=["マフラーの毛糸を買う"], until=str(date.today()))
    petit.update(remove=["古いマフラーの話"])
    mofu.update(likes=["雨"])


def test_they_are_only_counted(petit, visitor):
    assert "ぷち is keeping 2 things private" in visitor.person().text
    searches = [
        visitor.open("search", query=words) for words in ("贈る", "誕生日に贈る物", "owner")
    ]
    for view in [*visitor.everything(most=20), *searches]:
        assert "マフラー" not in view.html
    assert "マフラー" not in petit.cli("page", "--out", "-").stdout


def test_nor_is_one_shown_that_a_file_without_a_ledger_has_in_a_public_list_too(mofu, visitor):
    mofu.write({"owner": {"likes": [SECRET, "雪"], "private": [SECRET]}})
    mofu.files.ledger.unlink()
    text = visitor.person().text
    assert "雪" in text and SECRET not in text


def test_with_the_flag_they_are_shown_found_and_can_be_made_known(petit):
    visitor = Visitor(petit.env, private=True)
    for view in (visitor.open(), visitor.open("history"), visitor.open("search", query="贈る")):
        assert "マフラー" in view.text
    assert SECRET in petit.cli("page", "--out", "-", "--private").stdout
    visitor.fact(SECRET).submit("disclose")
    assert SECRET in petit.store["owner"]["important"]
    visitor.fact("毛糸").submit("disclose", field="dislikes")
    assert "毛糸" in petit.store["owner"]["dislikes"][0]


def test_nor_does_history_show_how_one_read_before_it_was_corrected(petit, visitor):
    petit.update(important=["指輪を買う"])
    petit.update(remove=["指輪を買う"], important=["銀の指輪を買う"], likes=["お茶"])
    visitor.fact("指輪").submit("correct", text="金の指輪を買う")
    visitor.fact("指輪").submit("hide")
    assert "指輪" not in visitor.open("history").html
    assert "指輪" not in petit.cli("history").stdout
    assert "銀の指輪" in petit.cli("history", "--private").stdout


@pytest.mark.parametrize(
    "changes",
    [
        [{"private": ["いちご"]}],
        [{"private": ["いちご"]}, {"remove": ["いちご"]}],
        [{"remove": ["いちご"], "private": ["いちご大福"]}],
    ],
)
def test_one_persons_secret_leaves_the_same_fact_about_another_in_history(petit, visitor, changes):
    petit.update("けん", likes=["みかん"])
    petit.update("けん", remove=["みかん"], likes=["いちご"])
    petit.update(likes=["いちご"])
    for change in changes:
        petit.update(**change)
    of_ken = visitor.open("history", character="petit", target="けん").text
    assert "いちご" in of_ken and "みかん" in of_ken
    assert "いちご" not in visitor.open("history", character="petit", target="owner").text


@pytest.mark.parametrize("private", [False, True])
def test_making_one_private_says_what_it_loses_and_where_its_words_still_stand(
    petit, mofu, private
):
    mofu.update(notes="コーヒーが好きらしい")
    fact = Visitor(petit.env, private=private).fact("コーヒー")
    assert "no longer be marked as a like" in fact.text
    done = fact.submit("hide")
    assert "mofu › さくら · Notes" in done.text and "ぷち ›" not in done.text


def test_the_links_and_forms_of_a_private_page_lead_nowhere_on_another(petit, visitor):
    confidant = Visitor(petit.env, private=True)
    fact = confidant.fact(SECRET)
    undo_of_hiding = confidant.undoing(2, character="petit").form("undo")
    before = petit.store
    assert visitor.visit(fact.form("disclose")["url"]).status == 404
    for form in (fact.form("disclose"), fact.follow("Erase").form("erase"), undo_of_hiding):
        refused = visitor.post(form["url"], form["fields"])
        assert "マフラー" not in refused.html and petit.store == before
    assert "--private" in refused.text


def test_no_reply_to_a_change_quotes_them(petit, visitor):
    petit.update("さくらさん", private=["マフラーの色は赤"], feeling="同じ人")
    added = visitor.person().submit("add", text="誕生日に何かを贈る")
    merged = visitor.open(
        "merge", character="petit", target="さくらさん", other_character="petit", other="owner"
    ).submit("merge")
    for view in (added, added.submit("undo"), merged, merged.submit("undo")):
        assert view.status == 200 and "マフラー" not in view.html


@pytest.mark.parametrize("has_ledger", [True, False])
def test_nor_does_the_fault_in_a_broken_file(petit, visitor, no_editor_wait, has_ledger):
    form = visitor.person()
    petit.write('{"owner": {"private": [マフラー]}}'.encode())
    if not has_ledger:
        petit.files.ledger.unlink()
    for view in [*visitor.everything(), form.submit("add", text="雨")]:
        assert "マフラー" not in view.html
