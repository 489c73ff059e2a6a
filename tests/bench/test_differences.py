"""The wire pays for the change, never for the store. Counts and modelled times, on MicroPython."""

import pytest

from .differences import SIZES, scene


def is_one_rewrite_in_one_call(cost):
    return len(cost.seconds) == 1 and cost.rewrites < 1.5 and "The board" not in cost.notices


@pytest.mark.parametrize("size", SIZES[:2])  # the benchmark has the largest
def test_each_situation(tmp_path, size):
    with scene(tmp_path, size) as it:
        for whole in (it.blank_board(), it.new_host()):
            assert max(whole.seconds) < 10 and whole.wire_bytes <= 1.2 * size  # nothing twice
            assert "The board" not in whole.notices and (len(whole.seconds) > 1) == (size > 70_000)

        note = it.long_note()
        assert note.wire_bytes <= 1.2 * note.new_text + 500 and is_one_rewrite_in_one_call(note)
        for situation in (
            it.hundred_updates_while_away,
            it.replace,
            it.merge,
            it.forget_while_away,
        ):
            cost = situation()
            assert cost.wire_bytes <= 1.5 * cost.new_text + 1500, situation
            assert is_one_rewrite_in_one_call(cost), situation

        for reboots in (False, True):
            cost = it.program_adds(reboots=reboots)
            assert cost.wire_bytes <= 3000 and is_one_rewrite_in_one_call(cost)
        assert it.home.relations.status().mismatches == 0 and it.home.set_aside() == []


def test_a_program_that_polls_slowly_or_writes_every_three_seconds(tmp_path):
    with scene(tmp_path, 40_000) as it:
        it.blank_board()
        (seconds,) = it.program_adds(poll_seconds=0.1).seconds
        assert seconds < 3
        assert it.program_adds_every_three_seconds() == [""] * 12


def test_a_board_that_is_busy_with_a_programs_long_write_is_not_silent(tmp_path):
    with scene(tmp_path, 200_000) as it:
        it.home.sync()
        it.board.program_adds()
        assert it.home.read() == "" and it.board.file() == it.home.copy.read_bytes()


def test_a_store_that_takes_longer_than_a_call_to_rewrite(tmp_path):
    with scene(tmp_path, 800_000) as it:
        it.home.sync()
        cost = it.long_note()
        assert len(cost.seconds) == 2 and max(cost.seconds) < 10 and cost.rewrites < 1.1
