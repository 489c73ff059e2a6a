"""`sums`, `slice`, `splice` and `discard`, under CPython and on MicroPython."""

from zlib import crc32

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.device.frames import STORE, revision, talk, whole
from tests.support.stores import fill

OLD, BEFORE = STORE.data, STORE.revision.encode()
NEW = OLD.replace("雨".encode(), "雪".encode())
ELSEWHERE = b"0123456789abcdef"


def header(new, before=BEFORE):
    return b"+splice %s %s %d" % (before, revision(new), len(new))


def held(port, new=NEW):
    return int(talk(port, header(new, b"-"))[0].lstrip(b"*+"))


@pytest.mark.parametrize(
    ("start", "size", "step"), [(0, 2600, 100), (7, 1500, 700), (2500, 999, 64), (9999, 5, 1)]
)
def test_sums_and_slices_end_with_the_range_or_the_file(board, port, start, size, step):
    data = bytes(range(200)) * 13
    fill(board, data)
    part, where = data[start : start + size], b"%s %d %d" % (revision(data), start, size)
    sums = b"".join(b"%08x" % crc32(part[at : at + step]) for at in range(0, len(part), step))
    assert talk(port, b"=sums %s %d" % (where, step)) == [b"*=" + sums]
    assert board.link.request(b"slice " + where) == part


@pytest.mark.parametrize(
    ("frames", "code"),
    [
        ([b"=sums %s 0 9 1" % ELSEWHERE], b"stale"),
        ([b"=slice %s 0 9" % ELSEWHERE], b"stale"),
        ([header(NEW, ELSEWHERE)], b"stale"),
        ([b"=sums - 0 27 1"], b"limit"),
        ([b"=sums - -1 9 1"], b"syntax"),
        ([b"=slice - 0"], b"syntax"),
        ([b"+splice - - 9"], b"syntax"),
        ([b"+splice - /../../../../etc 9"], b"syntax"),
        ([b"=for ./../../../../.. info"], b"syntax"),
        ([b"=for 0123456789ABCDEF info"], b"syntax"),
        ([header(NEW), b"+no colon"], b"syntax"),
        ([header(NEW), b"+3:ab"], b"syntax"),
        ([header(NEW), b"+-1,5:"], b"syntax"),
        ([header(NEW), b"+5,-1:"], b"syntax"),
        ([header(NEW), b"+1,%d:" % len(OLD)], b"syntax"),
        ([header(NEW), b"+:" + NEW, b"=owner"], b"syntax"),
        ([header(NEW), b"+:" + OLD, b"="], b"mismatch"),
        ([b"+splice - %s 99999999" % ELSEWHERE], b"full"),
    ],
)
def test_a_refusal_leaves_the_store(board, port, frames, code):
    assert talk(port, *frames)[-1].lstrip(b"*") == b"!" + code
    assert board.read() == OLD


def test_only_a_copy_and_the_end_make_the_host_wait(board, port):
    at = OLD.index("雨".encode())
    frames = [b"+0,%d:" % at, "+:雪".encode(), b"+3,%d:" % (len(OLD) - at - 3), b'="owner"']
    assert talk(port, header(NEW), *frames) == [b"+0", b"*+", b"+", b"*+", b"*="]
    assert board.read() == NEW


PIECES = st.binary(max_size=4) | st.tuples(st.integers(0, len(OLD)), st.integers(0, len(OLD)))


@settings(max_examples=40)
@given(st.lists(st.tuples(st.lists(PIECES, max_size=5), st.binary(max_size=4)), max_size=3))
def test_any_mix_of_text_and_copies(board, port, plan):
    fill(board, STORE)
    new, frames, at = b"", [], 0
    for pieces, rest in plan:
        words, text = [], b""
        for piece in pieces:
            if isinstance(piece, bytes):
                words.append(b"%d" % len(piece))
                new, text = new + piece, text + piece
            else:
                start, end = sorted(piece)
                words.append(b"%d,%d" % (start - at, end - start))
                new, at = new + OLD[start:end], end
        new += rest
        frames.append(b"+" + b" ".join(words) + b":" + text + rest)
    assert talk(port, header(new), *frames, b"=")[-1] == b"*="
    assert board.read() == new


def test_an_abandoned_splice_goes_on_and_counts_copies_from_the_start_again(board, port):
    talk(port, header(NEW), b"+0,10:")
    assert board.read() == OLD
    frames = [b"+10,5:" + NEW[15:], b"="]
    assert talk(port, header(NEW), *frames) == [b"*+10", b"*+", b"*="]
    assert board.read() == NEW


@pytest.mark.parametrize(
    ("frames", "stays"),
    [
        ([b"=discard"], False),
        ([b"=patch - %s" % BEFORE], False),
        ([header(b"{}")], False),
        ([header(NEW), b"="], False),  # a mismatch
        ([b'=patch - - drop "self"'], True),
        ([b"=patch - %s" % ELSEWHERE], True),
        ([b"=for %s discard" % ELSEWHERE], True),
        (whole(b"{}", b"for %s " % ELSEWHERE), True),
    ],
)
def test_what_deletes_a_part(board, port, frames, stays):
    talk(port, header(NEW), b"+0,10:")
    talk(port, *frames)
    assert held(port) == (10 if stays else 0)
