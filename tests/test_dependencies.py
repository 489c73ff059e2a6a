"""What the project asks to have installed."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.micropython import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
LOCK = tomllib.loads((ROOT / "uv.lock").read_text(encoding="utf-8"))
RUNTIME = PROJECT["project"]["dependencies"]


def imported_under(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


@pytest.mark.parametrize(
    ("folder", "further"),
    [
        ("host", PROJECT["project"]["optional-dependencies"]["fixtures"]),
        ("tests", PROJECT["dependency-groups"]["dev"]),
    ],
)
def test_each_imported_library_is_declared(folder, further):
    providers = packages_distributions()
    modules = set(imported_under(folder)) - sys.stdlib_module_names
    used = {canonicalize_name(providers[module][0]) for module in modules if module in providers}
    declared = {Requirement(line).name for line in RUNTIME + further}
    assert "mcp" in used and used - declared <= {PROJECT["project"]["name"]}


@pytest.mark.parametrize(
    ("platform", "machine", "has_wheel"),
    [
        ("linux", "armv7l", True),
        ("linux", "aarch64", True),
        ("darwin", "arm64", True),
        ("win32", "AMD64", True),
        ("linux", "armv6l", False),
        ("linux", "riscv64", False),
        ("freebsd14", "amd64", False),
    ],
)
def test_mpy_cross_which_cannot_be_built_is_asked_for_where_it_has_a_wheel(
    platform, machine, has_wheel
):
    there = {"sys_platform": platform, "platform_machine": machine}
    markers = [need.marker for need in map(Requirement, RUNTIME) if need.name == "mpy-cross"]
    assert any(marker.evaluate(there) for marker in markers) == has_wheel


@pytest.mark.parametrize(
    ("platform", "machine", "tags"),
    [
        ("darwin", "x86_64", r"macosx_\d+_\d+_(x86_64|universal2)"),
        ("darwin", "arm64", r"macosx_\d+_\d+_(arm64|universal2)"),
        ("win32", "ARM64", "win_arm64"),
        ("win32", "AMD64", "win_amd64"),
        ("linux", "aarch64", r"manylinux\w+_aarch64"),
    ],
)
def test_the_lock_has_wheels_so_that_nothing_is_compiled(platform, machine, tags):
    there = {"sys_platform": platform, "platform_machine": machine}
    waiting, seen = [{"name": PROJECT["project"]["name"]}], set()
    while waiting:
        need = waiting.pop()
        if str(need) in seen or ("marker" in need and not Marker(need["marker"]).evaluate(there)):
            continue
        seen.add(str(need))
        (package,) = (
            package
            for package in LOCK["package"]
            if package["name"] == need["name"]
            and need.get("version") in (None, package.get("version"))
        )
        waiting += package.get("dependencies", [])
        waiting += package.get("dev-dependencies", {}).get("dev", [])
        for extra in need.get("extra", []):
            waiting += package["optional-dependencies"][extra]
        if "registry" in package["source"]:
            names = " ".join(wheel["url"] for wheel in package["wheels"])
            assert re.search(rf"(none-any|{tags})\.", names), package["name"]
    assert any("cryptography" in need for need in seen)
