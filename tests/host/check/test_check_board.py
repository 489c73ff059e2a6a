"""`relations check-board` passes right boards, and leaves their memories alone."""

import itertools

import pytest
from click.testing import CliRunner

from relations_check import run
from relations_mcp.board.client import Board
from relations_mcp.board.errors import BoardError
from relations_mcp.board.link import Link
from relations_mcp.board.port import InProcessPort
from relations_mcp.cli.board_commands import check_board
from relations_mcp.model.board_state import Pairing
from relations_mcp.model.errors import RelationsError
from relations_mcp.model.store import Version
from relations_sim import SimulatedBoard
from relations_store import characters
from tests.support.check import MEMORY, files_of, household, verdicts
from tests.support.micropython import ROOT, FlashBoard, blank_image
from tests.support.stores import fill
from tests.support.wire import Wire


def invoke(home, *words, input=None):
    return CliRunner().invoke(check_board, words, env=home.env, input=input)


def test_the_simulator_passes_every_check(tmp_path):
    board = household(tmp_path)
    before = files_of(board)
    report = run.check_board(InProcessPort(board))
    assert set(verdicts(report).values()) == {"ok"} and len(report.findings) > 30
    assert files_of(board) == before


def test_real_micropython_passes_in_a_small_heap(tmp_path):
    with FlashBoard(blank_image(tmp_path / "flash", 256 * 1024), 48) as port:
        board = Board(Link(port))
        board.claim("petit")
        fill(board, Version.of(MEMORY))
        before = board.info()
        report = run.check_board(port)
        assert set(verdicts(report).values()) == {"ok"}
        assert report.about.firmware.startswith("micropython") and report.about.free_heap > 0
        assert Board(Link(port)).info() == before


@pytest.mark.parametrize("data", [None, b"{}", b'{"a": 1}\r\n', b"\xff", b'{\n  "a": 1\n}'])
def test_a_blank_or_odd_store_fails_nothing(tmp_path, data):
    board = SimulatedBoard(tmp_path)
    if data:
        board.file.write_bytes(data)
    before = files_of(board)
    assert run.check_board(InProcessPort(board)).failures == []
    assert files_of(board) == before


def test_a_full_flash_is_no_failure(tmp_path):
    board = household(tmp_path)
    board.capacity = sum(map(len, files_of(board).values())) + 10
    found = verdicts(run.check_board(InProcessPort(board)))
    assert found["for: a scratch store"] == "skipped"
    assert "FAILED" not in found.values()


def test_at_every_frame_the_memories_are_as_they_were(tmp_path):
    """A host that is killed sends no more, so the board stays as one of these frames left it."""
    board = household(tmp_path)
    before, names, frames = files_of(board), characters(str(tmp_path)), []

    def compare(frame):
        frames.append(frame)
        assert before.items() <= files_of(board).items()
        assert characters(str(tmp_path)) == names

    class Watched(InProcessPort):
        def write(self, data):
            super().write(data)
            compare(data)

    assert run.check_board(Watched(board)).failures == []
    assert len(frames) > 100


@pytest.mark.parametrize("stop", [BoardError("no-port", "unplugged"), KeyboardInterrupt()])
def test_what_an_interrupted_check_leaves_goes_with_the_next(tmp_path, stop):
    board = household(tmp_path)
    before, left_files = files_of(board), False
    for last in itertools.count(40, 47):
        port, sent = InProcessPort(board), itertools.count()

        def write(data, last=last, sent=sent):
            number = next(sent)
            if number == last or (number > last and isinstance(stop, BoardError)):
                raise stop
            board.feed(data)

        port.write = write
        try:
            assert run.check_board(port).failures == []
            break
        except type(stop):
            board.reboot()
            left_files |= files_of(board) != before
    assert files_of(board) == before and left_files == isinstance(stop, BoardError)


def test_a_programs_write_is_never_undone(tmp_path):
    board = household(tmp_path)
    port, written = InProcessPort(board), []

    def write(data):
        board.feed(data)
        if b"splice 0123" in data:
            written.append(board.store.update("owner", likes=["from the board"]))

    port.write = write
    report = run.check_board(port)
    assert written and "from the board" in board.store.get("owner", "likes")
    assert ["program" in finding.reason for finding in report.failures] == [True]


def test_a_uart_that_overruns_and_loses_frames_fails_nothing(tmp_path, clock):
    wire, count = Wire(household(tmp_path), clock), itertools.count()
    wire.to_board = lambda data: data[:259] if next(count) % 50 else b""
    report = run.check_board(wire)
    assert report.failures == [] and report.resends > 5
    info = report.timings["info"]
    assert 0 < info.measured_seconds < info.modelled_seconds  # this line has no CPU to wait for


def test_the_report_has_times_and_no_stored_text(home, tmp_path, monkeypatch):
    port = InProcessPort(household(tmp_path / "flash"))
    monkeypatch.setattr("relations_mcp.cli.board_commands.open_port", lambda *_: port)
    result = invoke(home, "--port", "sim", "--yes")
    assert result.exit_code == 0 and "The board keeps the protocol" in result.output
    for part in ("Firmware: cpython", "Free heap", "measured   modelled", "patch, ", "fill, "):
        assert part in result.output
    assert "秘" not in result.output and "sora" not in result.output


def test_it_asks_first_and_creates_nothing(home):
    refused = invoke(home, "--port", "/dev/no-such-port", input="n\n")
    assert str(refused.exception) == "Nothing was checked."
    assert invoke(home, "--port", "sim", input="y\n").exit_code == 0
    assert not home.folder.exists()


def test_a_failure_gives_exit_status_1(home, monkeypatch):
    monkeypatch.setattr("relations_store.reads.crc32", lambda data, checksum: 0)
    result = invoke(home, "--port", "sim", "--yes")
    assert result.exit_code == 1 and "FAILED  sums: the sums are wrong" in result.output


def test_without_a_port_it_takes_the_paired_board(home):
    result = invoke(home, "--yes")
    assert isinstance(result.exception, RelationsError) and "--port" in str(result.exception)
    home.relations.pair(Pairing("sim"))
    assert "Check the board on sim?" in invoke(home, input="y\n").output


def test_over_a_pty_on_real_micropython(home, virtual_board):
    virtual_board.mpremote("mip", "install", str(ROOT / "device" / "package.json"))
    virtual_board.put("main.py", "import relations_store\nrelations_store.serve()\n")
    virtual_board.press_reset()
    result = invoke(home, "--port", virtual_board.port, "--yes")
    assert result.exit_code == 0 and "Firmware: micropython" in result.output, result.output
