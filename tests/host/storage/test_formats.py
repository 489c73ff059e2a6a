"""What a release has stored opens in every later one. The files in format_1/ never change."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from relations_mcp.model.board_state import Pairing
from tests.support.home import unstamped

FORMAT_1 = Path(__file__).with_name("format_1")


def test_format_1_with_an_unsent_change_a_tombstone_and_a_pairing(home, wire):
    home.copy.parent.mkdir(parents=True)
    with closing(sqlite3.connect(home.files.ledger)) as db:
        db.executescript((FORMAT_1 / "ledger.sql").read_text("utf-8"))
    shutil.copytree(FORMAT_1 / "board", wire.board.flash, dirs_exist_ok=True)
    wire.board.store.update("owner", likes=["霧"])
    home.read()
    assert unstamped(home.store) == {"owner": {"likes": ["雨", "霧"], "closeness": 0.6}}
    assert [event["new"] for event in home.history(field="closeness")] == [0.6, 0.3]
    assert home.relations.pairing().value == Pairing("/dev/ttyACM0", "303a:8120", "S1")
    home.write(home.store | {"gone": {"updated_at": "2026-01-01T00:00:00+09:00"}})
    assert "forgotten" in home.read()
