"""`relations check-board` catches a board with one line of its code changed."""

import importlib.util
import sys

import pytest

from relations_check import run
from tests.support.check import files_of, household
from tests.support.micropython import ROOT
from tests.support.wire import Wire

# The file, its right and wrong text, and the start of a check that must fail.
FAULTS = [
    ("framing", 'line[-_TAIL_SIZE:] != b"$%08x" % crc32(body)', "False", "a damaged frame"),
    ("framing", "not line.startswith(direction)", "False", "a damaged frame"),
    ("framing", "MAX_FRAME = 240", "MAX_FRAME = 300", ""),
    ("framing", "byte == 0x0A or byte == 0x0D", "byte == 0x0A", "junk before"),
    ("framing", "if byte == 0x23:", "if byte == 0x23 and not size:", "junk before"),
    ("framing", 'b"%#$|~"', 'b"%#|~"', ""),
    ("framing", "MAX_MESSAGE = 4096", "MAX_MESSAGE = 2048", "a request in several"),
    ("framing", "MAX_MESSAGE = 4096", "MAX_MESSAGE = 9999", "a request in several"),
    ("server", "return  # a straggler", "pass", "an earlier frame"),
    ("server", "elif line == self._line:", "elif False:", "a repeated frame"),
    ("server", 'self._send(encode(REPLY, request, index, WAIT, b""))', "pass", ""),
    ("server", " or index != self._index + 1", "", "errors: sequence"),
    ("server", "line.startswith(TYPED)", "False", "a request typed"),
    ("commands", "store.size(), store.free()", "store.size() + 1, store.free()", ""),
    ("commands", "str(PROTOCOL)", '"2"', "every store"),
    ("identity", "reply(_about())", 'reply(b"?")', "about"),
    ("reads", '"missing"', '"syntax"', "read of a target"),
    ("reads", "at += size", "at += size + 1", ""),
    ("files", "revision != ANY and revision != self.revision()", "False", "errors: stale"),
    ("files", "after != ANY and after != revision", "False", "patch: stale"),
    ("files", "if size > self.free():", "if False:", "errors: stale and full"),
    ("files", "flash.remove(draft.temp)", "draft.commit()", "patch: "),
    ("plan", '[b",", fresh]', '[b",", fresh + fresh]', "patch: "),
    ("plan", "for item in edit.remove:", "for item in []:", "patch: "),
    ("plan", "entry.put(field, span, [edit])", "entry.put(field, span, [span])", "patch: "),
    ("patch", "] = TargetEdit(offset, fields)", "] = TargetEdit(offset, fields or {})", "patch: "),
    ("patch", "if target in patch:", "if False:", "errors: command"),
    ("commands", "store = store.sibling(hexadecimal(key))", "pass", "for"),
    ("identity", 'b"\\n".join(map(quote', 'b" ".join(map(quote', "every store"),
    ("identity", "store.claim(character)", "store.claim(character[:200])", "claim"),
    ("commands", "reply(store.owner())", "reply(store.owner()[1:])", "whose"),
    ("reads", "crc32(block, checksum)", "crc32(block)[0]", "sums"),
    ("reads", "_MAX_SUMS = 26", "_MAX_SUMS = 99", "sums"),
    ("reads", "int(start) + int(size), store", "int(size), store", "slice"),
    ("splice", "start = at + skip", "start = skip", "splice"),
    ("splice", 'b"%d" % held', 'b"0"', "splice: going on"),
    ("splice", 'if b"," in words:', "if False:", "splice"),
    ("commands", "    store.discard()\n", "", "discard"),
    ("files", "self.discard(keep=draft.temp)", "pass", "discard"),
    ("files", "(int(board[-2:], 16) + 1)", "int(board[-2:], 16)", "claim"),
    ("files", "hexlify(os.urandom(4))", 'b"00000000"', "claim"),
    ("files", "if self.key and not character:", "if False:", "for: claim"),
    ("framing", "if is_plain(data):", "if True:", "splice: a whole"),
    ("plan", "edit.add if self.is_checked", "edit.add if True", "patch: with -"),
    ("plan", "edit.offset if self.is_checked", "edit.offset if True", "patch: with -"),
    ("plan", "return [self.brackets]", 'return [self.brackets.replace(b"[", b"[ ")]', "patch: "),
]


@pytest.fixture(autouse=True)
def forget_the_copy():
    yield
    for name in [name for name in sys.modules if name.split(".")[0] == "broken"]:
        del sys.modules[name]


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
        package = importlib.util.module_from_spec(spec)
        sys.modules["broken"] = package
        spec.loader.exec_module(package)
        store = type("Small", (package.Store,), {"free": lambda self: 10**6})(str(flash))
        self._reader = package.framing.LineReader()
        self._server = package.server.Server(store, lambda data: self.on_output(data))

    def feed(self, data):
        for byte in data:
            if line := self._reader.push(byte):
                self._server.answer(line)


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: " ".join(fault[:3]))
def test_it_is_caught_and_loses_no_memory(tmp_path, clock, fault):
    flash = tmp_path / "flash"
    simulator = household(flash)
    before = files_of(simulator)
    board = BrokenBoard(tmp_path, flash, [fault[:3]])
    report = run.check_board(Wire(board, clock))
    assert any(finding.check.startswith(fault[3]) for finding in report.failures), report.failures
    assert before.items() <= files_of(simulator).items()
    assert "秘" not in str(report)


def test_the_copy_passes_while_it_is_whole(tmp_path, clock):
    household(tmp_path / "flash")
    board = BrokenBoard(tmp_path, tmp_path / "flash", [])
    report = run.check_board(Wire(board, clock))
    assert report.failures == []


def test_a_board_that_falls_silent_ends_the_check(tmp_path, clock):
    wire = Wire(household(tmp_path), clock)

    def hang_at_sums(data):
        if b" sums " in data:
            wire.to_board = lambda data: b""
        return b"" if b" sums " in data else data

    wire.to_board = hang_at_sums
    assert str(run.check_board(wire).findings[-1]) == "FAILED  sums: a frame got no intact answer"
