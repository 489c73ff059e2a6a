"""How much of the file the screen reads on its way to the page at rest."""

import io
from unittest import mock

from relations_screen.cards import survey
from relations_screen.screen import Screen
from relations_sim import SimulatedBoard
from relations_sim.m5 import M5, text_on
from relations_store import Store
from tests.screen.pictures import put
from tests.support.stores import sample_store

TARGETS = 150


class Meter:
    """In place of `open`: an unbuffered file, as on a board, that counts what is read of it."""

    def __init__(self):
        self.count = 0

    def __call__(self, path, mode):
        meter = self

        class File(io.FileIO):
            def read(self, size=-1):
                data = super().read(size)
                meter.count += len(data)
                return data

        return File(path)


def passes(folder, size):
    """In times the file: to find the closest, for the whole page, and in the longest step."""
    board = SimulatedBoard(folder)
    friends = {f"friend {number}": {"closeness": number / 1000} for number in range(TARGETS)}
    put(board, sample_store(size) | friends)
    size = board.file.stat().st_size
    m5 = M5("cores3")
    screen = Screen(m5, str(folder))
    with mock.patch("builtins.open", Meter()) as meter:
        assert len(list(survey(Store(str(folder))))) > TARGETS
        steps = [meter.count]
        while not text_on(m5):
            meter.count = 0
            screen.turn(0)
            assert not screen.error
            steps.append(meter.count)
    return steps[0] / size, sum(steps[1:]) / size, max(steps[1:]) / size


def rows(folder, size):
    closest, page, step = passes(folder, size)
    yield "The screen finds the closest: bytes read, against the file", "1 ×", f"{closest:.2f} ×"
    yield "The same for the whole page at rest, with its feelings", "", f"{page:.1f} ×"
    yield "The same for the step that a call may wait for", "", f"{step:.1f} ×"
