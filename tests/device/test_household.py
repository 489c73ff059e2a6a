"""Several characters on one board, and what a program learns of them."""

import json

import pytest

from relations_mcp.board.port import InProcessPort
from relations_mcp.model.ids import resolve
from relations_mcp.model.store import entry_of
from relations_mcp.model.update import Update
from relations_sim import SimulatedBoard
from relations_store import Store, characters
from relations_store.server import Server
from tests.device.frames import STORE, frame, prefix, revision, talk, whole

SORA = prefix("そら")
CLAIM = SORA + 'claim "そら"'.encode()


def test_a_further_character_comes_and_goes_beside_the_first(board):
    ask = board.link.request
    assert ask(b"characters") == b""
    board.claim("petit")
    first = ask(b"info")
    assert ask(SORA + b"info").split()[1:4] == [b"-", revision(b""), b"0"]
    ask(CLAIM)
    ask(prefix('a"\nb') + b'claim "a\\"\\nb"')
    assert ask(b"characters") == ask(SORA + b"characters") == '"petit"\n"a\\"\\nb"\n"そら"'.encode()
    ask(SORA + b'patch - - at "a" set "notes" "%s"' % (b"x" * 900))
    assert ask(SORA + b'read "a" "notes"') == b'"%s"' % (b"x" * 900)
    for name in ("そら", 'a"\nb'):
        ask(prefix(name) + b'claim ""')
    assert (ask(b"characters"), ask(SORA + b"read")) == (b'"petit"', b"")
    assert (ask(b"info"), board.read()) == (first, STORE.data)


def test_removing_a_character_leaves_no_file(tmp_path):
    port = InProcessPort(SimulatedBoard(tmp_path))
    talk(port, b"=" + CLAIM)
    talk(port, b"=" + SORA + b'owner "sakura"')
    talk(port, *whole(b"{}", SORA))
    talk(port, b"+" + SORA + b"splice - 0123456789abcdef 9", b"+:secret")
    assert len(list(tmp_path.glob(f"relations.{SORA[4:20].decode()}.*"))) == 4
    talk(port, b"=" + SORA + b'claim ""')
    assert list(tmp_path.glob("relations*")) == []


def test_a_store_under_another_names_key_is_nobodys(board):
    board.link.request(SORA + b'claim "mugi"')
    assert board.link.request(b"characters") == b""


def test_the_owner_stays_with_its_character(tmp_path):
    board = SimulatedBoard(tmp_path)
    board.feed(b'#:claim "petit"\n#:owner "sakura"\n#:claim "petit"\n')
    assert board.store.owner() == b'"sakura"'
    board.feed(b'#:claim "mugi"\n')
    assert board.store.owner() == b'"owner"'


def test_the_owner_is_written_only_when_it_changes(port):
    answers = [talk(port, b'=owner "%s"' % name)[0] for name in (b"owner", b"a", b"a", b"owner")]
    assert answers == [b"=", b"*=", b"=", b"*="]


@pytest.mark.parametrize(
    ("store", "meant"),
    [
        ({}, "sakura"),
        ({"sakura": {}}, "sakura"),
        ({"sakura": {}, "owner": {}}, "owner"),
        ({"sakura": {}, "mum": {"aliases": ["owner"]}}, "mum"),
        ({"mum": {"aliases": "sakura"}}, "mum"),
    ],
)
def test_owner_means_whom_the_host_means(tmp_path, store, meant):
    assert resolve(store, "owner", "sakura") == meant
    flash = tmp_path / "flash"
    port = InProcessPort(SimulatedBoard(flash))
    talk(port, b"=" + CLAIM)
    talk(port, b"=" + SORA + b'owner "sakura"')
    talk(port, *whole(json.dumps(store, indent=2).encode(), SORA))
    sora = Store(str(flash), "そら")
    sora.update("owner", likes=["雨"])
    assert sora.get(meant, "likes") == sora.get("owner", "likes") == ["雨"]
    assert list(sora.targets()) == list(store | {meant: {}})
    assert Store(str(flash)).owner() == b'"owner"'


ODD = [None, "雨", "", 5, True, {}, {"a": ["b", {"c": None}]}, [], [1, "雨", ["x"], {"y": "z"}]]


@pytest.mark.parametrize("entry", [{"likes": value, "notes": "n"} for value in ODD] + ODD)
@pytest.mark.parametrize(
    "values", [{"likes": ["雪"]}, {"likes": ["雨"]}, {"remove": ["雨"]}, {"notes": "m"}], ids=str
)
def test_a_value_of_another_shape_is_treated_as_the_host_does(tmp_path, entry, values):
    def text(store):
        return json.dumps(store, indent=2, ensure_ascii=False).encode()

    file = tmp_path / "relations.json"
    file.write_bytes(text({"a": entry, "b": {}}))
    was = entry_of({"a": entry}, "a")
    if "remove" in values and "雨" not in str(was.get("likes")):
        wanted = was  # the host refuses that, and the board has nothing to do
    else:
        wanted = Update("a", **values).apply(was).entry
    store = Store(str(tmp_path))
    store.update("a", **values)
    assert file.read_bytes() == text({"a": wanted, "b": {}})
    likes = wanted.get("likes")
    likes = likes if isinstance(likes, list) else [] if likes is None else [likes]
    assert [store.newest("a", "likes", count) for count in (1, 3)] == [likes[-1:], likes[-3:]]


def test_the_server_tells_whose_store_changed_and_where(tmp_path):
    server = Server(Store(str(tmp_path)), lambda line: None)

    def changes(*frames):
        found = []
        for index, sent in enumerate(frames):
            server.answer(frame(index, sent[:1], sent[1:], revision(frames[0])[:6])[:-1])
            found.append(server.changed)
        assert found[:-1] == [None] * (len(frames) - 1)
        return found[-1]

    assert changes(b'=claim "petit"') == ("petit", [])
    assert changes(b"=" + CLAIM) == ("そら", [])
    assert changes('=patch - - at "猫" drop "b"'.encode()) == ("petit", ["猫", "b"])
    assert changes(*whole(b"{}", SORA)) == ("そら", [])
    splice = b"+" + SORA + b"splice - %s 3" % revision(b"{ }")
    assert changes(splice, b"+:{ }", b'="a" "b"') == ("そら", ["a", "b"])
    for harmless in (b"=info", b'=owner "x"', b'=patch 0 - drop "a"'):
        assert changes(harmless) is None
    assert changes(b"=" + SORA + b'claim ""') == ("", [])
    assert characters(str(tmp_path)) == ["petit"]


def test_a_further_store_has_the_first_ones_flash(tmp_path):
    simulator, rewrites = SimulatedBoard(tmp_path, 5000), []
    simulator.on_rewrite = rewrites.append
    port = InProcessPort(simulator)
    assert talk(port, b"+" + SORA + b"splice - 0123456789abcdef 5001") == [b"!full"]
    talk(port, *whole(b"{}", SORA))
    assert sum(rewrites) == 2
