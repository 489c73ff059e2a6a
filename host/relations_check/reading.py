"""Checks of frames, of reading and of malformed requests. None of them changes the store.

A check's docstring is its line in the report.
"""

import json
import re
from zlib import crc32

from relations_store import framing
from relations_store.framing import END, MAX_MESSAGE, MORE

from .checked_store import (
    ABSENT,
    WRONG,
    CheckedStore,
    refused,
    revision,
    succeeded,
    text_of,
)
from .probe import CheckError, require


def info(store: CheckedStore) -> None:
    """info, and read of the whole file"""
    with store.timed("info"):
        store.info()
    store.is_unchanged("the revision or the size is not that of the bytes read")
    with store.timed(f"read, {len(store.data):,} bytes"):
        require(store.reply(b"read") == store.data, "`read` gave other bytes than the file's")


def about(store: CheckedStore) -> None:
    """about"""
    require(re.match(rb"\d+ \S", store.reply(b"about")), "the reply is malformed")


def read_parts(store: CheckedStore) -> None:
    """read of a target and of a field"""
    entries = json.loads(store.data)
    refused(store.ask(b"read " + ABSENT), "missing", "an unknown target")
    for target in list(entries)[-2:]:
        entry = entries[target]
        request = b"read " + text_of(target)
        wanted = text_of(entry).replace(b"\n", b"\n  ")
        require(store.reply(request) == wanted, "a target's text is wrong")
        refused(store.ask(request + b" " + ABSENT), "missing", "an unknown field")
        for name in list(entry)[:8]:
            wanted = text_of(entry[name]).replace(b"\n", b"\n    ")
            require(
                store.reply(request + b" " + text_of(name)) == wanted, "a field's text is wrong"
            )


def long_requests(store: CheckedStore) -> None:
    """a request in several frames, up to its limit"""
    for size in (300, MAX_MESSAGE - len(store.prefix)):
        answer = store.ask(b"info".ljust(size))
        require(store.now in succeeded(answer, f"a request of {size:,} bytes"), "a wrong reply")
    refused(store.ask(b"info".ljust(MAX_MESSAGE + 1)), "limit", "a request of 4,097 bytes")


def malformed_requests(store: CheckedStore) -> None:
    """errors: command and syntax"""
    refused(store.ask(b"no-such-command"), "command", "an unknown command")
    refused(store.ask(b"read unquoted"), "syntax", "a name without quotes")
    for what, edits in {
        "an edit before any target": b"clear " + ABSENT,
        "an open string": b"drop " + ABSENT[:-1],
        "an unknown escape": b'drop "check-board: \\q"',
        "a raw line end in a string": b'drop "check-board: \n"',
        "a target named twice": b"drop " + ABSENT + b" drop " + ABSENT,
    }.items():
        refused(store.patch(store.now, store.now, edits), "syntax", what)


def refused_headers(store: CheckedStore) -> None:
    """errors: stale and full, at the header of a splice"""
    for code, before, size in (("stale", WRONG, 2), ("full", store.now, 2**30 - 1)):
        store.refuses(store.begin_splice(before, store.now, size), code, "the header")


def sequence(store: CheckedStore) -> None:
    """errors: sequence; another id abandons a request"""
    probe = store.probe
    probe.begin()
    probe.index = 3
    refused(probe.send(END, b"info"), "sequence", "a frame without its start")
    probe.begin()
    probe.send(MORE, b"in")
    rest = probe.frame(END, b"fo")
    store.info()
    refused(probe.exchange(rest), "sequence", "the end of an abandoned request")
    probe.begin()
    probe.send(MORE, b"in")
    probe.index += 1
    refused(probe.send(END, b"fo"), "sequence", "a frame after a gap")


def repeats(store: CheckedStore) -> None:
    """a repeated frame is answered again, and taken once"""
    probe = store.probe
    probe.begin()
    for mark, data in ((MORE, store.prefix + b"r"), (MORE, b"e"), (END, b"ad"), (MORE, b"")):
        line = probe.frame(mark, data)
        first = probe.exchange(line)
        again = probe.exchange(line)
        succeeded(first, "a request whose frames came twice")
        require((first.mark, first.data) == (again.mark, again.data), "it got another answer")
        if first.mark == END:
            break


def stragglers(store: CheckedStore) -> None:
    """an earlier frame of the request is ignored"""
    probe = store.probe
    probe.begin()
    lines = [probe.frame(MORE, letter) for letter in (b"i", b"n", b"f")]
    for line in lines:
        probe.exchange(line)
    answer = probe.exchange(lines[0] + lines[1] + probe.frame(END, b"o"))
    require(not {(probe.request, 0), (probe.request, 1)} & set(probe.heard), "it was answered")
    succeeded(answer, "the request")


def damaged_frames(store: CheckedStore) -> None:
    """a damaged frame is ignored"""
    probe = store.probe

    def signed(body: bytes) -> bytes:
        return body + b"$%08x\n" % crc32(body)

    probe.begin()
    ignored = probe.request
    whole = probe.frame(END, b"info")
    for what, line in {
        "a wrong checksum": whole.replace(b"info", b"infO"),
        "no checksum": whole[:-10] + b"\n",
        "the wrong direction": signed(b"#<" + whole[2:-10]),
        "more than 240 bytes": signed(whole[:-10].ljust(232)),
    }.items():
        probe.begin()
        succeeded(probe.exchange(line + probe.frame(END, b"info")), "the next request")
        require((ignored, 0) not in probe.heard, f"a frame with {what} was answered")


def untidy_lines(store: CheckedStore) -> None:
    """junk before a frame, CR as its end, and needless escapes"""
    probe = store.probe
    for junk, ending in ((b">>> \r\x02", b"\n"), (b"#>3fa2c1 0=half a fr", b"\n"), (b"", b"\r")):
        probe.begin()
        succeeded(probe.exchange(junk + probe.frame(END, b"info")[:-1] + ending), "`info`")
    probe.begin()
    body = probe.frame(END, b"")[:-10] + b"%69n%66o"
    succeeded(probe.exchange(body + b"$%08x\n" % crc32(body)), "an escaped `info`")


def typed_requests(store: CheckedStore) -> None:
    """a request typed at a terminal"""
    lines = store.probe.lines_after(framing.TYPED + store.prefix + b"info\r")
    require(any(store.now in line and b"#<" not in line for line in lines), "it got no answer")


def sums(store: CheckedStore) -> None:
    """sums"""
    size = len(store.data)
    for start, step in ((size // 3, size // 4 + 1), (0, size // 26 + 1)):
        part = store.data[start:]
        with store.timed(f"sums, {len(part):,} bytes", scanned=len(part)):
            answer = store.ask(b"sums %s %d %d %d" % (store.now, start, len(part), step))
        wanted = b"".join(b"%08x" % crc32(part[at : at + step]) for at in range(0, len(part), step))
        require(succeeded(answer, "`sums`") == wanted, "the sums are wrong")
        require(answer.waited, "no `*` came before the answer")
    refused(store.ask(b"sums %s 0 1 1" % WRONG), "stale", "a wrong revision")
    refused(store.ask(b"sums %s 0 27 1" % store.now), "limit", "a request for 27 sums")


def slices(store: CheckedStore) -> None:
    """slice"""
    for start, size in ((0, 1), (7, 900), (max(0, len(store.data) - 5), 99)):
        found = store.reply(b"slice %s %d %d" % (store.now, start, size))
        require(found == store.data[start : start + size], "the bytes are wrong")
    refused(store.ask(b"slice %s 0 1" % WRONG), "stale", "a wrong revision")


def characters(store: CheckedStore) -> None:
    """characters"""
    first = CheckedStore(store.probe).info().character
    names = listed(store)
    require(not first or names[:1] == [first], "the first character is not listed first")
    further = names[1:] if first else names
    for name in further:
        found = CheckedStore(store.probe, b"for %s " % revision(name)).info().character
        require(found == name, "a listed character is not found under its key")


def listed(store: CheckedStore) -> list[bytes]:
    reply = succeeded(store.probe.ask(b"characters"), "`characters`")
    try:
        return [json.loads(line).encode() for line in reply.splitlines()]
    except (ValueError, AttributeError):
        raise CheckError("the reply to `characters` is malformed") from None


CHECKS = (
    info,
    about,
    read_parts,
    long_requests,
    malformed_requests,
    refused_headers,
    sequence,
    repeats,
    stragglers,
    damaged_frames,
    untidy_lines,
    typed_requests,
    sums,
    slices,
    characters,
)
