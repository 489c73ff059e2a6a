"""The screen as it is shipped, and the stand-in M5 that it is tested on."""

import ast
import json
import subprocess
from xml.etree import ElementTree

import pytest

import relations_store
from relations_mcp import __version__
from relations_sim import SimulatedBoard
from relations_sim.m5 import M5, MisdrawError
from tests.screen.pictures import DOCS, pictures, put
from tests.support.micropython import ROOT

PACKAGE = ROOT / "device" / "relations_screen"
SOURCES = sorted(PACKAGE.glob("*.py"))


def test_it_uses_only_the_public_api_of_the_store():
    nodes = [node for path in SOURCES for node in ast.walk(ast.parse(path.read_bytes()))]
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    named = {node.module for node in imports} | {
        alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names
    }
    assert named <= {None, "pages", "text", "sys", "binascii", "typing", "relations_store"}
    imported = {a.name for node in imports if node.module == "relations_store" for a in node.names}
    assert imported and imported <= set(relations_store.__all__)
    used = {
        f"{node.value.id}.{node.attr}"
        for node in nodes
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in ("store", "console")
    }
    assert used == {"store.get", "store.newest", "store.targets", "console.poll", "console.changed"}


def test_package_json_lists_the_tree():
    urls = [[f"relations_screen/{path.name}", path.name] for path in SOURCES]
    assert json.loads((PACKAGE / "package.json").read_text()) == {
        "version": __version__,
        "urls": urls,
    }


def test_mip_installs_it(virtual_board):
    virtual_board.mpremote("mip", "install", str(PACKAGE / "package.json"))
    assert b"True" in virtual_board.mpremote(
        "exec", "import relations_screen.pages as p;print(bool(p))"
    )


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.name)
def test_compiles_for_uiflow2(path, tmp_path):
    mpy_cross = pytest.importorskip("mpy_cross")  # it has no wheel for Windows on ARM
    assert b"v1.25" in mpy_cross.run("--version", stdout=subprocess.PIPE).communicate()[0]
    assert mpy_cross.run("-o", str(tmp_path / "out.mpy"), str(path)).wait() == 0


def test_the_docs_pictures_are_what_the_code_draws():
    for name, svg in pictures().items():
        assert ">simulated</text>" in svg
        assert (DOCS / name).read_text("utf-8") == svg, "uv run python -m tests.screen.pictures"


def test_text_stays_text_in_the_picture(tmp_path):
    board = SimulatedBoard(tmp_path, model="cores3")
    put(board, {"]]>&\x00": {"feeling": '</text><a b="\x1b">'}}, "<!--&amp;")
    elements = list(ElementTree.fromstring(board.screen.svg).iter())
    assert {"<!--&amp;", "]]>&", '</text><a b=" ">'} <= {element.text for element in elements}
    assert not any(element.tag.endswith("}a") for element in elements)


@pytest.mark.parametrize(
    ("model", "code", "error"),
    [
        ("cores3", "setFont(None)", MisdrawError),
        ("cores3", "drawString('あ', 0, 0)", MisdrawError),
        ("cores3", "drawString('a\\nb', 0, 0)", MisdrawError),
        ("cores3", "drawString('😀', 0, 0)", MisdrawError),
        ("cores3", "setFont(lcd.FONTS.EFontJA24); lcd.textWidth('𠮷')", MisdrawError),
        ("cores3", "setFont(lcd.FONTS.EFontJA24); lcd.drawString('♥', 0, 0)", MisdrawError),
        ("cores3", "drawString('ab', 310, 0)", MisdrawError),
        ("cores3", "drawString('a', 0, 230)", MisdrawError),
        ("cores3", "drawString('a', 0, 0); lcd.drawString('b', 5, 5)", MisdrawError),
        ("cores3", "drawString('a', 1.0, 0)", MisdrawError),
        ("cores3", "fillCircle(2, 9, 3, 0)", MisdrawError),
        ("cores3", "fillRoundRect(0, 0, 3, 8, 4, 0)", MisdrawError),
        ("cores3", "fillScreen(0x1000000)", MisdrawError),
        ("cores3", "setBrightness(256)", MisdrawError),
        ("cores3", "setTextColor()", TypeError),
        ("cores3", "setTextWrap(True)", AttributeError),
        ("stickc-plus", "FONTS.EFontJA24", AttributeError),
    ],
)
def test_the_stand_in_refuses_what_would_misdraw(model, code, error):
    with pytest.raises(error):
        exec(f"lcd.{code}", {"lcd": M5(model).Lcd})
