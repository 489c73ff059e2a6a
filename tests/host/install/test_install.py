"""Real mpremote, against real MicroPython and littlefs laid out as each firmware has it."""

import json
import os
import shlex

import pytest
import serial

from relations_mcp.install import firmware, repl
from relations_mcp.install.firmware import our_main, serving_lines
from relations_mcp.install.packages import STORE, bytecode_of, source_of
from relations_mcp.model.board_state import Pairing
from relations_store import framing
from tests.support.home import Home, text_of
from tests.support.micropython import ROOT
from tests.support.stores import sample_store
from tests.support.usb import plug_in, usb_port

both_firmwares = pytest.mark.parametrize("virtual_board", ["stock", "uiflow"], indirect=True)
OWN_MAIN = "print('my own program')  # relations_store, some day\n"


def install(home, board, *flags, **keywords):
    return home.cli("install", "--port", board.port, *flags, **keywords)


def problems(home):
    report = json.loads(home.cli("status", "--json", status=1).stdout)
    return [problem["kind"] for problem in report["problems"]]


@both_firmwares
def test_from_install_to_claudes_calls_on_flash(home, virtual_board, tmp_path, monkeypatch):
    board = virtual_board
    board.renames_on_reset = True

    def serial_of():
        return "f412fa000001" + os.urandom(2).hex()

    monkeypatch.setattr(
        "serial.tools.list_ports.comports",
        lambda: [usb_port(board.port, 0x303A, 0x811A, serial_of())],
    )
    home.write(sample_store(6_000))
    first_port = board.port
    shown = home.cli("install", input="y\n").stdout
    assert board.port != first_port and board.port in shown
    assert ("menu" in shown, board.boot_option) == ((True, 0) if board.root else (False, 1))
    entry = json.loads(shown[shown.index("{") :])["mcpServers"]["relations"]
    words = shlex.split(next(line for line in shown.splitlines() if line.startswith("claude")))
    assert words[:7] == ["claude", "mcp", "add", "-s", "user", "relations", entry["command"]]
    assert words[7::2] == ["-e", "-e"] and dict(w.split("=") for w in words[8::2]) == home.env
    assert entry["env"] == home.env and os.access(entry["command"], os.X_OK)

    report = json.loads(home.cli("status", "--json").stdout)
    assert report["firmware"].startswith("uiflow2" if board.root else "micropython")
    assert report["free_heap"] > 0

    # Another process doesn't see our stand-in for USB, so it is told the port.
    home.env["RELATIONS_PORT"] = board.port

    async def use(client):
        arguments = {"target_id": "owner", "likes": ["雨😀"]}
        assert "\nThe board" not in text_of(await client.call_tool("update_relation", arguments))
        board.mpremote("fs", "cp", ":relations.json", str(tmp_path / "fetched"))
        assert (tmp_path / "fetched").read_bytes() == home.copy.read_bytes()
        return json.loads(text_of(await client.call_tool("get_relations", {"query": "雨😀"})))

    assert "notice" not in home.session(use, over_stdio=True)  # it restarted the board
    second = Home(tmp_path / "second host")
    second.env["RELATIONS_PORT"] = board.port
    read = second.session(lambda client: client.call_tool("get_relations"), over_stdio=True)
    assert json.loads(text_of(read))["my_relations"] == home.store


@both_firmwares
def test_upgrade_and_uninstall_keep_the_data_and_put_back_the_rest(home, virtual_board):
    board, package = virtual_board, f"{virtual_board.libraries}/relations_store"
    board.put("main.py", OWN_MAIN)
    before = board.listdir()
    assert "main.py.bak" in install(home, board, input="y\ny\n").stdout
    assert home.update(likes=["雨"]) == ""
    board.put(f"{package}/flash.mpy", "an older release")
    board.put(f"{package}/retired.py", "")
    second = Home(home.folder / "second host")
    install(second, board, "--yes")
    assert second.copy.read_bytes() == home.copy.read_bytes()
    assert board.listdir(package) == list(bytecode_of(STORE))

    home.cli("install", "--uninstall", "--yes")
    assert board.listdir() == sorted([*before, "relations.id", "relations.json"])
    assert board.mpremote("fs", "cat", "main.py").decode() == OWN_MAIN
    assert board.boot_option == 1 and home.relations.pairing().value is None


def test_an_owners_main_is_not_replaced_without_consent(home, virtual_board):
    virtual_board.put("main.py", OWN_MAIN)
    for flags, answers in (([], "y\nn\n"), (["--no-main", "--yes"], "")):
        shown = install(home, virtual_board, *flags, input=answers).stdout
        assert "relations_store.serve()" in shown and home.relations.pairing().value is None
        assert virtual_board.mpremote("fs", "cat", "main.py").decode() == OWN_MAIN
    serving = "import app\n"
    virtual_board.put("app.py", serving_lines(STORE))
    virtual_board.put("main.py", serving)
    virtual_board.press_reset()
    assert "in sync" in install(home, virtual_board, "--yes").stdout
    assert virtual_board.mpremote("fs", "cat", "main.py").decode() == serving


@pytest.mark.parametrize("virtual_board", ["uiflow"], indirect=True)
def test_a_main_of_only_the_printed_lines_is_the_owners_too(home, virtual_board):
    own = "# mine\n" + serving_lines(STORE)
    virtual_board.put("main.py", own)
    assert "in sync" in install(home, virtual_board, "--yes").stdout
    assert virtual_board.mpremote("fs", "cat", "main.py").decode() == own


@pytest.mark.parametrize("virtual_board", ["uiflow"], indirect=True)
def test_an_install_cut_short_at_each_switch_can_be_run_again(home, virtual_board, monkeypatch):
    # Two small files stand for the package, to keep these many runs short.
    files = {"__init__.py": b"old", "b.py": b"old"}
    virtual_board.put("main.py", OWN_MAIN)
    with repl.raw_repl(virtual_board.port) as session:
        rename = session.rename
        for cut_at in range(20):
            firmware.Firmware(session).install_package(STORE, files, lambda done: None)
            files = dict.fromkeys(files, b"release %d" % cut_at)
            renames = iter(range(cut_at))
            session.rename = lambda *paths, left=renames: (next(left), rename(*paths))
            target = firmware.Firmware(session)
            try:
                target.install_package(STORE, files, lambda done: None)
                target.install_main(STORE)
                target.boot_into_main()
                break
            except StopIteration:
                session.rename = rename
                live = {session.read(f"{target.libraries}/{STORE}/{name}") for name in files}
                assert len(live) == 1  # wholly old, wholly new, or between the two renames
                assert session.read(target.main) in (OWN_MAIN.encode(), our_main(STORE))
        assert 2 < cut_at < 19 and virtual_board.boot_option == 0
        session.rename = rename
        firmware.Firmware(session).uninstall()
        assert session.read(target.main) == OWN_MAIN.encode() and virtual_board.boot_option == 1


def test_an_upgrade_leaves_no_old_file_and_takes_few_round_trips(virtual_board, monkeypatch):
    with repl.raw_repl(virtual_board.port) as session:
        live = f"/lib/{STORE}"
        for folder in ("/lib", live, f"{live}/folder"):
            session.make_folder(folder)
        for name in ("store.py", "gone.mpy", "folder/gone.py"):
            session.write(f"{live}/{name}", b"old")
        sent, run = [], repl.SerialTransport.exec_raw
        monkeypatch.setattr(
            repl.SerialTransport,
            "exec_raw",
            lambda self, code, **options: (sent.append(code), run(self, code, **options))[1],
        )
        firmware.Firmware(session).install_package(STORE, bytecode_of(STORE), lambda done: None)
        files = bytecode_of(STORE)
        assert len(sent) < 11 * len(files)
        assert session.names_in("/lib") == [STORE] and session.names_in(live) == list(files)


@pytest.mark.parametrize("virtual_board", ["uiflow"], indirect=True)
def test_where_the_compiler_does_not_run_it_brings_source(home, virtual_board, monkeypatch):
    monkeypatch.setattr("mpy_cross.mpy_cross", "false")
    assert "dark screen" in install(home, virtual_board, "--yes").stdout
    assert home.update(likes=["雨"]) == ""
    assert virtual_board.listdir(f"{virtual_board.libraries}/{STORE}") == list(source_of(STORE))


def test_a_copy_that_arrives_damaged_is_not_switched_to(home, virtual_board, monkeypatch):
    write = repl.SerialTransport.fs_writefile
    monkeypatch.setattr(
        repl.SerialTransport,
        "fs_writefile",
        lambda self, path, data, **options: write(
            self, path, data[:-1] if path.endswith(".mpy") else data, **options
        ),
    )
    assert "arrived damaged" in install(home, virtual_board, "--yes", status=1).stderr
    assert virtual_board.listdir("lib") == ["relations_store.new"]
    assert "main.py" not in virtual_board.listdir()


def test_reclaim_saves_what_the_board_held(home, virtual_board):
    home.write({"owner": {"likes": ["ぷちの記憶"]}})
    install(home, virtual_board, "--yes")
    other = Home(home.folder, "mofu")
    other.write({"owner": {"likes": ["もふの記憶"]}})
    for flags in ([], ["--uninstall"]):
        assert "--reclaim" in install(other, virtual_board, "--yes", *flags, status=1).stderr
    install(other, virtual_board, "--yes", "--reclaim")
    (saved,) = (home.folder / "reclaimed").rglob("*.json")
    assert saved.read_bytes() == home.copy.read_bytes() and other.likes == ["もふの記憶"]
    assert "belongs to 'mofu'" in home.read()
    assert "next sync" not in home.cli("forget", "owner", "--yes").stdout
    assert saved.read_bytes() == b"{}"
    assert "left as it is" in home.cli("install", "--uninstall", "--yes").stdout
    assert home.read() == other.read() == ""


def test_a_lost_board_can_be_unpaired(home):
    home.relations.pair(Pairing("/dev/gone", "303a:8120", "S1"))
    home.cli("install", "--uninstall", input="n\n", status=1)
    assert "unplugged" in home.read()
    home.cli("install", "--uninstall", input="y\n")
    assert home.read() == ""


def test_status_and_install_leave_room_for_ctrl_c(home, monkeypatch):
    """Over USB, a board whose program doesn't read stops receiving after 259 bytes."""
    monkeypatch.setattr(repl, "_ENTER_SECONDS", 0.1)
    monkeypatch.setattr(repl, "_READ_SECONDS", 0.1)
    ours, theirs = os.openpty()
    home.cli("status", "--port", os.ttyname(theirs), status=1)
    home.cli("install", "--yes", "--port", os.ttyname(theirs), status=1)
    assert os.read(ours, 4096).index(b"\x03") < 259
    os.close(ours)
    os.close(theirs)


def test_at_a_repl_status_says_so_hostile_text_runs_nothing_and_sync_restarts(home, virtual_board):
    board = virtual_board
    install(home, board, "--yes")
    with serial.Serial(board.port) as terminal:
        terminal.write(b"\x03")
    assert problems(home) == problems(home) == ["repl"]
    assert "at the REPL" in home.cli("show").stderr

    code = "open('ran', 'w').close()"
    texts = [f"\n{code}\n", f"\r{code}\r", f"\x03{code}#", f"\x01{code}\x04", f"\x7f\x15{code}"]
    frames = [framing.encode(b"#>", b"000001", 0, b"=", text.encode()) for text in texts]
    headless = [frame[frame.index(b"open") :] for frame in frames]
    with serial.Serial(board.port, timeout=5) as terminal:
        terminal.write(b"".join(frames + headless) + b"print('do' + 'ne')\n")
        assert terminal.read_until(b"done").count(b"SyntaxError") == len(headless)
        terminal.write(b"\x01")
    assert problems(home) == ["raw-repl"]
    home.cli("sync")
    assert "ran" not in board.listdir()


def test_a_repl_without_our_main_is_restarted_once_and_then_left(home, virtual_board, monkeypatch):
    monkeypatch.setattr("relations_mcp.board.link._BOOT_SECONDS", 0.5)
    home.env["RELATIONS_PORT"] = virtual_board.port
    assert "main.py doesn't serve" in home.update(likes=["雨"])
    assert "was silent just now" in home.update(likes=["雪"])


@both_firmwares
def test_mip_install(virtual_board):
    target = ["--target", "/flash/libs"] if virtual_board.root else []
    virtual_board.mpremote("mip", *target, "install", str(ROOT / "device" / "package.json"))
    code = (
        "import relations_store as r; r.Store().update('a', notes='b'); print(r.Store().get('a'))"
    )
    assert virtual_board.mpremote("exec", code).strip() == b"{'notes': 'b'}"


def test_without_micropython_it_warns_and_gives_the_steps(home, monkeypatch):
    monkeypatch.setattr(repl, "_ENTER_SECONDS", 0.1)
    monkeypatch.setattr(repl, "_READ_SECONDS", 0.1)
    ours, theirs = os.openpty()
    result = home.cli("install", "--yes", "--port", os.ttyname(theirs), status=1)
    os.close(ours)
    os.close(theirs)
    for part in ("Nothing was changed", "erases", "reset button", "M5Burner", "esptool"):
        assert part in result.stderr
    assert result.stdout == "" and not home.copy.exists()


def test_finding_and_confirming_come_before_any_write(home, simulator, monkeypatch):
    frames = []
    simulator.board.on_frame = frames.append
    plug_in(monkeypatch, ("/dev/mouse", 0x046D, 0xC077, None))
    assert "No M5Stack" in home.cli("install", status=1).stderr
    plug_in(monkeypatch, (simulator.port, 0x1A86, 0x55D4, "A"), ("/dev/b", 0x303A, 0x4001, "B"))
    listed = home.cli("install", "--yes", status=1).stderr
    assert simulator.port in listed and "/dev/b" in listed and "--port" in listed
    plug_in(monkeypatch, (simulator.port, 0x1A86, 0x55D4, "A"))
    assert "CH9102" in home.cli("install", input="n\n", status=1).stderr
    assert "--yes" in home.cli("install", input="", status=1).stderr
    assert frames == []
    home.cli("install", "--yes")  # a board that serves without a REPL needs only pairing
    assert home.update(likes=["雨"]) == ""
    assert simulator.board.file.read_bytes() == home.copy.read_bytes()
