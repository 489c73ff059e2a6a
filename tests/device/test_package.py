import json
import subprocess

import pytest

from relations_mcp import __version__
from tests.support.micropython import ROOT

DEVICE = ROOT / "device"
SOURCES = sorted(
    path.relative_to(DEVICE).as_posix() for path in DEVICE.glob("relations_store/*.py")
)


def test_package_json_lists_the_tree():
    package = json.loads((DEVICE / "package.json").read_text())
    assert package == {"version": __version__, "urls": [[name, name] for name in SOURCES]}


@pytest.mark.parametrize("name", SOURCES)
def test_compiles_for_uiflow2(name, tmp_path):
    mpy_cross = pytest.importorskip("mpy_cross")  # it has no wheel for Windows on ARM
    assert b"v1.25" in mpy_cross.run("--version", stdout=subprocess.PIPE).communicate()[0]
    assert mpy_cross.run("-o", str(tmp_path / "out.mpy"), str(DEVICE / name)).wait() == 0
