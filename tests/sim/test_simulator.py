import socket
import subprocess
import sys
import time
from hashlib import sha256

import pytest
import serial

import relations_timing as timing
from relations_sim import Line, Realism, SimulatedBoard, line
from relations_sim.ports import running
from relations_store import framing
from tests.support.home import SCRIPTS, canonical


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


def test_relations_sim_keeps_a_picture_of_the_screen(home, tmp_path):
    picture = tmp_path / "screen.svg"
    flags = ["--flash", tmp_path / "flash", "--screen", picture, "--model", "AtomS3"]

    def comes_up(text):
        give_up_at = time.monotonic() + 60
        while text not in (svg := picture.read_text("utf-8")) and time.monotonic() < give_up_at:
            assert svg.endswith("</svg>\n")
            time.sleep(0.01)
        return text in svg

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([SCRIPTS / "relations", "sim", *flags], **pipes) as process:
        try:
            home.env["RELATIONS_PORT"] = process.stdout.readline().strip()
            assert comes_up("Memory store") and comes_up('width="128"')
            with picture.open(encoding="utf-8") as held:
                home.update(closeness=0.8, likes=["<雨>"])
                assert comes_up("0.80") and "Memory store" in held.read()
            print(file=process.stdin, flush=True)
            assert comes_up("&lt;雨&gt;")
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        (["--model", "atoms3"], 2, "Add --screen"),
        (["--screen", "a.svg", "--model", "tab5"], 2, "atoms3"),
        (["--screen", "relations.json"], 2, "name an .svg"),
        (["--screen", "missing/a.svg"], 1, "Can't write"),
    ],
)
def test_a_screen_that_cannot_be_kept_is_refused(home, tmp_path, monkeypatch, flags, status, cause):
    monkeypatch.chdir(tmp_path)
    assert cause in home.cli("sim", "--flash", "flash", *flags, status=status).output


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


SORA = b"for %s " % sha256(b"sora").hexdigest()[:16].encode()


def test_a_further_character_has_the_same_small_and_slow_flash(tmp_path, monkeypatch):
    naps = []
    monkeypatch.setattr(time, "sleep", naps.append)
    write = b"#:" + SORA + b'patch - - at "a"\n'
    assert carried(tmp_path, Realism(slow_flash=True), write) == b"ok\r\n"
    assert sum(naps) == pytest.approx(timing.rewrite_seconds(len('{\n  "a": {}\n}')))
    board, answers = SimulatedBoard(tmp_path, capacity=20), []
    board.on_output = answers.append
    board.feed(write)
    assert b"".join(answers).startswith(b"full ")


def test_a_splice_takes_its_time_in_the_frames_that_write(tmp_path, monkeypatch):
    naps = []
    monkeypatch.setattr(time, "sleep", naps.append)
    old, new = (canonical({"a": {"notes": "." * 40_000 + end}}) for end in ("", "!"))
    (tmp_path / "relations.json").write_bytes(old)
    before, after = (sha256(data).hexdigest()[:16] for data in (old, new))
    parts = [
        (b"+", f"splice {before} {after} {len(new)}".encode()),
        (b"+", b"0,%d:" % (len(old) - 7) + new[-8:]),
        (b"=", b""),
    ]
    seconds = []
    board, waiting = SimulatedBoard(tmp_path), []
    line = Line(board, lambda: waiting.pop() if waiting else b"", len, Realism(slow_flash=True))
    for index, part in enumerate(parts):
        waiting.append(framing.encode(framing.REQUEST, b"000001", index, *part))
        line.pump()
        seconds.append(sum(naps) - sum(seconds))
    assert board.file.read_bytes() == new
    others = timing.cpu_seconds(frames=3, scanned=len(old))
    assert sum(seconds) == pytest.approx(timing.rewrite_seconds(len(new)) + others)
    assert seconds[1] > 0.8 * sum(seconds)


def test_noise_and_seeded_damage(tmp_path):
    assert carried(tmp_path, Realism(boot_noise=True), b"#:read\n") == line.BOOT_NOISE + b"ok\r\n"
    runs = [carried(tmp_path, Realism(damage=0.02, seed=s), b"#:read\n" * 99) for s in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2] and runs[0] != b"ok\r\n" * 99
