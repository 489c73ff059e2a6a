"""A write that is broken off leaves the store wholly old or wholly new."""

import itertools
import json
import sys

import pytest

import relations_store
from relations_sim import SimulatedBoard
from tests.support.micropython import run_script

REPEATED = ["patch", "claim", "owner", "splice", "sibling-splice"]
WRITES = [*REPEATED, "first-splice", "resumed-splice"]
WRITES += ["add-sibling", "remove-sibling"]
OTHERS = ["discard", "characters", "sums", "slice"]  # these leave the stores as they were


def cut(fault, file_system, request_name):
    outcomes = json.loads(run_script("cuts.py", fault, file_system, request_name))
    assert outcomes["new"] > 0 and (outcomes["old"] > 0 or request_name in OTHERS)
    assert outcomes["resumed"] > 0 or "splice" not in request_name
    return outcomes


@pytest.mark.parametrize("request_name", [*WRITES, "discard"])
def test_power_cut_at_every_erase_and_program_of_littlefs(request_name):
    outcomes = cut("power", "littlefs", request_name)
    if request_name in REPEATED:
        assert outcomes["old"] > 10 and outcomes["erases"] and outcomes["compactions"]


@pytest.mark.parametrize("request_name", [*WRITES, "discard"])
def test_power_cut_at_every_sector_of_fat(request_name):
    cut("power", "fat", request_name)


@pytest.mark.parametrize("request_name", WRITES + OTHERS)
@pytest.mark.parametrize(
    ("fault", "file_system"), [("ctrl-c", "littlefs"), ("memory", "littlefs"), ("ctrl-c", "fat")]
)
def test_an_exception_around_every_file_operation(fault, file_system, request_name):
    cut(fault, file_system, request_name)


def test_ctrl_c_at_every_line(tmp_path):
    old = b'{\n  "a": {}\n}'
    new = b'{\n  "a": {\n    "likes": [\n      "x"\n    ]\n  }\n}'
    package = relations_store.__path__[0]
    found = set()
    for stop in itertools.count():
        (tmp_path / "relations.json").write_bytes(old)
        board, lines = SimulatedBoard(tmp_path), itertools.count()

        def trace(frame, event, argument, lines=lines, stop=stop):
            is_generator = frame.f_code.co_flags & 0x20  # closing one would swallow the exception
            if event == "line" and not is_generator and next(lines) == stop:
                raise KeyboardInterrupt
            # The reader's thousands of lines only collect the frame.
            is_traced = frame.f_code.co_filename.startswith(package)
            return trace if is_traced and frame.f_code.co_name != "push" else None

        tracer = sys.gettrace()
        sys.settrace(trace)
        try:
            board.feed(b'#:patch - - at "a" add "likes" "x"\n')
            break
        except KeyboardInterrupt:
            pass
        finally:
            sys.settrace(tracer)
        board.reboot()
        found.add(board.file.read_bytes())
        assert [path.name for path in tmp_path.iterdir()] == ["relations.json"]
    assert found == {old, new}
