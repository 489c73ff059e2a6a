"""An editor read the file, Claude went on, and the editor saves. Whatever the clock did."""

import pytest

from relations_mcp.model.store import iso, now
from relations_mcp.storage import history

DAY = 24 * 3600


def test_a_burst_of_updates_within_a_second_is_not_reversed(home, later):
    home.update("b", notes="old")
    home.update("a", likes=["0"])
    buffer = home.store
    for number in range(1, 11):
        home.update("a", likes=[str(number)])
    buffer["b"]["notes"] = "edited"
    home.write(buffer)
    assert "later changes were kept" in home.read()
    assert home.store["a"]["likes"] == [str(n) for n in range(11)]
    assert home.store["b"]["notes"] == "edited"


def test_a_stamp_never_repeats_and_comes_back_to_the_clock(home, later):
    stamps = []
    for jump in (0, 0, 0, 1, 3 * DAY, -3 * DAY, 0, -3600, 2 * 3600):
        later(jump)
        home.update(closeness=len(stamps) / 10)
        stamps.append(home.store["owner"]["updated_at"])
    assert len(set(stamps)) == len(stamps) and stamps[-1] == iso(now())


@pytest.mark.parametrize("oddity", ["none", "a future stamp", "the clock goes back"])
def test_a_target_that_the_editor_never_saw_stays(home, later, oddity):
    home.write({"a": {"updated_at": "2099-01-01T00:00:00+09:00"}} if "future" in oddity else {})
    for target in "bc":
        home.update(target, notes=target)
    buffer = home.store
    later(-3600 if "back" in oddity else 60)
    home.update("newcomer", notes="n")
    buffer["b"]["notes"] = "edited"
    home.write(buffer)
    assert "'newcomer', which was kept" in home.read()
    assert (home.store["newcomer"]["notes"], home.store["b"]["notes"]) == ("n", "edited")


def test_a_target_that_it_saw_goes_even_if_the_clock_went_back(home, later):
    for target in "abc":
        home.update(target, notes=target)
        later(-3600)
    home.write({target: home.store[target] for target in "ac"})
    assert home.read() == "" and list(home.store) == ["a", "c"]


def test_deleting_the_newest_target_gives_the_real_reason(home, later):
    for target in "abc":
        home.update(target, notes=target)
    home.write({target: home.store[target] for target in "ab"})
    notice = home.read()
    assert "newer than all else" in notice and "forget" in notice and "older version" not in notice
    assert list(home.store) == ["a", "b", "c"] and home.set_aside() == []


def test_an_editor_that_moves_the_stamp_itself_is_taken_at_its_word(home, later):
    home.update(likes=["a", "b"])
    later()
    home.write({"owner": {"likes": ["a"], "updated_at": iso(now())}})
    assert home.read() == "" and home.likes == ["a"]


@pytest.mark.parametrize("jump", [60, -3 * DAY])
@pytest.mark.parametrize("past", ["trimmed", "lost with the ledger"])
def test_a_buffer_older_than_the_history(home, later, monkeypatch, past, jump):
    monkeypatch.setattr(history, "MAX_CHANGES", 3)
    home.update("self", notes="n")
    home.update(likes=["a", "gone"], feeling="then")
    buffer = home.store
    later(jump if past == "trimmed" else 60)  # without a ledger, only the stamps give an order
    home.update("newcomer", notes="n")
    for number in range(5):
        home.update(likes=[str(number)], feeling="now")
    if past != "trimmed":
        home.files.ledger.unlink()
    home.update(remove=["gone"])
    buffer["owner"]["likes"].append("typed")
    home.write(buffer)
    assert "later changes were kept" in home.read()
    assert home.likes == ["a", *"01234", "typed"] and home.store["owner"]["feeling"] == "now"
    assert "newcomer" in home.store


@pytest.mark.parametrize("change", [{"important": ["later"]}, {"merge_from": "twin"}])
def test_a_deletion_takes_no_change_with_it_that_the_editor_never_saw(home, change):
    for target in ("mofu", "twin", "self"):
        home.update(target, likes=[target])
    buffer = home.store
    home.update("mofu", **change)
    changed = home.store["mofu"]
    del buffer["mofu"]
    home.write(buffer)
    assert "'mofu', which was kept" in home.read() and home.store["mofu"] == changed
