"""`relations check-board` catches a board with one line of its code changed."""

import importlib.util
import sys

import pytest

from relations_check import run
from tests.support.check import files_of, household
from tests.support.micropython import ROOT
from tests.support.wire import Wire

# The file, its right and wrong text, and the start of a check that must fail.
ANY_BOARD = [
    ("framing", ' or line[-9:] != b"$%08x" % crc32(body)', "", "a damaged frame"),
    ("framing", " or line[:2] != direction", "", "a damaged frame"),
    ("framing", "MAX_FRAME = 240", "MAX_FRAME = 300", ""),
    ("framing", "byte == 10 or byte == 13", "byte == 10", "junk before"),
    ("framing", "if byte == 35:", "if byte == 35 and not size:", "junk before"),
    ("framing", 'b"%#$|~"', 'b"%#|~"', ""),
    ("framing", "MAX_MESSAGE = 4096", "MAX_MESSAGE = 2048", "a request in several"),
    ("framing", "MAX_MESSAGE = 4096", "MAX_MESSAGE = 9999", "a request in several"),
    ("server", "return  # a straggler", "pass", "an earlier frame"),
    ("server", "if line != self._last[0]:", "if True:", "a repeated frame"),
    ("server", 'self._send(encode(REPLY, request, index, WAIT, b""))', "pass", ""),
    ("server", " or index != self._index + 1", "", "errors: sequence"),
    ("server", "line[:2] == TYPED", "False", "a request typed"),
    ("commands", "store.size(), store.free()", "store.size() + 1, store.free()", ""),
    ("commands", 'b"%d " % PROTOCOL', 'b"2 "', "every store"),
    ("commands", "reply = _about()", 'reply = b"?"', "about"),
    ("commands", '"missing"', '"syntax"', "read of a target"),
    ("commands", "at += size", "at += size + 1", ""),
    ("files", "revision != ANY and revision != self.revision()", "False", "errors: stale"),
    ("files", "after != ANY and after != revision", "False", "patch: stale"),
    ("files", "if size > self.free():", "if False:", "errors: stale and full"),
    ("files", "flash.remove(draft.temp)", "draft.commit()", "patch: "),
    ("layout", '[b",", add] if add', '[b",", add + add] if add', "patch: "),
    ("layout", "for item in remove:", "for item in []:", "patch: "),
    ("layout", "value = [edit]", "value = [span]", "patch: "),
    (
        "patch",
        "patch[target] = (offset, fields)",
        "patch[target] = (offset, fields or {})",
        "patch: ",
    ),
    ("patch", "if target in patch:", "if False:", "errors: command"),
]
NEW_BOARD = [
    ("commands", "store = store.sibling(_hexadecimal(key))", "pass", "for"),
    ("commands", "crc32(block, checksum)", "crc32(block)[0]", "sums"),
    ("commands", "26 * int(step)", "99 * int(step)", "sums"),
    ("commands", "int(start) + int(size), store", "int(size), store", "slice"),
    ("commands", 'b"\\n".join(map(quote', 'b" ".join(map(quote', "every store"),
    (
        "commands",
        "start, at = at + skip, at + skip + size",
        "start, at = skip, skip + size",
        "splice",
    ),
    ("commands", 'b"%d" % held', 'b"0"', "splice: going on"),
    ("commands", 'if b"," in words:', "if False:", "splice"),
    ("commands", "        store.discard()\n", "", "discard"),
    ("commands", "store.claim(character)", "store.claim(character[:200])", "claim"),
    ("files", "self.discard(draft.temp)", "pass", "discard"),
    ("files", "(board or hexlify(os.urandom(4)))", "hexlify(os.urandom(4))", "claim"),
    ("files", "hexlify(os.urandom(4))", 'b"00000000"', "claim"),
    ("files", "if self.key and not character:", "if False:", "for: claim"),
    ("framing", "if is_plain(data):", "if True:", "load: any bytes"),
    ("layout", "if not self._is_checked:", "if False:", "patch: with -"),
    ("layout", "offset * self._is_checked", "offset", "patch: with -"),
    ("layout", 'b"[]" if depth == 2', 'b"[ ]" if depth == 2', "patch: "),
]
FORMAT_1 = (
    "commands",
    '    if data.startswith(b"for "):',
    '    if data.split(b" ")[0] in b"for characters owner sums slice splice discard".split():\n'
    '        data = b"?"\n'
    '    if data.startswith(b"for "):',
)


class BrokenBoard:
    """A private copy of the board's code, so that the host's framing stays right."""

    def __init__(self, folder, flash, edits):
        for path in (ROOT / "device" / "relations_store").glob("*.py"):
            text = path.read_text("utf-8")
            for name, right, wrong in edits:
                if name == path.stem:
                    assert right in text
                    text = text.replace(right, wrong)
            (folder / path.name).write_text(text, "utf-8")
        spec = importlib.util.spec_from_file_location("broken", folder / "__init__.py")
        package = sys.modules["broken"] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(package)
        finally:
            for name in [name for name in sys.modules if name.split(".")[0] == "broken"]:
                del sys.modules[name]
        store = type("Small", (package.Store,), {"free": lambda self: 10**6})(str(flash))
        self._reader = package.framing.LineReader()
        self._server = package.server.Server(store, lambda data: self.on_output(data))

    def feed(self, data):
        for byte in data:
            if line := self._reader.push(byte):
                self._server.answer(line)


@pytest.mark.parametrize(
    ("fault", "is_format_1"),
    [(fault, False) for fault in ANY_BOARD + NEW_BOARD] + [(fault, True) for fault in ANY_BOARD],
    ids=lambda value: " ".join(value[:3]) if isinstance(value, tuple) else str(value),
)
def test_it_is_caught_and_loses_no_memory(tmp_path, clock, fault, is_format_1):
    flash = tmp_path / "flash"
    simulator = household(flash)
    before = files_of(simulator)
    board = BrokenBoard(tmp_path, flash, [fault[:3], *[FORMAT_1] * is_format_1])
    report = run.check_board(Wire(board, clock))
    assert any(finding.check.startswith(fault[3]) for finding in report.failures), report.failures
    assert before.items() <= files_of(simulator).items()
    assert "秘" not in str(report)


@pytest.mark.parametrize("is_format_1", [False, True])
def test_the_copy_passes_while_it_is_whole(tmp_path, clock, is_format_1):
    household(tmp_path / "flash")
    board = BrokenBoard(tmp_path, tmp_path / "flash", [FORMAT_1] * is_format_1)
    report = run.check_board(Wire(board, clock))
    assert (report.failures, report.is_in_place) == ([], is_format_1)


def test_a_board_that_falls_silent_ends_the_check(tmp_path, clock):
    wire = Wire(household(tmp_path), clock)

    def hang_at_sums(data):
        if b" sums " in data:
            wire.to_board = lambda data: b""
        return b"" if b" sums " in data else data

    wire.to_board = hang_at_sums
    assert str(run.check_board(wire).findings[-1]) == "FAILED  sums: a frame got no intact answer"
