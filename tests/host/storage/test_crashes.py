import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

from relations_mcp.model.errors import RelationsError
from tests.support.crashes import SAVE, SEND, Crash, around, at_step
from tests.support.home import Home
from tests.support.stores import sample_store

STEPS = around(SAVE + SEND)


def type_in(home, text):
    store = home.store
    store["owner"]["likes"].append(text)
    home.write(store)


def test_the_steps_are_all_covered(home, wire):
    home.update(likes=["a"])
    with at_step(None) as steps:
        home.update(likes=["b"])
    assert steps == STEPS


@pytest.mark.parametrize("edited_meanwhile", [False, True])
@pytest.mark.parametrize("step", STEPS)
def test_a_crash_between_any_two_steps(home, wire, later, step, edited_meanwhile):
    home.update(likes=["acknowledged"])
    with at_step(step), pytest.raises(Crash):
        home.update(likes=["in flight"])
    assert home.likes[0] == "acknowledged"  # the dashboard can read it at any moment
    if edited_meanwhile:
        type_in(home, "typed")
    home.update(likes=["next"])
    committed = ["in flight"] * (STEPS.index(step) >= STEPS.index("after committing the change"))
    assert home.likes == ["acknowledged", *committed, *["typed"] * edited_meanwhile, "next"]
    assert wire.board.file.read_bytes() == home.copy.read_bytes()
    assert not home.files.temp.exists()


@pytest.mark.parametrize("step", [step for step in around(SAVE) if step != "before renaming"])
def test_an_edit_in_the_middle_of_a_save(home, later, step):
    home.update(likes=["a"])
    with at_step(step, lambda: type_in(home, "typed")):
        home.update(likes=["b"])
    home.read()
    assert home.likes == ["a", "b", "typed"]


def test_an_edit_in_the_middle_of_a_save_drops_no_target_that_the_save_creates(home):
    home.update(likes=["a"])
    with at_step("after committing the change", lambda: type_in(home, "typed")):
        notice = home.update("newcomer", notes="n")
    assert list(home.store) == ["owner", "newcomer"] and home.likes == ["a", "typed"]
    assert "later changes were kept" in notice and "'newcomer'" not in notice


def test_a_refused_rename_is_a_notice_and_stays_owed(home, later, monkeypatch):
    def refuse(*paths):
        raise PermissionError(13, "in use")

    home.update(likes=["a"])
    with monkeypatch.context() as patch:
        patch.setattr("relations_mcp.storage.host_copy.rename", refuse)
        assert all("in use" in home.update(likes=[item]) for item in "bc")
        assert home.likes == ["a"]
    assert home.read() == "" and home.likes == ["a", "b", "c"]


WRITER = """
import itertools, sys
from relations_mcp.board.policy import BoardPolicy
from relations_mcp.model.update import Update
from relations_mcp.service.relations import Relations
from relations_mcp.settings import Settings
env = {"PETIT_DATA_DIR": sys.argv[1], "CHARACTER_ID": "petit", "RELATIONS_PORT": "sim"}
relations = Relations(Settings.from_environment(env), "Claude", BoardPolicy())
for number in itertools.count():
    relations.update(Update("owner", likes=[f"{sys.argv[2]}-{number}"]))
    print(f"{sys.argv[2]}-{number}", flush=True)
"""


def test_killed_writers_lose_nothing_and_block_nobody(home, pytestconfig):
    home.write(sample_store(40_000))
    pause, acknowledged = random.Random(1), []
    for name in range(8):
        command = [sys.executable, "-c", WRITER, home.folder, str(name)]
        with subprocess.Popen(command, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE) as writer:
            output = writer.stdout.readline()
            time.sleep(pause.uniform(0, 0.05))
            writer.kill()
            acknowledged += (output + writer.stdout.read()).decode().split()
        assert set(acknowledged) <= set(home.likes)
    home.env["RELATIONS_PORT"] = "sim"
    assert home.read() == "" and len(acknowledged) >= 8
    assert (home.files.sim_flash / "relations.json").read_bytes() == home.copy.read_bytes()


@pytest.mark.parametrize("room", [1_000, 45_000], ids=["for the temp file", "for the ledger"])
def test_a_full_disk_gives_an_error_and_leaves_the_copy_whole(home, room):
    resource = pytest.importorskip("resource")
    home.write(sample_store(40_000))
    home.read()
    before = home.copy.read_bytes()
    command = [sys.executable, "-B", "-m", "relations_mcp.cli", "update", "owner", "--like", "雨"]
    done = subprocess.run(
        command,
        env=home.process_env,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert done.returncode == 1 and "free space" in done.stderr and "Traceback" not in done.stderr
    assert home.read() == "" and home.copy.read_bytes() == before


def test_a_read_only_folder_refuses_writes_and_still_reads():
    with tempfile.TemporaryDirectory() as name:
        home = Home(Path(name))
        home.update(likes=["雨"])
        for path in [home.folder, *home.folder.rglob("*")]:
            path.chmod(0o555)
        user = os.geteuid()
        with suppress(PermissionError):
            os.seteuid(65534)  # permissions don't bind root
        try:
            with pytest.raises(RelationsError, match="permissions"):
                home.update(likes=["雪"])
            assert home.relations.read().value.store["owner"]["likes"] == ["雨"]
        finally:
            os.seteuid(user)
        assert home.likes == ["雨"]
