"""Files as people save them, as the host copy, as a sibling's file, and to import."""

import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from relations_mcp.intake.parse import UnreadableError, parse
from relations_mcp.storage.files import read_bounded
from tests.support.home import Home, canonical, unstamped

STORE = {"owner": {"likes": ["雨😀", "http://a/*b*/", 'x",]'], "closeness": 0.5}, "self": {}}
TEXT = canonical(STORE).decode()
JAPANESE = '{\n"owner": {"likes": ["コーヒーと表計算"]}}'

READABLE = {
    "BOM": TEXT.encode("utf-8-sig"),
    "UTF-16": TEXT.encode("utf-16"),
    "UTF-16 without BOM": TEXT.encode("utf-16-be"),
    "CRLF": TEXT.replace("\n", "\r\n").encode() + b"\r\n",
    "tabs and escapes": json.dumps(STORE, indent="\t").encode(),
    "one line": json.dumps(STORE, ensure_ascii=False).encode(),
    "comments": ('// "メモ\n' + TEXT.replace("0.5", "0.5 /* was\n0.4, */ // ]")).encode(),
    "trailing commas": TEXT.replace("0.5", "0.5, // x").replace("{}", "{},").encode(),
}
UNREADABLE = {
    "Shift_JIS": (JAPANESE.encode("cp932"), "line 2: the encoding.*--encoding"),
    "EUC-JP": (JAPANESE.encode("euc_jp"), "line 2: the encoding.*--encoding"),
    "ISO-2022-JP": (JAPANESE.encode("iso2022_jp"), "line 2: the encoding.*--encoding"),
    "cut short": (TEXT.encode()[:-5], "line 10.*cut short"),
    "cut in a character": (JAPANESE.encode()[:-6], "line 2.*cut short"),
    "written over": (b'{"self":{}}{"x"', "line 1, column 12: Extra data"),
    "a list": (b"\n[{}]", "line 2: the top level is a list"),
    "a lone surrogate": (b'{"a": "\\ud800"}', "lone surrogate"),
    "a long id": (canonical({"x" * 129: {}}), "limit is 128"),
    "a long string": (canonical({"a": {"notes": "x" * 16385}}), "16 KiB"),
    "deep": (b'{"a":' + b"[" * 16 + b"]" * 16 + b"}", "16 levels"),
    "bottomless": (b'{"a":' + b"[" * 100_000, "16 levels"),
    "large once it is indented": (b'{"a":[' + b"[[]]," * 400_000 + b"0]}", "8 MiB"),
    "large": (b" " * 2**23 + b"{}", "8 MiB"),
}


@pytest.mark.parametrize("name", READABLE)
def test_reads_the_same_as_the_clean_file(home, name):
    sibling, importer = Home(home.folder, "mofu"), Home(home.folder / "other")
    home.write(READABLE[name])
    sibling.write(READABLE[name])
    found = home.get()
    assert found["my_relations"] == found["others_relations"]["mofu"] == STORE
    importer.cli("import", sibling.copy)
    assert home.copy.read_bytes() == importer.copy.read_bytes() == canonical(STORE)


def test_comments_are_kept_aside(home):
    home.write(READABLE["comments"])
    assert "comments" in home.read()
    assert [path.read_bytes() for path in home.set_aside()] == [READABLE["comments"]]


@pytest.mark.parametrize("name", UNREADABLE)
def test_names_the_file_and_the_cause_and_keeps_the_bytes(home, name):
    data, cause = UNREADABLE[name]
    broken = Home(home.folder, "mofu")
    broken.write(data)
    home.update(likes=["雨"])
    found = home.get()
    assert list(found["my_relations"]) == ["owner"]
    assert str(broken.copy) in found["notice"]  # without the cause, which may quote a secret
    for text in (
        broken.refusal("get_relations"),
        home.cli("import", broken.copy, status=1).stderr,
    ):
        with pytest.raises(UnreadableError, match=cause) as error:
            parse(data)
        assert str(broken.copy) in text and str(error.value) in text
    assert broken.copy.read_bytes() == data and home.likes == ["雨"]


@pytest.mark.parametrize("encoding", ["cp932", "euc_jp", "iso2022_jp"])
def test_import_converts_a_copy_in_a_legacy_encoding(home, encoding):
    home.write(JAPANESE.encode(encoding))
    home.files.ledger.touch()  # as a first call that was cut short leaves it
    home.cli("import", "--encoding", encoding, home.copy)
    assert home.likes == ["コーヒーと表計算"]
    assert home.set_aside()[0].read_bytes() == JAPANESE.encode(encoding)


def test_a_repeated_key_keeps_both(home):
    home.write(b'{"a": {"likes": ["1"], "notes": "x"}, "a": {"likes": ["2"], "notes": "y"}}')
    assert "twice" in home.read()
    assert home.store == {"a": {"likes": ["1", "2"], "notes": "y", "notes (2)": "x"}}


@pytest.mark.parametrize(
    ("entry", "after"),
    [
        ({"likes": None}, {"likes": ["雪"]}),
        ({"likes": "雨"}, {"likes": ["雨", "雪"]}),
        ({"likes": [{"a": 1}, 2]}, {"likes": [{"a": 1}, 2, "雪"]}),
        ({"closeness": "0.5", "updated_at": 5}, {"closeness": "0.5", "likes": ["雪"]}),
        ("友達", {"value": "友達", "likes": ["雪"]}),
        (None, {"likes": ["雪"]}),
    ],
)
def test_odd_values_stop_no_tool_and_are_not_lost(home, entry, after):
    home.env["RELATIONS_PORT"] = "sim"
    home.write({"a": entry})
    assert home.get()["my_relations"] == {"a": entry}
    assert home.get(query="a")["my_relations"] == {"a": entry}
    home.cli("show")
    home.call("clear_relation_field", target_id="a", field="notes")
    assert "\n" not in home.call("update_relation", target_id="a", likes=["雪"])
    assert unstamped(home.store) == {"a": after}
    assert (home.files.sim_flash / "relations.json").read_bytes() == home.copy.read_bytes()
    home.cli("history")
    home.call("undo_relation_change")
    assert "雪" not in home.call("get_relations")


def test_unknown_keys_survive_updates_and_the_board(home, wire):
    extra = {"nickname": "あき", "pets": {"z": [1, 1e-07, {"likes": []}], "a": None}, "n": 10**30}
    home.write({"owner": extra})
    home.update(likes=["雨"])
    wire.board.store.update("owner", likes=["雪"])
    second = Home(home.folder / "second")
    second.plug(wire)
    second.read()
    assert canonical(unstamped(second.store)) == canonical(
        {"owner": extra | {"likes": ["雨", "雪"]}}
    )


@pytest.mark.parametrize("start", [b"", b'{"a":[' + b"[[]]," * 500_000], ids=["bytes", "lists"])
def test_a_huge_file_is_refused_in_bounded_memory(tmp_path, start):
    with (tmp_path / "huge").open("wb") as file:
        file.write(start) or file.truncate(2**32)
    tracemalloc.start()
    with pytest.raises(UnreadableError, match="8 MiB"):
        parse(read_bounded(tmp_path / "huge"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**24


@given(st.text('{}[]",:/*\\\n 1aN', max_size=30).map(str.encode) | st.binary(max_size=30))
def test_any_bytes_are_read_or_refused(data):
    try:
        parsed = parse(data).version
    except UnreadableError as error:
        assert str(error)
    else:
        assert json.loads(parsed.data) == parsed.store
