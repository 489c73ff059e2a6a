import errno
import socket
import threading
from types import SimpleNamespace

import pytest
import serial

from relations_mcp.board import usb
from relations_mcp.board.errors import BoardError
from relations_mcp.board.port import SerialPort
from relations_mcp.model.board_state import Pairing
from tests.support.usb import plug_in


class RecordingSerial(serial.SerialBase):
    """Notes the levels of (DTR, RTS) that the chip would see."""

    def open(self):
        self.is_open = True
        self.levels = [(self.dtr, self.rts)]

    def close(self):
        self.is_open = False

    def _update_dtr_state(self):
        self.levels.append((self.dtr, self.rts))

    _update_rts_state = _update_dtr_state


@pytest.mark.parametrize(
    ("platform", "vid", "opening"),
    [
        ("linux", 0x10C4, [(True, True)]),
        ("darwin", 0x303A, [(True, True)]),
        ("win32", 0x1A86, [(True, True)]),
        ("win32", 0x10C4, [(False, False), (True, False), (True, True)]),
    ],
)
def test_dtr_and_rts_never_pass_through_reset(monkeypatch, platform, vid, opening):
    opened = []

    def serial_for_url(name, do_not_open, **settings):
        opened.append(RecordingSerial(**settings))
        return opened[0]

    plug_in(monkeypatch, ("COM3", vid, 0xEA60, "1"))
    monkeypatch.setattr(serial, "serial_for_url", serial_for_url)
    monkeypatch.setattr("relations_mcp.board.port.sys", SimpleNamespace(platform=platform))
    SerialPort("COM3").close()
    assert opened[0].levels == [*opening, (True, False), (False, False)]
    assert opened[0].exclusive and not opened[0].is_open


@pytest.mark.parametrize(
    ("error", "kind", "cure"),
    [
        (serial.SerialException(errno.EACCES, "denied"), "no-permission", "dialout"),
        (serial.SerialException("COM3: PermissionError(13, 'Access is denied.')"), "busy", "Close"),
        (serial.SerialException("COM3: FileNotFoundError(2, '')"), "no-port", "Plug it in"),
        (
            serial.SerialException("timeout while waiting for option 'control'"),
            "no-port",
            "ign_set",
        ),
    ],
)
def test_each_failure_to_open_has_its_cure(monkeypatch, error, kind, cure):
    def refuse(self):
        raise error

    monkeypatch.setattr(serial.Serial, "open", refuse)
    with pytest.raises(BoardError, match=cure) as raised:
        SerialPort("COM3")
    assert raised.value.kind == kind


@pytest.mark.parametrize("name", ["/no/such/port", "nonsense://x", __file__])
def test_a_port_that_is_none_is_a_notice(home, name):
    home.env["RELATIONS_PORT"] = name
    assert "is not its port" in home.update(likes=["雨"]) and home.likes == ["雨"]


@pytest.mark.parametrize("speaks_first", [True, False])
@pytest.mark.parametrize(
    ("words", "kind"),
    [
        (b"Port already in use\r\n", "busy"),
        (b"Port's device already in use\r\n", "busy"),
        (b"Device open failure: Value or file not found\r\n", "no-port"),
    ],
)
def test_a_serial_server_that_turns_us_away(home, monkeypatch, speaks_first, words, kind):
    """As ser2net does. Its words may arrive while pyserial opens the port, or after a frame."""

    def turn_away():
        with listener.accept()[0] as client:
            if not speaks_first:
                client.recv(1)
            client.sendall(words)

    def connect_and_listen(*arguments, connect=socket.create_connection, **keywords):
        connection = connect(*arguments, **keywords)
        server.join()
        return connection

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = threading.Thread(target=turn_away)
        server.start()
        if speaks_first:
            monkeypatch.setattr(socket, "create_connection", connect_and_listen)
        home.env["RELATIONS_PORT"] = f"socket://127.0.0.1:{listener.getsockname()[1]}"
        assert [problem.kind for problem in home.relations.status().problems] == [kind]
        server.join()


def test_the_paired_board_is_found_by_serial_number_and_nothing_else_is(monkeypatch):
    pairing = Pairing("/dev/a", "303a:8120", "S1")
    plug_in(monkeypatch, ("/dev/a", 0x303A, 0x8120, "S2"), ("/dev/b", 0x303A, 0x8120, "S1"))
    assert usb.locate(pairing) == "/dev/b"
    for paired, present in (
        (pairing, ("/dev/a", 0x303A, 0x8120, "S2")),
        (pairing, ("/dev/a", 0x303A, 0x1001, "S1")),  # the ROM, for a moment after a reset
        (Pairing("/dev/a", "10c4:ea60", "0001"), ("/dev/b", 0x10C4, 0xEA60, "0001")),
    ):
        plug_in(monkeypatch, present)
        with pytest.raises(BoardError, match="unplugged"):
            usb.locate(paired)


@pytest.mark.parametrize(
    ("vid", "pid", "product", "is_found"),
    [
        (0x303A, 0x811A, None, True),  # as Windows lists it
        *[(0x303A, pid, None, True) for pid in (0x815F, 0x832B, 0x81DA, 0x830B, 0x832F, 0x817A)],
        (0x303A, 0x8999, "M5Stack Future(UiFlow2)", True),
        (0x303A, 0x8999, "A keyboard", False),
        (0x046D, 0x8999, "UiFlow2", False),
    ],
)
def test_uiflow2_is_known_by_its_id_or_its_name(monkeypatch, vid, pid, product, is_found):
    plug_in(monkeypatch, ("/dev/a", vid, pid, "1", product))
    assert bool(usb.candidates()) == is_found


@pytest.mark.parametrize(
    ("pid", "serial_number", "is_ours"),
    [
        (0x8120, "f412fa0000013c00", True),
        (0x8120, "f412fa000001a5a5", True),
        (0x811A, "F412FA0000010000", True),
        (0x4001, "f412fa000001", True),
        (0x8120, "f412fa0000023c00", False),
        (0x1001, "F4:12:FA:00:00:01", False),  # its ROM
    ],
)
def test_an_s3_is_known_by_its_mac_address_alone(monkeypatch, pid, serial_number, is_ours):
    released = Pairing("/dev/a", "303a:8120", "f412fa0000013c00")
    plug_in(monkeypatch, ("/dev/b", 0x303A, pid, serial_number))
    if is_ours:
        assert usb.locate(released) == "/dev/b"
        assert usb.pairing_for("/dev/b") == ("/dev/b", f"303a:{pid:04x}", serial_number)
    else:
        with pytest.raises(BoardError, match="unplugged"):
            usb.locate(released)


def test_an_unpaired_board_is_never_opened(home, simulator, monkeypatch):
    plug_in(monkeypatch, (simulator.port, 0x303A, 0x8120, "S1"))
    assert home.update(likes=["雨"]) == "" and not simulator.board.file.exists()
