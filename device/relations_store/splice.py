"""The `splice` command writes a new file over many frames. Each goes to flash as it arrives."""

import json

from . import flash
from .flash import StoreError
from .framing import MORE, WAIT
from .words import hexadecimal, string, tokens

if False:  # for type checkers
    from .commands import Exchange, Report
    from .store import Store


def run(store: "Store", header: bytes, report: "Report") -> "Exchange":
    """The frames after the header build the new file from new text and stretches of the old one.

    What has been written is kept as a part, so that the host can go on from there in a later call.
    """
    _, before, after, size = header.split()
    suffix = "." + hexadecimal(after) + ".part"
    held = flash.size_of(store.path + suffix)  # bytes, from an earlier call
    if held:
        yield WAIT, b""  # the part has to be read for its checksum
    store.expect(before)
    before = store.revision()  # even if any will do, all copies must come from one file
    store.discard(keep=store.path + suffix)
    with store.begin(store.path, suffix, int(size) - held) as draft:
        at = 0
        mark, data = yield MORE, b"%d" % held
        while mark == MORE:
            # `0,51 3 6,120:tea` copies 51 bytes, writes `tea`, skips 6 bytes and copies 120.
            words, text = data.split(b":", 1)
            if b"," in words:  # there is a copy, which may be long
                yield WAIT, b""
            store.expect(before)
            at = _splice_frame(store, draft, at, words, text)
            mark, data = yield MORE, b""
        targets = [json.loads(string(word)) for word in tokens([data])]
        yield WAIT, b""
        _finish(store, draft, before, after)
    report(store, targets)


def _splice_frame(store: "Store", draft: flash.Draft, at: int, words: bytes, text: bytes) -> int:
    """A word is `SIZE`, to take that much of `text`, or `SKIP,SIZE`, to copy from the old file.

    `at` is where the last copy ended in the old file, and so is the result.
    """
    with flash.reader(store.path) as file:
        for word in words.split():
            if word.isdigit() and int(word) <= len(text):
                size = int(word)
                draft.write(text[:size])
                text = text[size:]
            else:
                skip, size = map(int, word.split(b","))
                start = at + skip
                at = start + size
                if not 0 <= start <= at <= store.size():
                    raise StoreError("syntax", "a copy lies outside the file")
                draft.copy(file, range(start, at))
    draft.write(text)
    return at


def _finish(store: "Store", draft: flash.Draft, before: bytes, after: bytes) -> None:
    store.forget_revision()  # a program has had time to write
    store.expect(before)
    draft.write(b"")  # raises if another write has broken this one off
    store.commit(draft, after)
