"""What docs/internals/protocol.md shows is what a board says."""

import re
from zlib import crc32

from tests.device.frames import answer_to
from tests.support.micropython import ROOT

PAGE = (ROOT / "docs" / "internals" / "protocol.md").read_bytes()


def test_the_terminal_session(port):
    session = re.search(rb"```console\n(#:.*?)```", PAGE, re.DOTALL)[1]
    for typed, shown in re.findall(rb"^(#:.*)\n((?:[^#].*\n)+)", session, re.MULTILINE):
        answer = answer_to(port, typed + b"\r", b"\r\n", shown.count(b"\n"))
        assert answer == shown.replace(b"\n", b"\r\n")


def test_the_checksums_are_zlibs():
    frames = re.findall(rb"^(#[<>].*)\$(.*)$", PAGE, re.MULTILINE)
    assert len(frames) > 40
    assert [b"%08x" % crc32(body) for body, _ in frames] == [checksum for _, checksum in frames]


def test_the_conversation(port):
    def without_id_and_free_flash(text):
        return re.sub(rb"=1 [0-9a-f]{8} (\w+ \d+) \d+ (\w+)\$\w+", rb"=1 \1 \2", text)

    turns = re.findall(rb"^(#>.*\n)((?:#<.*\n)+)", PAGE, re.MULTILINE)
    assert len(turns) == PAGE.count(b"\n#>") > 15
    for sent, shown in turns:
        answer = answer_to(port, sent, count=shown.count(b"\n"))
        assert without_id_and_free_flash(answer) == without_id_and_free_flash(shown)
