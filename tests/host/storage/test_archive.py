"""A backup that is cut, foreign, oversized or hostile is refused, and nothing is changed."""

import io
import json
import sqlite3
import struct
import tracemalloc
import zipfile
from contextlib import closing

import pytest

from relations_mcp.storage import archive
from tests.support.home import Home

COPY = "characters/sister/relations.json"  # the second character's, so the first must wait for it
LEDGER = f"{COPY}.ledger"


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backed-up")
    for character in ("petit", "sister"):
        home = Home(folder, character)
        home.update("taro", likes=["eels"])
        home.update("yamada", merge_from="taro")
    home.cli("backup", folder / "backup.zip")
    return (folder / "backup.zip").read_bytes()


def members_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as file:
        for name, data in members.items():
            file.writestr(name, data)
    return packed.getvalue()


def having(members):
    return lambda good: zipped(members_of(good) | members)


def manifest(**fields):
    usual = {"relations_backup": 1, "made_at": 0, "characters": ["petit", "sister"]}
    return {"backup.json": json.dumps(usual | fields)}


def named(name):
    def change(good):
        members = {path.replace("sister", name): data for path, data in members_of(good).items()}
        return zipped(members | manifest(characters=["petit", name]))

    return change


def after_sql(script):
    def change(good):
        with closing(sqlite3.connect(":memory:")) as db:
            db.deserialize(members_of(good)[LEDGER])
            db.executescript(script)
            return having({LEDGER: db.serialize()})(good)

    return change


def declaring(size, data):
    """For the last member."""
    at = data.rindex(b"PK\x01\x02") + 24
    return data[:at] + struct.pack("<I", size) + data[at + 4 :]


REFUSED = {
    "empty": (lambda good: b"", "not made by"),
    "an export": (lambda good: b'{"owner": {}}', "not made by"),
    "another zip": (lambda good: zipped({"photo.jpg": b"x"}), "not made by"),
    "another manifest": (having({"backup.json": "[1]"}), "not made by"),
    "bzip2": (lambda good: zipped(members_of(good), zipfile.ZIP_BZIP2), "not made by"),
    "cut in half": (lambda good: good[: len(good) // 2], "cut short"),
    "cut at its end": (lambda good: good[:-1], "cut short"),
    "flipped": (lambda good: good[:999] + bytes([good[999] ^ 1]) + good[1000:], "damaged"),
    "a missing character": (having(manifest(characters=["petit", "sister", "x"])), "lists"),
    "a further file": (having({"characters/petit/config.json": "{}"}), "lists"),
    "a later format": (having(manifest(relations_backup=2)), "later release"),
    "a later ledger": (after_sql("PRAGMA user_version = 99"), "format 99"),
    "a path upward": (having({"../escaped": "x"}), "outside"),
    "an absolute path": (having({"/escaped": "x"}), "outside"),
    "a name upward": (named(".."), "outside"),
    "a name with a folder": (named("a/b"), "outside"),
    "a name for Windows": (named("..\\x"), "outside"),
    "a name with a drive": (named("C:x"), "outside"),
    "a name with a variable": (named("${X:-petit}"), "name here"),
    "a huge store": (having({COPY: b" " * 9_000_000}), "limit"),
    "a huge size": (lambda good: declaring(2**31, good), "limit"),
    "another store": (having({COPY: "{}"}), "doesn't fit"),
    "no ledger": (having({LEDGER: "x" * 5000}), "damaged"),
    "an empty ledger": (having({LEDGER: ""}), "damaged"),
    "lost facts": (after_sql("DELETE FROM facts"), "damaged"),
    "a view": (
        after_sql("DROP TABLE revisions; CREATE VIEW revisions AS SELECT 1 revision"),
        "dam",
    ),
    "a circle of merges": (after_sql("UPDATE people SET merged_into = 3 - id"), "damaged"),
    "a circle of facts": (after_sql("UPDATE facts SET replaces = id"), "damaged"),
    "a wrong type": (after_sql("UPDATE facts SET field = x'00'"), "damaged"),
    "numbers to come": (
        after_sql("UPDATE state SET json = json_set(json, '$.last_change', 1)"),
        "damaged",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused_with_nothing_changed(home, tmp_path, good, case):
    spoil, reason = REFUSED[case]
    (tmp_path / "bad.zip").write_bytes(spoil(good))
    said = home.cli("restore", tmp_path / "bad.zip", "--yes", status=1).output
    assert reason in said and "Nothing was changed" in said
    assert [path.name for path in tmp_path.iterdir()] == ["bad.zip"]


def test_a_size_that_lies_is_not_unpacked(good):
    bomb = declaring(4096, having({LEDGER: bytes(20_000_000)})(good))
    tracemalloc.start()
    try:
        with pytest.raises(archive.UnusableError):
            archive.unpack(bomb)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


def test_a_file_past_the_limit_is_neither_read_nor_written(home, tmp_path, good, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", len(good) - 1)
    (tmp_path / "large.zip").write_bytes(good)
    assert "limit" in home.cli("restore", tmp_path / "large.zip", status=1).output
    home.update(likes=["rain"])
    assert "limit" in home.cli("backup", tmp_path / "new.zip", status=1).output
    assert not (tmp_path / "new.zip").exists()


def test_a_trigger_is_left_behind(home, tmp_path, good):
    trigger = "CREATE TRIGGER t BEFORE INSERT ON facts BEGIN SELECT raise(ABORT, 'no'); END"
    (tmp_path / "odd.zip").write_bytes(after_sql(trigger)(good))
    home.cli("restore", tmp_path / "odd.zip", "--yes")
    sister = Home(home.folder, "sister")
    sister.update(likes=["rain"])
    assert sister.likes == ["rain"] and b"TRIGGER" not in sister.files.ledger.read_bytes()
