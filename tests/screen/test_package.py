"""The screen as it is shipped, and the stand-in M5 that it is tested on."""

import ast
import json
import subprocess
from xml.etree import ElementTree

import pytest

import relations_store
from relations_mcp import __version__
from relations_sim import SimulatedBoard
from relations_sim.m5 import M5, MisdrawError, text_on
from tests.screen.pictures import IMAGES, pictures, put
from tests.support.micropython import ROOT

PACKAGE = ROOT / "device" / "relations_screen"
SOURCES = sorted(PACKAGE.glob("*.py"))


def test_it_uses_only_the_public_api_of_the_store():
    nodes = [node for path in SOURCES for node in ast.walk(ast.parse(path.read_bytes()))]
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    named = {node.module for node in imports} | {
        alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names
    }
    built_in = {
        "binascii",
        "collections",
        "gc",
        "json",
        "micropython",
        "os",
        "select",
        "sys",
        "time",
    }
    assert named <= built_in | {"M5", "typing", "relations_store"}
    imported = {a.name for node in imports if node.module == "relations_store" for a in node.names}
    assert imported and imported <= set(relations_store.__all__)
    used = {
        f"{node.value.id}.{node.attr}"
        for node in nodes
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in ("store", "console")
    }
    assert used == {
        "store.newest",
        "store.path",
        "store.size",
        "console.poll",
        "console.changed",
        "console.unload_when_idle",
    }
    manual = (ROOT / "docs" / "board-api.md").read_text("utf-8")
    assert [name for name in used if f"`{name}" not in manual] == []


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
        assert (IMAGES / name).read_text("utf-8") == svg, "uv run python -m tests.screen.pictures"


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
        ("cores3", "setFont(lcd.FONTS.EFontJA24); lcd.drawString('鯖', 0, 0)", MisdrawError),
        ("cores3", "drawString('ã', 0, 0)", MisdrawError),
        ("dial", "drawString('a', 30, 30)", MisdrawError),
        ("coreink", "setTextColor(0xFFD07A); lcd.drawString('a', 0, 0)", MisdrawError),
        ("stickc-plus", "FONTS.EFontJA24", AttributeError),
    ],
)
def test_the_stand_in_refuses_what_would_misdraw(model, code, error):
    with pytest.raises(error):
        exec(f"lcd.{code}", {"lcd": M5(model).Lcd})


def test_the_stand_ins_e_paper_refreshes_for_each_stroke_outside_a_write():
    m5 = M5("coreink")
    m5.Lcd.fillScreen(0)
    m5.Lcd.fillCircle(9, 9, 3, 0)
    m5.Lcd.startWrite()
    m5.Lcd.drawString("a", 0, 0)
    assert (m5.Lcd.refreshes, text_on(m5)) == (2, "")
    m5.Lcd.endWrite()
    assert (m5.Lcd.refreshes, text_on(m5)) == (3, "a")
