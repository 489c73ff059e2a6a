"""The programs in docs/board-api.md, run as main.py on the virtual board."""

import re

import pytest
import serial

from tests.support.micropython import ROOT

PAGE = (ROOT / "docs" / "board-api.md").read_text("utf-8")
PROGRAMS = re.findall(r"```python\n(# main\.py.*?)```", PAGE, re.DOTALL)


@pytest.mark.parametrize("number", [0, 1], ids=["own loop", "asyncio"])
def test_it_serves_writes_hears_of_changes_and_yields_to_ctrl_c(home, virtual_board, number):
    virtual_board.mpremote("mip", "install", str(ROOT / "device" / "package.json"))
    virtual_board.put("main.py", PROGRAMS[number])
    virtual_board.press_reset()
    home.env["RELATIONS_PORT"] = virtual_board.port
    home.update(likes=["雨"])
    assert home.store["self"]["important"] == ["起動した"]
    with serial.Serial(virtual_board.port, timeout=10) as terminal:
        terminal.write(b'#:patch - - at "owner" set "closeness" 0.25\r')
        assert terminal.read_until(b"closeness: 0.25").endswith(b"closeness: 0.25")
        terminal.write(b"\x03")
        assert b"KeyboardInterrupt" in terminal.read_until(b">>> ")
