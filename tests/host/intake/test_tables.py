"""The tables of merging, without a disk or a board."""

import pytest

from relations_mcp.board.reconcile import Verdict, decide
from relations_mcp.intake.hand_edit import Past, take_in_given_out, take_in_saved
from relations_mcp.intake.merge import take_in_import
from relations_mcp.intake.pull import ancestor_of, take_in_pull
from relations_mcp.model.board_state import BoardState, Seen
from relations_mcp.model.delta import deltas_between
from relations_mcp.model.event import EntryChange, Event
from relations_mcp.model.notices import Rollback, Run
from relations_mcp.model.store import BLANK, EMPTY

OURS, RESTARTED, OTHER = "abcdef00", "abcdef01", "12345678"
BASE, SENT = Seen("base", "base"), Seen("sent", "sent")
KNOWN = BoardState(OURS, BASE, SENT)


@pytest.mark.parametrize(
    ("state", "board_id", "revision", "was_held", "verdict"),
    [
        (KNOWN, OURS, "current", True, Verdict.IN_STEP),
        (KNOWN, OTHER, "current", True, Verdict.IN_STEP),
        (KNOWN, OURS, "base", True, Verdict.BEHIND),
        (KNOWN, OURS, "sent", True, Verdict.BEHIND),
        (KNOWN, OURS, BLANK[0], False, Verdict.BEHIND),
        (KNOWN, "-", BLANK[1], False, Verdict.BEHIND),
        (KNOWN, OTHER, "older", True, Verdict.BEHIND),
        (KNOWN, OURS, "older", True, Verdict.PULL),
        (KNOWN, OURS, "news", False, Verdict.PULL),
        (KNOWN, RESTARTED, "news", False, Verdict.PULL),
        (BoardState(), OTHER, "news", False, Verdict.PULL),
        (KNOWN, OTHER, "news", False, Verdict.LEAVE_ALONE),
        (KNOWN, "-", "news", False, Verdict.LEAVE_ALONE),
    ],
)
def test_what_a_boards_answer_means(state, board_id, revision, was_held, verdict):
    assert decide(state, board_id, revision, "current", was_held) is verdict


def test_the_boards_state_through_a_splice_that_is_broken_off():
    state = BoardState(OURS, BASE).about_to_send("sent").about_to_splice()
    assert state.acknowledged() == state.found_at(OURS, "sent", "later") == BoardState(OURS, SENT)
    assert state.found_at(OURS, "base", "later") == BoardState(OURS, BASE, None, SENT)
    assert state.found_at(OTHER, "older", "later").base == Seen("older", EMPTY.revision)
    forgotten = state.after_forgetting(str.upper)
    assert forgotten.contents == ["BASE", "SENT", "SENT"] and not forgotten.part.is_whole


def entry(likes, second=None, **fields):
    stamp = {} if second is None else {"updated_at": f"2026-01-01T00:00:{second:02}+09:00"}
    return {"likes": list(likes), **fields, **stamp}


def change_that_gave(target, stamp):
    changes = (event.change for event, entry, _ in versions_of(target) if entry.new_stamp == stamp)
    return next(changes, 0) if stamp else 0


def likes(intake):
    return {target: "".join(entry["likes"]) for target, entry in intake.store.items()}


def kinds(intake):
    """Each notice, by what it sets aside or the command that it gives."""
    parts = ([*notice.parts, "plain"][1] for notice in intake.notices)
    return [
        p.kind if isinstance(p, Rollback) else p.words[0] if isinstance(p, Run) else p
        for p in parts
    ]


VERSIONS = [
    {"a": entry("1", 0), "b": entry("1", 0)},
    {"a": entry("1", 0), "b": entry("1", 0), "c": entry("1", 1)},
    {"a": entry("12", 2), "b": entry("1", 0), "c": entry("1", 1)},
    {"a": entry("12", 2), "b": entry("1", 0), "c": entry("1", 1), "d": entry("1", 3)},
]
NOW = VERSIONS[-1]


def versions_of(target):
    for change in reversed(range(1, len(VERSIONS))):
        before = VERSIONS[change - 1]
        if delta := deltas_between(before, VERSIONS[change]).get(target):
            step = EntryChange(
                1, target, delta.existed, delta.exists, delta.old_stamp, delta.new_stamp
            )
            yield Event(change, 0, "Claude", None, False), step, before.get(target)


def without(store, *targets):
    return {target: entry for target, entry in store.items() if target not in targets}


ALL = {"a": "12", "b": "1", "c": "1", "d": "1"}


@pytest.mark.parametrize(
    ("edited", "forgotten", "result", "notices"),
    [
        pytest.param(NOW | {"a": entry("2x", 2)}, [], ALL | {"a": "2x"}, [], id="fresh"),
        pytest.param(NOW | {"a": entry("x", 0)}, [], ALL | {"a": "2x"}, ["unapplied"], id="stale"),
        pytest.param(NOW | {"a": entry("x", 9)}, [], ALL | {"a": "x"}, [], id="stamp moved on"),
        pytest.param(
            NOW | {"a": entry("x", 1)}, [], ALL | {"a": "12x"}, ["unapplied"], id="unknown stamp"
        ),
        pytest.param(NOW | {"a": entry("x")}, [], ALL | {"a": "12x"}, ["unapplied"], id="no stamp"),
        pytest.param(without(NOW, "c"), [], without(ALL, "c"), [], id="an older target cut"),
        pytest.param(without(NOW, "d"), [], ALL, ["plain"], id="the newest target cut"),
        pytest.param(without(VERSIONS[1], "a"), [], ALL, ["plain"], id="cut, and changed since"),
        pytest.param(without(NOW, *"abc"), [], ALL, ["unapplied"], id="most targets cut"),
        pytest.param(NOW | {"e": entry("x", 0)}, ["e"], ALL, ["plain"], id="a forgotten entry"),
    ],
)
def test_a_hand_edit(edited, forgotten, result, notices):
    past = Past(
        versions_of,
        lambda target, at: False,
        change_that_gave,
        False,
        last_change=3,
        last_change_in_copy=3,
    )
    intake = take_in_saved("the copy", NOW, edited, past, forgotten)
    assert (likes(intake), kinds(intake), intake.stamps) == (result, notices, ())


def test_an_edit_of_a_known_version_may_cut_anything_that_has_not_changed_since():
    intake = take_in_given_out(NOW, VERSIONS[1], {"c": entry("x", 1)}, [])
    assert (likes(intake), kinds(intake)) == ({"a": "12", "c": "x", "d": "1"}, ["plain"])


@pytest.mark.parametrize(
    ("change", "cut", "result", "notices"),
    [
        pytest.param({"b": entry("1x", 0)}, "", ALL | {"b": "1x"}, [], id="a program adds"),
        pytest.param({"a": entry("1x", 0)}, "", ALL | {"a": "12x"}, [], id="both sides add"),
        pytest.param({"b": entry("", 0)}, "", ALL | {"b": ""}, ["before"], id="a program removes"),
        pytest.param({"b": entry("1x", 9)}, "", ALL | {"b": "1x"}, ["before"], id="a host adds"),
        pytest.param({"owner": entry("x")}, "", ALL | {"b": "1x"}, [], id="owner is OWNER_ID"),
        pytest.param({}, "b", without(ALL, "b"), ["before", "forget"], id="a target cut"),
        pytest.param({}, "a", ALL, ["forget"], id="a target cut that has changed here"),
        pytest.param({}, "bc", ALL, ["unapplied", "forget"], id="most targets cut"),
    ],
)
def test_a_pull(change, cut, result, notices):
    base = VERSIONS[1]
    intake = take_in_pull(NOW, without(base | change, *cut), base, [], owner_id="b")
    assert (likes(intake), kinds(intake)) == (result, notices)


@pytest.mark.parametrize(
    ("on_board", "ancestor"),
    [
        pytest.param({"a": entry("12x", 0)}, {"a": entry("12", 0)}, id="it did not land"),
        pytest.param(
            {"a": entry("23x", 1), "b": entry("1x")},
            {"a": entry("23", 1), "b": entry("1")},
            id="it did",
        ),
        pytest.param({"a": entry("12x", 1)}, {"a": entry("12", 1)}, id="another host's same stamp"),
    ],
)
def test_a_lost_acknowledgement_counts_only_on_evidence(on_board, ancestor):
    sent = {"a": entry("23", 1), "b": entry("1")}
    assert ancestor_of(on_board, {"a": entry("12", 0)}, sent) == ancestor


def test_an_import_removes_nothing_and_dates_only_what_it_changes():
    intake = take_in_import(NOW, {"a": entry("x", 0), "e": entry("x", 0)}, [])
    assert (likes(intake), intake.stamps) == (ALL | {"a": "12x", "e": "x"}, ["a"])
