import socket
import subprocess
import sys
import time

import pytest
import serial

import relations_timing as timing
from relations_sim import Line, Realism, SimulatedBoard, line
from relations_sim.ports import running
from tests.support.home import SCRIPTS


@pytest.mark.parametrize("kind", ["pty", "tcp"])
def test_relations_sim(home, tmp_path, kind):
    link = tmp_path / "board"
    flags = ["--link", link] if kind == "pty" else ["--tcp", "0"]
    command = [SCRIPTS / "relations", "sim", "--flash", tmp_path / "flash", "--boot-noise", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            port = process.stdout.readline().strip()
            assert (
                port == str(link.readlink()) if kind == "pty" else port.startswith("socket://127")
            )
            home.env["RELATIONS_PORT"] = str(link) if kind == "pty" else port
            assert [home.update(likes=[text]) for text in "雨雪霧"] == [""] * 3
        finally:
            process.terminate()
    assert (tmp_path / "flash" / "relations.json").read_bytes() == home.copy.read_bytes()
    assert process.returncode == 0 and not link.is_symlink()


def test_link_overwrites_no_file(home, tmp_path):
    (tmp_path / "mine").write_text("text")
    home.cli("sim", "--flash", tmp_path / "flash", "--link", tmp_path / "mine", status=1)
    assert (tmp_path / "mine").read_text() == "text"


def test_port_sim_keeps_its_flash_beside_the_ledger(home):
    home.env["RELATIONS_PORT"] = "sim"
    home.update(likes=["雨"])
    assert home.files.sim_flash.parent == home.files.ledger.parent
    home.copy.unlink()
    home.files.ledger.unlink()
    assert home.get()["my_relations"]["owner"]["likes"] == ["雨"]


def test_another_project_can_use_the_fixture(tmp_path):
    (tmp_path / "conftest.py").write_text('pytest_plugins = ["relations_sim.fixtures"]')
    (tmp_path / "test_theirs.py").write_text(
        "import serial\n"
        "def test_it(simulator):\n"
        "    with serial.serial_for_url(simulator.port, timeout=5) as port:\n"
        "        port.write(b'#:info\\n')\n"
        "        assert port.readline().startswith(b'1 - ')\n"
    )
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True)
    assert b"1 passed" in done.stdout


def test_nothing_on_the_port_runs_as_code(simulator, tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')".encode()
    with serial.Serial(simulator.port, timeout=5) as port:
        port.write(b"\x03\r" + code + b"\r\x01" + code + b"\x04\n#:" + code + b"\n")
        assert port.readline().startswith(b"command ")
    assert not (tmp_path / "ran").exists()


def test_tcp_serves_one_host_at_a_time(home, tmp_path):
    with running(tmp_path / "flash", tcp=True) as simulator:
        home.env["RELATIONS_PORT"] = simulator.port
        with socket.create_connection(("127.0.0.1", int(simulator.port.split(":")[2]))):
            assert "sent later" in home.update(likes=["雨"])
        assert home.read() == ""


def test_the_bridge_gets_through_a_realistic_line(home, tmp_path):
    realism = Realism(timing.BAUD, slow_flash=True, boot_noise=True, damage=0.001, seed=3)
    with running(tmp_path / "flash", realism) as simulator:
        home.env["RELATIONS_PORT"] = simulator.port
        assert [home.update(likes=[text * 300]) for text in "雨雪霧"] == [""] * 3
        assert simulator.board.file.read_bytes() == home.copy.read_bytes()


def carried(tmp_path, realism, *arrivals):
    waiting, output = list(arrivals), bytearray()
    board = SimulatedBoard(tmp_path)
    Line(board, lambda: waiting.pop(0) if waiting else b"", output.extend, realism).pump()
    return bytes(output)


def test_a_slow_line_and_flash_take_their_modelled_time_and_overflow(tmp_path, monkeypatch):
    naps = []
    monkeypatch.setattr(time, "sleep", naps.append)
    write, read = b'#:patch - - at "a"\n', b'#:read "a"\n'
    output = carried(tmp_path, Realism(9600, slow_flash=True), write, read * 100)
    assert output == b"ok\r\n" + b"{}\r\n" * (259 // len(read))
    wire = (len(write) + 259 + len(output)) / 960
    assert sum(naps) == pytest.approx(wire + timing.rewrite_seconds(len('{\n  "a": {}\n}')))


def test_noise_and_seeded_damage(tmp_path):
    assert carried(tmp_path, Realism(boot_noise=True), b"#:read\n") == line.BOOT_NOISE + b"ok\r\n"
    runs = [carried(tmp_path, Realism(damage=0.02, seed=s), b"#:read\n" * 99) for s in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2] and runs[0] != b"ok\r\n" * 99
