"""What another project's tests get."""

import json
import os
import re
import subprocess
import sys
import threading

import pytest
import serial

from relations_sim import Realism
from relations_sim.line import BOOT_NOISE
from relations_sim.ports import running
from tests.support.micropython import ROOT

OWN_PROGRAM = """
import subprocess, sys

def test_a_program_that_reads_the_environment(petit_home):
    subprocess.run([sys.executable, "-m", "relations_mcp.cli", "update", "owner", "--like", "a"])
    assert petit_home.store()["owner"]["likes"] == ["a"]
    assert "owner" in petit_home.screen.text
"""


def test_the_documented_recipe_leaves_real_memories_alone(tmp_path):
    project, real = tmp_path / "project", tmp_path / "real"
    project.mkdir()
    real.mkdir()
    manual = (ROOT / "docs" / "board-api.md").read_text("utf-8")
    for name, code in re.findall(
        r"```python\n# (conftest\.py|test_\w+\.py)\n(.*?)```", manual, re.DOTALL
    ):
        (project / name).write_text(code, "utf-8")
    (project / "test_own.py").write_text(OWN_PROGRAM)
    paths = ("HOME", "PETIT_DATA_DIR", "CHARACTERS_DIR", "RELATIONS_PATH", "RELATIONS_PORT")
    shell = {name: str(real / name) for name in paths} | {"CHARACTER_ID": "mugi", "OWNER_ID": "yui"}
    done = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=project, env=os.environ | shell, capture_output=True
    )
    assert b"3 passed" in done.stdout, done.stdout.decode()
    assert list(real.iterdir()) == []


def test_its_environment_overrides_every_setting_of_the_shell(petit_home):
    source = (ROOT / "host/relations_mcp/settings.py").read_text("utf-8")
    assert set(re.findall(r'\(environ, "(\w+)"', source)) == set(petit_home.env)


@pytest.mark.parametrize("petit_home", ["atoms3"], indirect=True)
def test_seeding_a_household(petit_home):
    petit_home.seed({"old": {"closeness": 1}})
    petit_home.seed({"a": {"closeness": 0.1}}, "そら")
    petit_home.seed({"b": {"closeness": 0.2}})
    assert list(json.loads(petit_home.board.file.read_bytes())) == ["b"]
    petit_home.screen.press(hold=True)
    assert petit_home.screen.text.splitlines() == ["そら", "a", "0.10"]
    assert 'width="128"' in petit_home.screen.svg
    with pytest.raises(RuntimeError, match="closeness"):
        petit_home.run("update", "b", "--closeness", "near")


def test_a_board_that_is_off_is_dark_and_deaf_until_it_boots(tmp_path):
    with running(tmp_path, Realism(boot_noise=True), model="cores3") as simulator:
        board, answers = simulator.board, []
        with serial.serial_for_url(simulator.port, timeout=30) as port:
            port.write(b'#:patch - - at "a"\n')
            assert port.read_until(b"ok\r\n") == BOOT_NOISE + b"ok\r\n"
            board.power_off()
            board.on_frame = answers.append
            board.feed(b'#:patch - - at "b"\n')
            board.screen.press()
            assert (answers, board.screen.text) == ([], "")
            board.reboot()
            port.write(b'#:read "a"\n')
            assert port.read_until(b"{}\r\n") == BOOT_NOISE + b"{}\r\n"
            assert board.screen.text == "M5 Petit\na"


def test_a_reboot_from_another_thread_waits_for_the_frame_in_hand(simulator):
    board, events = simulator.board, []
    rebooting = threading.Thread(target=lambda: (board.reboot(), events.append("rebooted")))

    def interfere(size):
        rebooting.start()
        rebooting.join(0.2)
        events.append("written")

    board.on_rewrite = interfere
    with serial.serial_for_url(simulator.port, timeout=30) as port:
        port.write(b'#:patch - - at "a"\n')
        assert port.readline() == b"ok\r\n"
    rebooting.join()
    assert events == ["written", "rebooted"]
