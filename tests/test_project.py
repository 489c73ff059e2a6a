"""The project as it is shipped: its packages, their imports, and the demo."""

import ast
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.micropython import ROOT

# Each may import those after it, and none before.
LAYERS = [
    "relations_mcp.cli",
    "relations_mcp.page",
    "relations_mcp.setup",
    "relations_mcp.server",
    "relations_mcp.install",
    "relations_check",
    "relations_mcp.service",
    "relations_mcp.board",
    "relations_mcp.storage",
    "relations_mcp.settings",
    "relations_mcp.language",
    "relations_mcp.recall",
    "relations_mcp.intake",
    "relations_mcp.model",
    "relations_sim",
    "relations_timing",
    "relations_screen",
    "relations_store",
]
IMPURE = re.compile(
    r"(os|io|pathlib(?!\.PurePath)|shutil|tempfile|sqlite3|serial|socket|subprocess|threading|filelock|logging"
    r"|relations_sim)\b"
)
POSIX_ONLY = {"fcntl", "termios", "tty", "pty", "pwd", "grp", "resource"}


def imports():
    for top in ("device", "host"):
        for path in (ROOT / top).rglob("*.py"):
            parts = path.relative_to(ROOT / top).with_suffix("").parts
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    package = list(parts[: -node.level]) if getattr(node, "level", 0) else []
                    prefix = package + [
                        module for module in [getattr(node, "module", "")] if module
                    ]
                    for alias in node.names:
                        yield ".".join(parts), ".".join([*prefix, alias.name])


def layer(module):
    return next((n for n, name in enumerate(LAYERS) if f"{module}.".startswith(f"{name}.")), None)


def test_imports_point_one_way():
    edges = [(a, b) for a, b in imports() if None not in (layer(a), layer(b))]
    assert len(edges) > 100 and [(a, b) for a, b in edges if layer(a) > layer(b)] == []


def test_the_fronts_call_the_service_alone():
    """Only installing and `check-board` speak to a board themselves."""
    front = re.compile(r"relations_mcp\.(cli|page|setup|server|install)\.")
    behind = re.compile(r"relations_mcp\.(storage|intake|recall|board)\.")
    at_the_board = re.compile(r"relations_mcp\.(install\.|cli\.board_commands)")
    edges = [(a, b) for a, b in imports() if front.match(a) and behind.match(b)]
    assert [(a, b) for a, b in edges if not (at_the_board.match(a) and ".board." in b)] == []


@pytest.mark.parametrize("part", ["model", "intake", "recall", "board.patch", "board.reconcile"])
def test_the_parts_that_decide_do_no_io_and_keep_no_cache(part):
    used = {b for a, b in imports() if f"{a}.".startswith(f"relations_mcp.{part}.")}
    assert used and [name for name in used if IMPURE.match(name)] == []
    stem = ROOT.joinpath("host", "relations_mcp", *part.split("."))
    for path in stem.glob("*.py") if stem.is_dir() else [stem.with_suffix(".py")]:
        assert not re.search(
            r"\b(open|print|input|sleep)\(|\bglobal |@(lru_)?cache\b", path.read_text("utf-8")
        )


def test_only_the_driver_changes_what_is_known_of_the_board():
    transition = re.compile(r"\.(about_to_s\w+|acknowledged|found_at|pulled)\(")
    paths = (ROOT / "host").rglob("*.py")
    users = {path.name for path in paths if transition.search(path.read_text("utf-8"))}
    assert users == {"sync.py", "board_state.py"}


def test_what_windows_lacks_is_imported_only_for_a_pty_and_on_macos():
    users = {a for a, b in imports() if b.split(".")[0] in POSIX_ONLY}
    assert users == {"relations_sim.ports", "relations_mcp.storage.files"}


def test_the_server_loads_nothing_of_the_terminal_the_installer_or_the_page():
    unwanted = {
        "rich",
        "mpremote",
        "relations_mcp.page",
        "relations_mcp.language",
        "jinja2",
        "babel",
    }
    code = f"import sys, relations_mcp.server.main; print(*{unwanted} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def run(*command, cwd):
    env = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    done = subprocess.run(command, cwd=cwd, env=env | {"PYTHONUTF8": "1"}, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


@pytest.fixture
def uv():
    return os.environ.get("UV") or shutil.which("uv") or pytest.skip("needs uv: `uv run pytest`")


def test_the_wheel_holds_the_boards_code(uv, tmp_path):
    run(uv, "build", "--wheel", "--out-dir", tmp_path, cwd=ROOT)
    (package,) = tmp_path.glob("*.whl")
    shipped = set(zipfile.ZipFile(package).namelist())
    device = ROOT / "device"
    assert {path.relative_to(device).as_posix() for path in device.rglob("*.py")} <= shipped


def test_the_demo_runs_when_installed_elsewhere(uv, tmp_path):
    package = f"git+{ROOT.as_uri()}" if (ROOT / ".git").exists() else ROOT
    run(uv, "venv", "--python", sys.executable, cwd=tmp_path)
    run(uv, "pip", "install", package, cwd=tmp_path)
    shown = run(uv, "run", "--no-project", "relations", "demo", cwd=tmp_path)
    for part in ("update_relation", "#>", "=patch ", "#<", '"誕生日は2月"\n', "the same"):
        assert part in shown.replace("\r\n", "\n")
    page = ("page", "--out", "-", "--lang", "ja")  # its templates and translation are no modules
    assert "ぷちの記憶帳" in run(uv, "run", "--no-project", "relations", *page, cwd=tmp_path)
