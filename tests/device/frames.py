"""Talks to a board frame by frame, without the host's link."""

import itertools
from hashlib import sha256

from relations_mcp.model.store import Version
from relations_store import framing

FLASH = 256 * 1024
STORE = Version.of({"owner": {"likes": ["雨"], "closeness": 0.07}, "self": {}})

_requests = itertools.count(1)


def revision(data):
    return sha256(data).hexdigest()[:16].encode()


def prefix(name):
    return b"for " + revision(name.encode()) + b" "


def answer_to(port, line, ending=b"\n", count=1):
    port.write(line)
    text = b""
    while text.count(ending) < count:
        text += port.read()
    return text


def frame(index, mark, data, request=b"00beef"):
    return framing.encode(framing.REQUEST, request, index, mark, data)


def whole(data, to=b""):
    """The frames of a splice that brings a short file."""
    return b"+%ssplice - %s %d" % (to, revision(data), len(data)), b"+:" + data, b"="


def talk(port, *frames):
    """Frames and answers are a mark and a payload. Of an error only the code is kept."""
    request, answers = b"%06x" % next(_requests), []
    for index, sent in enumerate(frames):
        port.write(frame(index, sent[:1], sent[1:], request))
        answer = text = b""
        while answer in (b"", b"*"):
            while b"\n" not in text:
                text += port.read()
            line, text = text.split(b"\n", 1)
            mark, data = framing.decode(framing.REPLY, line)[2:]
            answer += mark + (data.split()[0] if mark == b"!" else data)
        answers.append(answer)
    return answers
