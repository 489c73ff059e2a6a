import re
import subprocess
import sys

import pytest

from tests.support.micropython import SCRIPTS, interpreter, interpreter_32, run_script

CHECKS = re.findall(r"^def (check_\w+)", (SCRIPTS / "checks.py").read_text("utf-8"), re.MULTILINE)


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("build", [interpreter, interpreter_32])
def test_on_micropython(check, build, tmp_path):
    assert run_script("checks.py", check, cwd=tmp_path, build=build) == ""


@pytest.mark.parametrize("check", CHECKS)
def test_on_cpython(check, tmp_path):
    command = [sys.executable, SCRIPTS / "checks.py", check]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
