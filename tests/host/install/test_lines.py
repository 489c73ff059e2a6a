"""Getting in: past a busy program, a serial monitor, a serial server and an odd port name."""

import re
import socket
import threading

import pytest
import serial

from relations_mcp.install import repl
from tests.support.serial_server import rfc2217_server

BUSY = "import time\nwhile True:\n    time.sleep(1)\n"
STUBBORN = """import time
for _ in range(5):
    try:
        while True:
            print("working")
            time.sleep(0.05)
    except KeyboardInterrupt:
        pass
"""


def running(board, program):
    board.put("main.py", program)
    board.press_reset()
    return board


@pytest.mark.parametrize("virtual_board", ["stock-uart", "uiflow-uart"], indirect=True)
def test_a_uart_board_that_kept_our_probes_while_busy(home, virtual_board):
    board = running(virtual_board, BUSY)
    assert "in sync" in home.cli("install", "--yes", "--port", board.port).stdout


@pytest.mark.parametrize("virtual_board", ["stock-uart"], indirect=True)
def test_a_uart_board_whose_buffer_is_full(virtual_board):
    board = running(virtual_board, BUSY)
    with serial.Serial(board.port) as terminal:
        terminal.write(b"#\n\x01\x02" * 200)
    with repl.raw_repl(board.port) as session:
        assert session.value("6 * 7") == 42


@pytest.mark.parametrize("virtual_board", ["stock", "stock-uart"], indirect=True)
def test_a_program_that_swallows_ctrl_c(virtual_board):
    with repl.raw_repl(running(virtual_board, STUBBORN + BUSY).port) as session:
        assert session.value("6 * 7") == 42


def test_a_chatty_program_that_never_stops_is_given_up_on(home, virtual_board, monkeypatch):
    monkeypatch.setattr(repl, "_ENTER_SECONDS", 0.5)
    board = running(virtual_board, STUBBORN.replace("range(5)", "range(10**6)"))
    said = home.cli("install", "--yes", "--port", board.port, status=1).stderr
    assert said.index("Ctrl-C") < said.index("erase")


def test_a_serial_monitor_that_takes_the_answers_is_named(home, virtual_board, monkeypatch):
    monkeypatch.setattr(repl, "_ENTER_SECONDS", 0.5)
    read = serial.Serial.read

    def read_after_the_monitor(self, size):
        self.reset_input_buffer()  # it is always quicker
        return read(self, 0)

    monkeypatch.setattr(serial.Serial, "read", read_after_the_monitor)
    said = home.cli("install", "--yes", "--port", virtual_board.port, status=1).stderr
    assert said.index("serial monitor") < said.index("erase")


@pytest.mark.filterwarnings("ignore:set(Daemon|Name):DeprecationWarning")  # pyserial's own
def test_install_and_calls_through_a_serial_server(home, virtual_board):
    with rfc2217_server(virtual_board.port) as server:
        assert "in sync" in home.cli("install", "--yes", "--port", server.url).stdout
        assert home.update(likes=["雨"]) == ""
    assert (False, True) not in server.levels and (True, True) in server.levels  # no reset
    assert virtual_board.mpremote("fs", "cat", "relations.json") == home.copy.read_bytes()
    assert "No serial server answers" in home.read()


def test_a_windows_device_name_is_no_regular_expression(virtual_board, monkeypatch):
    name, for_url = r"\\.\COM10", serial.serial_for_url
    with pytest.raises(re.error):
        re.compile(name)
    monkeypatch.setattr("mpremote.transport_serial.os", type("os", (), {"name": "nt"}))
    monkeypatch.setattr(
        serial, "serial_for_url", lambda url, **kw: for_url({name: virtual_board.port}[url], **kw)
    )
    with repl.raw_repl(name) as session:
        assert session.value("6 * 7") == 42


def test_a_serial_server_that_is_in_use_is_not_taken_for_a_dead_board(home):
    def turn_away():
        with listener.accept()[0] as client:
            client.recv(1024)
            client.sendall(b"Port already in use\r\n")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=turn_away, daemon=True).start()
        port = f"socket://127.0.0.1:{listener.getsockname()[1]}"
        said = home.cli("install", "--yes", "--port", port, status=1).stderr
    assert "another" in said.lower() and "erase" not in said
