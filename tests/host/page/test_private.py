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
    for view in [*visitor.everything(), *searches]:
        assert "マフラー" not in view.html
    assert "マフラー" not in petit.cli("page", "--out", "-").stdout


def test_with_the_flag_they_are_shown_found_and_can_be_made_known(petit):
    visitor = Visitor(petit.env, private=True)
    for view in (visitor.open(), visitor.open("history"), visitor.open("search", query="贈る")):
        assert "マフラー" in view.text
    assert SECRET in petit.cli("page", "--out", "-", "--private").stdout
    visitor.fact(SECRET).submit("disclose")
    assert SECRET in petit.store["owner"]["important"]


def test_the_links_and_forms_of_a_private_page_lead_nowhere_on_another(petit, visitor):
    confidant = Visitor(petit.env, private=True)
    fact = confidant.fact(SECRET)
    undo_of_hiding = confidant.open("history", character="petit").form("undo", 2)
    before = petit.store
    assert visitor.visit(fact.form("disclose")["url"]).status == 404
    for form in (fact.form("disclose"), fact.follow("Erase").form("erase"), undo_of_hiding):
        refused = visitor.post(form["url"], form["fields"])
        assert "マフラー" not in refused.html and petit.store == before
    assert "--private" in refused.text


def test_no_reply_to_a_change_quotes_them(petit, visitor):
    petit.update("さくら", private=["マフラーの色は赤"], feeling="同じ人")
    added = visitor.person().submit("add", text="誕生日に何かを贈る")
    merged = visitor.open("merge", character="petit", target="さくら", other="owner").submit(
        "merge"
    )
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
