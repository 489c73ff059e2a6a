"""Settings, as people and their clients really give them."""

import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from relations_mcp.model.errors import RelationsError
from relations_mcp.settings import Settings, shell_line
from tests.support.home import Home


@pytest.mark.parametrize(
    ("text", "budget"), [("", 20_000), ("1000", 1_000), (" 4000 ", 4_000), ("20000", 20_000)]
)
def test_the_read_budget(text, budget):
    assert Settings.from_environment({"RELATIONS_READ_BUDGET": text}).read_budget == budget


@pytest.mark.parametrize("text", ["999", "20001", "-1", "4k", "2.5", "9" * 5000])
def test_a_read_budget_out_of_range_is_refused(text):
    with pytest.raises(RelationsError, match=r"RELATIONS_READ_BUDGET .* 1000 to 20000"):
        Settings.from_environment({"RELATIONS_READ_BUDGET": text})


@pytest.mark.parametrize(
    "form", ["${TOP}", "$TOP", "%TOP%", "${env:TOP}", "$env:TOP", "${UNSET:-/top}", " /top"]
)
@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("PETIT_DATA_DIR", "data_dir"),
        ("CHARACTERS_DIR", "characters_dir"),
        ("RELATIONS_PATH", "copy_path"),
        ("RELATIONS_PORT", "port"),
    ],
)
def test_paths_are_expanded_and_trimmed(name, field, form):
    settings = Settings.from_environment({name: f"{form}/data\r", "TOP": "/top"})
    assert Path(getattr(settings, field)) == Path("/top/data")


def test_ids_are_expanded_and_trimmed(home):
    environ = {**home.env, "CHARACTER_ID": "${A} ", "OWNER_ID": " $B", "OWNER_NAME": "${B}さん"}
    environ |= {"A": "mugi", "B": "sakura", "RELATIONS_READ_BUDGET": "${N:-2000}"}
    settings = Settings.from_environment(environ)
    assert (settings.character, settings.read_budget) == ("mugi", 2000)
    assert settings.given_owner == ("sakura", "sakuraさん")


def test_home_is_known_even_to_a_server_that_inherits_nothing():
    settings = Settings.from_environment({"PETIT_DATA_DIR": "${HOME}/data"})
    assert settings.data_dir == Path.home() / "data"


@pytest.mark.parametrize(
    "name", ["CHARACTER_ID", "OWNER_ID", "PETIT_DATA_DIR", "CHARACTERS_DIR", "RELATIONS_PATH"]
)
@pytest.mark.parametrize("others", [{}, {"NAME": ""}])
def test_an_unset_variable_is_refused_and_starts_no_memory(home, name, others, monkeypatch):
    monkeypatch.chdir(home.folder.parent)
    home.env |= {name: "${NAME}", **others}
    said = home.refusal("update_relation", target_id="self", likes=["雨"])
    assert name in said and "NAME is not set" in said and not list(home.folder.parent.iterdir())


def test_an_unset_port_leaves_the_host_copy_serving(home):
    home.env["RELATIONS_PORT"] = "${PORT}"
    assert "${PORT} is not its port" in home.update(likes=["雨"]) and home.likes == ["雨"]


@pytest.mark.parametrize("path", ["/nas/share$/x", "/ke$ha", "/%E3%81%82", "/100%/a%"])
def test_what_only_looks_like_a_variable_is_a_name(path):
    assert Settings.from_environment({"PETIT_DATA_DIR": path}).data_dir == Path(path)


@pytest.mark.parametrize("name", ["mugi ", "${NAME}"])
def test_a_memory_kept_under_an_odd_name_stays_reachable(tmp_path, name):
    home = Home(tmp_path, name)
    home.write({"self": {"likes": ["雨"]}})
    assert home.get()["my_relations"] == home.store


def test_a_data_folder_named_as_typed_serves_until_the_meant_one_exists(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    environ = {"PETIT_DATA_DIR": "${TOP}/data", "TOP": str(tmp_path)}
    for folder in (tmp_path / "${TOP}/data", tmp_path / "data"):
        folder.mkdir(parents=True)
        assert Settings.from_environment(environ).data_dir == folder


def test_a_blank_character_is_refused(home):
    with pytest.raises(RelationsError, match="blank"):
        Settings.from_environment({**home.env, "CHARACTER_ID": " "})


def test_where_case_is_ignored_both_spellings_are_one_character(home, simulator):
    home.env["RELATIONS_PORT"] = simulator.port
    home.update(likes=["雨"])
    capital = Home(home.folder, "Petit")
    capital.env["RELATIONS_PORT"] = simulator.port
    if not capital.copy.exists():  # here case counts, so a link stands in
        capital.copy.parents[1].symlink_to("petit")
    for spelling in (home, capital):
        read = spelling.get()
        assert read["my_relations"] == home.store
        assert not read.get("others_relations") and "notice" not in read


def test_a_board_claimed_under_the_other_spelling_is_still_its_own(home, simulator):
    capital = Home(home.folder, "Petit")
    capital.env["RELATIONS_PORT"] = simulator.port
    capital.update(likes=["雨"])
    capital.copy.parents[1].rename(home.copy.parents[1])
    if not capital.copy.exists():
        capital.copy.parents[1].symlink_to("petit")
    assert capital.update(likes=["雪"]) == "" and "in sync" in capital.cli("install", "-y").stdout


def test_where_case_counts_they_are_two(home):
    home.write({})
    capital = Home(home.folder, "Petit")
    if capital.copy.exists():
        pytest.skip("this file system ignores case")
    capital.write({})
    assert list(capital.relations.settings.sibling_copies()) == ["petit"]


WINDOWS_WORDS = {
    "CHARACTER_ID=ぷち": "CHARACTER_ID=ぷち",
    r"C:\bin\relations-mcp": r'"C:\bin\relations-mcp"',
    r"C:\Tom & O'Neil (x86)": '''"C:\\Tom & O'Neil (x86)"''',
    "a;b,c": '"a;b,c"',
    "@a": '"@a"',
    r"\\nas\it's$": r"'\\nas\it''s$'",
    "$a’`b": "'$a’’`b'",
}


@pytest.fixture
def on_windows(monkeypatch):
    monkeypatch.setattr("relations_mcp.settings.sys", SimpleNamespace(platform="win32"))


def test_commands_are_quoted_for_windows(home, on_windows):
    assert shell_line(list(WINDOWS_WORDS)) == " ".join(WINDOWS_WORDS.values())
    command = home.relations.settings.command("import", Path("a&b.json"))
    assert command == f'relations import "{Path.cwd() / "a&b.json"}" --character petit'


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
def test_powershell_reads_those_words_back(on_windows):
    script = shell_line(["Write-Output", *WINDOWS_WORDS])
    shown = subprocess.check_output(["pwsh", "-NoProfile", "-Command", script], encoding="utf-8")
    assert shown.splitlines() == list(WINDOWS_WORDS)
