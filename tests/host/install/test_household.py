"""Several characters on one board, a second computer, and a stranger's board."""

import os
import subprocess

import pytest

from relations_mcp.settings import characters_in
from relations_sim.ports import running
from tests.support.home import SCRIPTS, Home


def install(home, board, *flags, **keywords):
    return home.cli("install", "--yes", "--port", board.port, *flags, **keywords)


def character(folder, name):
    home = Home(folder, name)
    home.write({"owner": {"likes": [f"{name}の記憶"]}})
    return home


def newcomer(folder):
    """A computer with no characters, where none is named."""
    home = Home(folder)
    del home.env["CHARACTER_ID"]
    return home


def on_flash(simulator):
    files = simulator.board.file.parent.glob("relations*.json")
    return sorted(path.read_bytes() for path in files)


@pytest.fixture
def family(home, simulator):
    family = [character(home.folder, name) for name in ("petit", "sora", "むぎ")]
    for member in family:
        install(member, simulator, "--share")
    return family


def test_sharing_keeps_the_first_in_place_and_later_needs_no_flag(family, simulator):
    assert simulator.board.file.read_bytes() == family[0].copy.read_bytes()
    assert "in sync" in install(family[1], simulator).stdout
    assert [member.update(likes=["雨"]) for member in family] == ["", "", ""]
    assert on_flash(simulator) == sorted(member.copy.read_bytes() for member in family)


def test_without_share_anothers_board_is_left_alone(family, simulator):
    before, outsider = on_flash(simulator), Home(family[0].folder, "mofu")
    said = install(outsider, simulator, status=1).stderr
    assert said.index("--share") < said.index("--reclaim")
    install(outsider, simulator, "--share", "--reclaim", status=2)
    assert on_flash(simulator) == before and not outsider.copy.parents[1].exists()


@pytest.mark.parametrize("taker", ["petit", "sora", "mofu"])
def test_reclaim_saves_everyone_else_and_leaves_one(family, simulator, taker):
    folder = family[0].folder
    home = character(folder, taker) if taker == "mofu" else Home(folder, taker)
    if taker != "mofu":  # a change that only the board has
        elsewhere = Home(folder / "elsewhere", taker)
        elsewhere.env["RELATIONS_PORT"] = simulator.port
        assert elsewhere.update(likes=["雪"]) == ""
    install(home, simulator, "--reclaim")
    assert home.likes == [f"{taker}の記憶", *["雪"] * (taker != "mofu")]
    assert on_flash(simulator) == [simulator.board.file.read_bytes()] == [home.copy.read_bytes()]
    saved = {path.read_bytes() for path in (folder / "reclaimed").rglob("*.json")}
    for member in family:
        if member.copy != home.copy:
            assert member.copy.read_bytes() in saved and f"belongs to {taker!r}" in member.read()


def test_reclaim_removes_nobody_until_all_are_saved(family, simulator):
    before, folder = on_flash(simulator), family[0].folder
    (folder / "reclaimed").mkdir()
    family[0].relations.settings.reclaimed_dir("むぎ").touch()  # a file where its folder would go
    install(Home(folder, "mofu"), simulator, "--reclaim", status=1)
    assert on_flash(simulator) == before


def test_the_code_stays_until_the_last_character_leaves(home, virtual_board):
    board, petit, sora = virtual_board, *(character(home.folder, n) for n in ("petit", "sora"))
    install(petit, board)
    install(sora, board, "--share")
    assert "stays on the board for 'sora'" in install(petit, board, "--uninstall").stdout
    assert petit.relations.pairing().value is None
    assert "agree" in sora.cli("sync").stdout
    install(petit, board)
    assert "stays on the board for 'petit'" in install(sora, board, "--uninstall").stdout
    install(petit, board, "--uninstall")
    names = board.listdir()
    assert not {"lib", "main.py"} & set(names) and sum(n.endswith(".json") for n in names) == 2

    assert "--share" in install(Home(home.folder, "mofu"), board, status=1).stderr
    install(sora, board)
    install(sora, board, "--uninstall")
    assert board.listdir() == names


def test_a_second_computer_takes_the_boards_only_character(home, simulator, tmp_path):
    install(character(home.folder, "petit"), simulator)
    for command in ("show", "sync", "install"):
        second = newcomer(tmp_path / command)
        second.cli(command, "--port", simulator.port, *["--yes"] * (command == "install"))
        assert characters_in(second.folder / "characters") == ["petit"]
        assert second.copy.read_bytes() == home.copy.read_bytes()


def test_a_second_computer_is_told_the_names_and_creates_nothing(family, simulator, tmp_path):
    second = newcomer(tmp_path / "second")
    said = second.cli("show", "--port", simulator.port, status=1).stderr
    assert "petit, sora, むぎ" in said and "--reclaim" not in said and not second.folder.exists()
    shown = second.cli("show", "--port", simulator.port, "--character", "sora").stdout
    assert "soraの記憶" in shown


def test_a_second_computer_restarts_a_board_to_ask_whose_it_is(home, virtual_board, tmp_path):
    install(character(home.folder, "petit"), virtual_board)
    virtual_board.listdir()  # which leaves it at the REPL
    second = newcomer(tmp_path / "second")
    second.cli("show", "--port", virtual_board.port)
    assert not second.folder.exists()
    second.cli("sync", "--port", virtual_board.port)
    assert characters_in(second.folder / "characters") == ["petit"]


@pytest.mark.parametrize(
    ("flags", "answers", "merges"),
    [([], b"y\nn\n", False), ([], b"y\ny\n", True), (["--yes"], b"", True)],
)
def test_a_strangers_board_is_merged_only_with_consent(
    home, simulator, tmp_path, flags, answers, merges
):
    install(character(home.folder, "petit"), simulator)
    pairing, friend = home.relations.pairing().value, Home(tmp_path / "friend")
    friend.write({"owner": {"likes": ["よその記憶"]}})
    with running(tmp_path / "their flash") as theirs:
        install(friend, theirs)
        keyboard, terminal = os.openpty()
        os.write(keyboard, answers)
        command = [SCRIPTS / "relations", "install", "--port", theirs.port, *flags]
        done = subprocess.run(
            command, env=home.process_env, stdin=terminal, capture_output=True, timeout=60
        )
        os.close(keyboard)
        os.close(terminal)
        assert done.returncode == (not merges) and b"never" in done.stderr, done.stderr
        assert ("よその記憶" in home.likes) == merges
        assert theirs.board.file.read_bytes() == (home if merges else friend).copy.read_bytes()
        assert (home.relations.pairing().value == pairing) != merges


def test_a_household_gets_one_copy_of_the_code_and_leaves_together(home, virtual_board):
    family = [character(home.folder, name) for name in ("petit", "sora")]
    shown = install(home, virtual_board, "--household").stdout
    assert shown.count("The library goes to") == 1 and shown.count("in sync") == 2
    assert [member.update(likes=["雨"]) for member in family] == ["", ""]
    install(home, virtual_board, "--household", "--uninstall")
    assert not {"lib", "main.py"} & set(virtual_board.listdir())
    assert [member.relations.pairing().value for member in family] == [None, None]


def test_the_line_for_claude_keeps_the_owner_that_the_memory_has(home, simulator):
    claude = Home(home.folder)
    claude.env |= {"OWNER_ID": "aki", "OWNER_NAME": "あき"}
    claude.update(likes=["雨"])
    assert "-e OWNER_ID=aki -e 'OWNER_NAME=あき'" in install(home, simulator).stdout


def test_reclaiming_a_wiped_board_leaves_the_others_no_place(family, simulator):
    for path in simulator.board.flash.iterdir():
        path.unlink()
    simulator.board.reboot()
    install(family[1], simulator, "--reclaim")
    assert on_flash(simulator) == [family[1].copy.read_bytes()]
