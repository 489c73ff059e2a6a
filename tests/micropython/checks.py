"""Checks of the board's API and framing that run under both interpreters: checks.py NAME."""

import gc
import os
import random
import sys

from relations_store import Store, StoreError, framing
from relations_store.server import Server


def raises(kind, function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except kind as error:
        return error
    raise AssertionError("expected " + repr(kind))


def put(text):
    with open("relations.json", "wb") as file:
        file.write(text.encode())


def text():
    with open("relations.json", "rb") as file:
        return file.read().decode()


def check_update_writes_the_hosts_layout():
    store = Store()
    store.update("owner", likes=["雨", '"引用"\n😀'])
    store.update("owner", closeness=0.5)
    assert text() == (
        '{\n  "owner": {\n    "likes": [\n      "雨",\n      "\\"引用\\"\\n😀"\n    ],\n'
        '    "closeness": 0.5\n  }\n}'
    )


def check_get_reads_a_target_or_a_field():
    store = Store()
    assert store.get("owner") is None
    store.update("owner", likes="猫", feeling="安心")
    store.update("self", notes="")
    assert store.get("owner") == {"likes": ["猫"], "feeling": "安心"}
    assert store.get("owner", "likes") == ["猫"]
    assert store.get("self", "notes") == ""
    assert store.get("self", "likes") is None


def check_update_skips_duplicates_and_removes_first():
    store = Store()
    store.update("owner", likes=["a", "b", "a"], dislikes=["c"])
    store.update("owner", remove=["a", "c", "absent"], likes=["b", "a"])
    assert store.get("owner") == {"likes": ["b", "a"], "dislikes": []}


def check_update_refuses_bad_values():
    store = Store()
    store.update("owner", likes=["a"])
    before = text()
    for bad in (
        {"closeness": float("nan")},
        {"closeness": True},
        {"closeness": 2},
        {"dislike": ["x"]},
        {"likes": [1]},
        {"notes": "x" * 16385},
    ):
        raises(ValueError, store.update, "owner", **bad)
    raises(ValueError, store.update, " ", likes=["a"])
    raises(ValueError, store.update, "x" * 129, likes=["a"])
    assert text() == before


def check_another_layout_is_refused_whole():
    for foreign in (
        '{"owner": {"likes": ["a"]}}',
        '{\r\n  "owner": {}\r\n}',
        '{\n    "owner": {}\n}',
        '{\n  "owner": {"likes": ["a"]}\n}',
        '{\n  "owner": {\n    "likes": ["a"]\n  }\n}',
        '{\n  "owner": {\n    "notes": "a", "feeling": "b"\n  }\n}',
    ):
        put(foreign)
        error = raises(StoreError, Store().update, "owner", likes=["b"], notes="c")
        assert (error.args[0], text()) == ("layout", foreign)


def check_a_new_file_gives_the_board_a_new_id():
    store = Store()
    store.claim(b"petit")
    store.update("owner", likes=["a"])
    first = store.identity()
    store.update("owner", likes=["b"])
    assert store.identity() == first
    os.remove("relations.json")
    store.update("owner", likes=["c"])
    assert store.identity()[0] != first[0] and store.identity()[1] == b"petit"


def check_a_direct_write_changes_the_revision():
    store = Store()
    store.update("owner", likes=["a"])
    before = store.revision()
    put("{}")
    assert store.revision() != before


def noise(size):
    choices = (
        b"#",
        b"$",
        b"%",
        b"|",
        b"~",
        b"\n",
        b"\n      ",
        b"\r",
        "猫😀".encode(),
        b"#>",
        b"0",
    )
    parts = [
        random.choice(choices) if random.getrandbits(1) else bytes([random.getrandbits(8)])
        for _ in range(size)
    ]
    return b"".join(parts)


def check_any_bytes_cross_in_safe_frames():
    random.seed(1)
    for _ in range(400):
        data = noise(random.randint(0, 200))
        data = data[: framing.fit(data)]
        frame = framing.encode(framing.REQUEST, b"abcdef", 0xFFFFF, framing.MORE, data)
        assert len(frame) <= 240 and frame.count(b"#") == 1 and frame.count(b"$") == 1
        assert min(frame[:-1]) >= 32 and b"\x7f" not in frame and frame.decode()
        assert framing.decode(framing.REQUEST, frame[:-1]) == (b"abcdef", 0xFFFFF, b"+", data)


def check_invalid_utf8_is_escaped():
    for data in (b"\xed\xa0\x80", b"\xc0\x80", b"\xe0\x80\x80", b"\xf4\x90\x80\x80", b"\xe7\x8c"):
        assert max(framing.escape(data)) < 127
    assert framing.escape("猫😀é".encode()) == "猫😀é".encode()


def check_fuzzed_input_changes_nothing():
    random.seed(2)
    store = Store()
    store.update("owner", likes=["a"])
    before = text()
    answers = []
    server, reader = Server(store, answers.append), framing.LineReader()
    starts = (b"", b"patch 1 2 ", b'patch 1 2 at "owner" ', b"read ", b"load ", b"load 1 2 ")
    for number in range(1500):
        data = random.choice(starts) + noise(random.randint(0, 12))
        mark = random.choice((framing.MORE, framing.END, framing.WAIT))
        frame = framing.encode(framing.REQUEST, b"%06x" % (number // 2), number % 2, mark, data)
        for byte in noise(random.randint(0, 20)) + frame:
            line = reader.push(byte)
            if line:
                server.answer(line)
        assert framing.decode(framing.REPLY, answers[-1][:-1])[0] == b"%06x" % (number // 2)
    assert text() == before


def check_an_endless_line_costs_no_memory():
    reader = framing.LineReader()
    reader.push(35)
    gc.collect()
    used = getattr(gc, "mem_alloc", lambda: 0)
    before = used()
    for _ in range(100000):
        assert reader.push(120) is None
    assert used() - before < 256
    assert reader.push(10) is None
    assert [reader.push(byte) for byte in b"junk#ok\n"][-1] == b"#ok"


if __name__ == "__main__":
    globals()[sys.argv[1]]()
