"""A write that is broken off leaves the store wholly old or wholly new."""

import itertools
import json
import sys

import pytest

import relations_store
from relations_sim import SimulatedBoard
from tests.support.micropython import run_script

REQUESTS = ["patch", "load", "first-load", "claim"]


@pytest.mark.parametrize("request_name", REQUESTS)
def test_power_cut_at_every_erase_and_program_of_littlefs(request_name):
    outcomes = json.loads(run_script("cuts.py", "power", "littlefs", request_name))
    assert outcomes["old"] > 10 and outcomes["new"] > 0 and outcomes["erases"] > 0
    assert outcomes["compactions"] or request_name == "first-load"


@pytest.mark.parametrize("request_name", REQUESTS)
def test_power_cut_at_every_sector_of_fat(request_name):
    outcomes = json.loads(run_script("cuts.py", "power", "fat", request_name))
    assert outcomes["old"] > 0 and outcomes["new"] > 0


@pytest.mark.parametrize("request_name", REQUESTS)
@pytest.mark.parametrize("file_system", ["littlefs", "fat"])
@pytest.mark.parametrize("fault", ["ctrl-c", "memory"])
def test_an_exception_around_every_file_operation(fault, file_system, request_name):
    outcomes = json.loads(run_script("cuts.py", fault, file_system, request_name))
    assert outcomes["old"] > 0 and outcomes["new"] > 0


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
