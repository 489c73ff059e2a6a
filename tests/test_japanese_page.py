"""Each `relations` command of the Japanese page works, in its order, in a home of two."""

import re
import shlex
import subprocess
from urllib.parse import urlsplit

import pytest

from tests.support.home import SCRIPTS
from tests.support.micropython import ROOT
from tests.support.petit_home import PetitHome, put
from tests.support.usb import plug_in

PAGE = (ROOT / "docs" / "README.ja.md").read_text(encoding="utf-8")
COMMANDS = re.findall(r"(?:^|`|uv run |/data/bin/)relations ([^`\n]+)", PAGE, re.MULTILINE)
SERVING = [line for line in COMMANDS if "page" in line]
TAKING_BACK = {"setup --remove": "setup", "install --household --uninstall": "install --household"}


@pytest.fixture
def house(user_home):
    return PetitHome(user_home)


def test_the_commands_that_end(house, simulator, monkeypatch):
    monkeypatch.setattr("relations_mcp.setup.trial.instructions_of", lambda entry, environ: "")
    plug_in(monkeypatch, (simulator.port, 0x303A, 0x811A, "f412fa000001"))
    put(house.user / "old.json", '{"花子": {"likes": ["お茶"]}}'.encode("cp932"))
    house.shell.env |= {"EDITOR": "true", "VISUAL": "true"}
    lines = [line for line in COMMANDS if line not in SERVING]
    assert len(lines) > 25
    for line in lines:
        house.cli(*shlex.split(line.replace("/dev/ttyACM0", simulator.port)), input="y\n")
        if line in TAKING_BACK:
            house.cli(*TAKING_BACK[line].split(), "--yes")
    assert list(house.petit.store) == ["owner", "花子"]
    assert house.petit.store["owner"]["important"] == ["歯医者 (until 2027-03-02)", "誕生日は2月"]
    assert simulator.board.file.read_bytes() == house.petit.copy.read_bytes()


@pytest.mark.parametrize("line", SERVING)
def test_the_commands_that_serve(house, line):
    words = [*line.split(), "--listen", "127.0.0.1:0"]  # a test opens no network and no fixed port
    env = house.shell.process_env | {"BROWSER": "true"}
    with subprocess.Popen([SCRIPTS / "relations", *words], env=env, stdout=subprocess.PIPE) as run:
        try:
            first_line = run.stdout.readline().decode()
        finally:
            run.terminate()
    assert urlsplit(re.search(r"http://\S+", first_line)[0]).port
