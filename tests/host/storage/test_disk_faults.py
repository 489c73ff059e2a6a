"""Disks, mounts and ledgers that fail, each in its own way."""

import errno
import os
import sqlite3
import stat
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest

from relations_mcp.model.board_state import Pairing
from relations_mcp.storage import files, ledger


def sql(home, statement, *values):
    with closing(sqlite3.connect(home.files.ledger)) as db, db:
        return db.execute(statement, values).fetchall()


@pytest.fixture
def pragmas(monkeypatch):
    """How SQLite was set to sync, at each commit."""
    settings, commit = [], ledger.Ledger.commit

    def spy(self, state):
        names = ("synchronous", "fullfsync")
        settings.append([self._db.execute(f"PRAGMA {name}").fetchone()[0] for name in names])
        commit(self, state)

    monkeypatch.setattr(ledger.Ledger, "commit", spy)
    return settings


def test_a_change_is_synced_before_it_is_acknowledged(home, monkeypatch, pragmas):
    home.update(likes=["a"])
    steps, fsync, replace = [], os.fsync, Path.replace

    def noting_fsync(descriptor):
        status = os.fstat(descriptor)
        steps.append("folder" if stat.S_ISDIR(status.st_mode) else status.st_size)
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", noting_fsync)
    monkeypatch.setattr(Path, "replace", lambda *paths: steps.append("rename") or replace(*paths))
    home.update(likes=["b"])
    assert steps == [home.copy.stat().st_size, "rename", "folder"]
    assert pragmas and all(level >= 2 and is_full for level, is_full in pragmas)


def test_macos_is_told_to_flush_the_drives_cache(home, monkeypatch):
    home.update(likes=["a"])
    flushes = []
    fcntl = SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda descriptor, what: flushes.append(what))
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    home.update(likes=["b"])
    assert flushes == [51, 51]  # the file, and its folder


def test_a_file_that_is_mounted_alone_refuses_updates_and_still_reads(home, wire, monkeypatch):
    def busy(*paths):
        raise OSError(errno.EBUSY, "Device or resource busy")

    home.update(likes=["a"])
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", busy)
        with pytest.raises(Exception, match="Mount its folder"):
            home.update(likes=["b"])
        with pytest.raises(Exception, match="Mount its folder"):
            home.relations.forget("owner")
        patch.setattr(os.path, "ismount", lambda path: path == home.copy)
        assert "Mount its folder" in home.relations.status().problems[0].message
        assert home.relations.read().value.store["owner"]["likes"] == ["a"]
        assert len(home.history()) == 1 and not home.files.temp.exists()
    assert home.read() == "" and home.likes == ["a"]
    assert wire.board.file.read_bytes() == home.copy.read_bytes()


@pytest.mark.parametrize(
    ("table", "assignment"),
    [
        *[("events", each) for each in ("at = x'00'", "at = 1e18", "source = 0", "undoes = 'x'")],
        *[("steps", each) for each in ("action = 0", "fact = 99", "place = 'x'", "field = x'00'")],
        *[("facts", each) for each in ("value = x'ff'", "value = CAST(x'ff' AS TEXT)")],
        ("facts", "learned_at = 'x'"),
        ("entry_changes", "person = 99"),
    ],
)
def test_a_history_row_of_the_wrong_type_is_damage(home, table, assignment):
    home.update(likes=["a"])
    home.update(likes=["b"])
    sql(home, f"UPDATE {table} SET {assignment} WHERE change = 2")
    assert "can't be read" in home.cli("status", status=1).stdout
    assert "ledger was damaged" in home.call("get_relation_history")
    assert home.likes == ["a", "b"] and len(home.set_aside("ledger")) == 1
    home.cli("status")


def test_sync_cures_the_damage_that_status_finds(home):
    home.update(likes=["a"])
    sql(home, "UPDATE events SET at = 'x'")
    assert "ledger was damaged" in home.cli("sync").stderr
    home.cli("status")


def test_a_warm_process_notices_a_corrupt_content(home):
    async def use(client):
        await client.call_tool("update_relation", {"target_id": "owner", "likes": ["雨"]})
        sql(home, "UPDATE contents SET data = x'7b7d'")
        return (await client.call_tool("get_relations")).content[0].text

    assert "ledger was damaged" in home.session(use) and home.likes == ["雨"]


def test_a_missing_table_is_damage_and_a_mistake_in_our_sql_is_not(home, monkeypatch):
    home.relations.pair(Pairing("sim"))
    home.update(likes=["a"])
    with monkeypatch.context() as patch:
        patch.setattr(ledger.Ledger, "note_held", lambda self, _: self._db.execute("SELEKT"))
        assert "left alone" in home.refusal("update_relation", target_id="owner", likes=["b"])
    assert home.set_aside() == [] and home.relations.pairing().value and len(home.history()) == 1
    sql(home, "DROP TABLE steps")
    assert "ledger was damaged" in home.update(likes=["b"]) and home.likes == ["a", "b"]


def test_a_forget_on_a_nearly_full_disk_says_what_is_left_to_do(home, monkeypatch):
    def full(self):
        error = sqlite3.OperationalError("database or disk is full")
        error.sqlite_errorcode = sqlite3.SQLITE_FULL
        raise error

    home.update("gone", notes="ひみつ" * 1000)
    with monkeypatch.context() as patch:
        patch.setattr(ledger.Ledger, "vacuum", full)
        text = home.refusal("forget_relation", target_id="gone")
    assert "is gone from the store" in text and "try again" in text and "as it was" not in text
    assert home.store == {} and "Run it again" in home.cli("status", status=1).stdout
    assert home.call("forget_relation", target_id="gone").startswith("forgot 'gone'")
    assert not any("ひみつ".encode() in data for data, _ in home.snapshot().values())
    home.cli("status")


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_a_share_without_locks_names_locking_and_still_reads(home, monkeypatch, code):
    def refuse(*arguments):
        raise OSError(code, os.strerror(code))

    home.update(likes=["a"])
    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    for text in (
        home.refusal("update_relation", target_id="a"),
        home.cli("status", status=1).stdout,
    ):
        assert "Locking failed" in text and "free space" not in text
    assert home.get()["my_relations"] == home.store


def test_a_locked_ledger_names_locking_and_is_not_set_aside(home, monkeypatch):
    home.update(likes=["a"])
    connect = sqlite3.connect
    with closing(connect(home.files.ledger)) as db:
        monkeypatch.setattr(sqlite3, "connect", lambda path: connect(path, timeout=0))
        db.execute("BEGIN EXCLUSIVE")
        text = home.refusal("update_relation", target_id="owner", likes=["b"])
    assert "Locking failed" in text and "free space" not in text and home.set_aside() == []


def test_the_ledger_opens_where_its_uri_would_name_a_host(home, monkeypatch):
    monkeypatch.setattr(Path, "as_uri", lambda path: PureWindowsPath("//nas/petit/x").as_uri())
    assert home.update(likes=["a"]) == home.update(likes=["b"]) == "" and len(home.history()) == 2
    home.cli("status")
