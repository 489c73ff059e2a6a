"""Checks of the board's API and framing that run under both interpreters: checks.py NAME."""

import gc
import os
import random
import struct
import sys
from hashlib import sha256

from relations_store import Store, StoreError, characters, framing
from relations_store.flash import revision_of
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
    second = store.identity()
    assert (second[0][:6], second[1]) == (first[0][:6], b"petit")
    assert int(second[0][6:], 16) == (int(first[0][6:], 16) + 1) % 256
    store.write_line("id", b"abcdefff petit")
    put("{}")
    store.update("owner", likes=["d"])
    assert store.identity()[0] == b"abcdef00"


def add_character(name):
    Store().sibling(revision_of(sha256(name.encode())).decode()).claim(name.encode())


def check_each_character_has_a_store_of_its_own():
    assert characters() == []
    Store().claim(b"petit")
    for name in ("そら", "mugi"):
        add_character(name)
    assert characters() == characters(os.getcwd()) == ["petit", "mugi", "そら"]
    for name in characters():
        Store(character=name).update("self", notes=name)
    assert [Store(None, name).get("self", "notes") for name in characters()] == characters()
    assert '"petit"' in text() and Store().get("self", "notes") == "petit"
    before = sorted(os.listdir("."))
    assert raises(StoreError, Store, character="nobody").args[0] == "missing"
    assert sorted(os.listdir(".")) == before


def check_a_write_through_one_store_shows_in_anothers_revision():
    one, other = Store(), Store(".")
    one.update("owner", notes="a")
    before = one.revision()
    other.update("owner", notes="b")  # of the same size, and within the second
    assert one.revision() == other.revision() != before


def check_targets_come_in_file_order():
    store = Store()
    assert list(store.targets()) == []
    ids = ["z", 'a": "b', "\\", "猫" * 128, "\x01" * 128, "a\nb"]
    for target in ids:
        store.update(target, likes=["x"], notes='\n  "y": ')
    assert list(store.targets()) == ids
    for target in store.targets():
        store.update(target, likes=["x"])  # no file is open between the steps


def check_newest_gives_the_end_of_a_list():
    store = Store()
    items = ['%d "\n      "' % n + "長" * (n * 37 % 400) for n in range(30)]
    store.update("owner", likes=items, notes="after")
    for count in range(1, 33):
        assert store.newest("owner", "likes", count) == items[-count:]
    assert store.newest("owner", "likes", 0) == store.newest("owner", "likes", -1) == []
    assert store.newest("owner", "pinned", 3) == store.newest("nobody", "likes", 3) == []


def check_pinned_and_aliases_are_lists():
    store = Store()
    store.update("haru", pinned=["そばアレルギー", "2月生まれ"], aliases=["はる", "H"])
    store.update("haru", remove=["2月生まれ", "H"], pinned="そばアレルギー")
    assert store.get("haru") == {"pinned": ["そばアレルギー"], "aliases": ["はる"]}


def check_private_is_a_list_like_the_others():
    store = Store()
    store.update("haru", private=["a", "b", "c", "a"])
    store.update("haru", remove=["b"], private="c")
    assert store.get("haru") == {"private": ["a", "c"]}
    assert store.newest("haru", "private", 1) == ["c"]


def check_an_item_moves_to_private_and_stays_until_it_is_removed():
    store = Store()
    store.update("haru", likes=["a", "b"], pinned=["a"], aliases=["a"])
    store.update("haru", private=["a", "c"], important=["c"])
    store.update("haru", dislikes=["a"])
    hidden = {"likes": ["b"], "pinned": [], "aliases": ["a"], "private": ["a", "c"]}
    assert store.get("haru") == hidden
    store.update("haru", remove=["c"], likes=["c"])
    assert store.get("haru") == dict(hidden, likes=["b", "c"], private=["a"])


def check_an_item_is_the_same_with_any_until_mark():
    march, april = "歯医者 (until 2027-03-02)", "歯医者 (until 2027-04-01)"
    others = ["歯医者さん", "歯医者 (until spring)", "a 歯医者"]
    store = Store()
    store.update("haru", important=others + [march])
    for change, wanted in (
        ({"important": ["歯医者", march]}, [march]),
        ({"important": [april]}, [april]),
        ({"remove": ["歯医者"], "important": ["歯医者"]}, ["歯医者"]),
        ({"important": [march]}, [march]),
        ({"remove": [april]}, []),
        ({"important": [march]}, [march]),
        ({"private": ["歯医者"]}, []),
    ):
        store.update("haru", **change)
        assert store.get("haru", "important") == others + wanted, change
    assert store.get("haru", "private") == [march]


def check_self_is_nobodys_alias():
    store = Store()
    raises(ValueError, store.update, "haru", aliases=["self"])
    store.update("haru", aliases=["me"])
    put(text().replace('"me"', '"self"'))  # as an earlier release could write
    store.update("self", notes="mine")
    assert store.get("haru") == {"aliases": ["self"]}


def check_an_alias_leads_to_its_target():
    store = Store()
    store.update("self", likes=["はる"])
    store.update("haru", aliases=["x はる", "はる"])
    store.update("はる", likes=["犬"], aliases=["はる"])
    assert list(store.targets()) == ["self", "haru"]
    assert store.get("はる", "likes") == store.newest("はる", "likes", 5) == ["犬"]
    before = text()
    for taken in ("はる", "haru"):
        raises(ValueError, store.update, "self", aliases=[taken])
    assert text() == before
    put(before.replace('"likes"', '"aliases"', 1))
    raises(ValueError, store.update, "はる", likes=["猫"])


def check_closeness_is_exact_in_single_precision():
    store = Store()
    for digits in ["0.%02d" % n for n in range(1, 100) if n % 10] + ["0.5", "0.999999"]:
        (bits,) = struct.unpack("I", struct.pack("f", float(digits)))
        for error in (-2, 0, 2):  # a board's own parsing and multiplying are off by a bit or two
            store.update("a", closeness=struct.unpack("f", struct.pack("I", bits + error))[0])
            assert text() == '{\n  "a": {\n    "closeness": %s\n  }\n}' % digits
    store.update("a", closeness=1)
    assert '"closeness": 1.0\n' in text()
    store.update("a", closeness=0)
    assert '"closeness": 0.0\n' in text()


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


def check_a_value_that_is_true_again_moves_to_the_end():
    store = Store()
    store.update("owner", profile=["場所：家", "at: home", "場所：外", "at: work", "loose"])
    store.update("owner", profile=["場所：家", "at: home", "at: work", "loose"])
    assert store.get("owner", "profile") == [
        "at: home",
        "場所：外",
        "at: work",
        "loose",
        "場所：家",
    ]


def check_a_profile_keeps_what_has_ended():
    store = Store()
    ended, coming = "home: Tokyo (until 2026-03-31)", "work: library (from 2027-04-01)"
    store.update("owner", profile=[ended, coming, "pet: cat"])
    store.update("owner", profile=["home: Tokyo", "pet: cat"])
    assert store.get("owner", "profile") == [ended, coming, "pet: cat", "home: Tokyo"]
    again = "home: Tokyo (until 2028-01-31)"
    store.update("owner", profile=again, private="work: library", remove="pet: cat")
    store.update("owner", profile="work: library")
    assert store.get("owner") == {"profile": [ended, again], "private": [coming]}


def check_the_day_of_an_event_is_part_of_the_fact():
    store = Store()
    visits = ["dentist (on 2027-03-02)", "dentist (on 2027-03-16)"]
    store.update("owner", important=visits + ["job (from 2027-04-01) (until 2027-09-30)"])
    store.update("owner", remove=["dentist", "job"])
    assert store.get("owner", "important") == visits


def check_fuzzed_input_changes_nothing():
    random.seed(2)
    store = Store()
    store.update("owner", likes=["a"])
    before = text()
    answers = []
    server, reader = Server(store, answers.append), framing.LineReader()
    starts = (b"", b"patch 1 2 ", b'patch 1 2 at "owner" ', b"read ", b"splice ", b"splice 1 2 ")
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


def check_fuzzed_arguments_change_nothing():
    random.seed(3)
    store = Store()
    store.claim(b"petit")
    store.update("owner", likes=["a" * 300])
    before, answers = (text(), store.identity()), []
    server, now, wrong = Server(store, answers.append), store.revision(), b"f" * 16
    numbers = (b"0", b"7", b"300", b"-1", b"9" * 30, b"1e3", b"")
    words = numbers + (now, b"-", wrong, b"../../etc/passwd", b'"a"', b'"', b"\xff", b"for")
    commands = (b"sums", b"slice", b"splice", b"for", b"for " + wrong + b" splice", b"characters")
    codes = set()

    def send(request, index, mark, data):
        server.answer(framing.encode(framing.REQUEST, b"%06x" % request, index, mark, data)[:-1])
        answer = framing.decode(framing.REPLY, answers[-1][:-1])
        assert answer[:2] == (b"%06x" % request, index)
        codes.add(answer[3].split()[0] if answer[2] == framing.ERROR else answer[2])

    for request in range(0, 1600, 2):
        arguments = [random.choice(words)] if random.getrandbits(1) else [now]
        arguments += [random.choice(words) for _ in range(random.randint(0, 3))]
        mark = random.choice((framing.MORE, framing.END))
        send(request, 0, mark, b" ".join([random.choice(commands)] + arguments))
        send(request + 1, 0, framing.MORE, b"splice " + now + b" " + wrong + b" 400")
        copy = random.choice(numbers) + random.choice((b",", b" ")) + random.choice(numbers)
        send(request + 1, 1, framing.MORE, copy + b":" + noise(random.randint(0, 9)))
        send(request + 1, 2, framing.END, random.choice(words))
    assert (text(), store.identity()) == before
    assert codes >= {b"+", b"=", b"syntax", b"stale", b"mismatch"} and b"io" not in codes, codes
    store.discard()
    store.sibling(wrong.decode()).discard()
    assert sorted(os.listdir(".")) == ["relations.id", "relations.json"]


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
