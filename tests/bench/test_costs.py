"""The benchmark's counts that don't depend on time, as assertions."""

import pytest

from .flash_costs import rig, works_in_heap

every_size = pytest.mark.parametrize("size", [4_000, 40_000, 400_000])


@every_size
def test_wire_and_flash(tmp_path, size):
    with rig(tmp_path, size) as bench:
        assert 0.97 * size < bench.size <= size
        load = bench.load()
        assert load.commands == ["info", "whose", "splice"]
        assert load.wire_bytes <= 1.2 * bench.size

        read, wrote_to_disk = bench.read()
        assert (read.round_trips, read.erased, read.programmed) == (1, [], 0)
        assert read.wire_bytes <= 94 and not wrote_to_disk

        for update, extra_erases in bench.updates(40 if size < 100_000 else 3):
            assert update.commands == ["info", "patch"] and update.round_trips == 2
            assert update.wire_bytes <= 338 and extra_erases <= 2
            assert update.modelled_seconds <= 0.9 or size > 40_000


@every_size
def test_heap(tmp_path, size):
    assert works_in_heap(tmp_path, size, 42)


def test_heap_of_a_program_that_updates_and_serves(tmp_path):
    assert works_in_heap(tmp_path, 4_000, 48, "update_and_serve.py")


def test_heap_of_code_that_the_board_has_to_compile(tmp_path):
    assert works_in_heap(tmp_path, 4_000, 45, is_compiled=False)
