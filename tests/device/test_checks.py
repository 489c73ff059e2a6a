import re
import subprocess
import sys

import pytest

from tests.support.micropython import SCRIPTS, run_script

CHECKS = re.findall(r"^def (check_\w+)", (SCRIPTS / "checks.py").read_text("utf-8"), re.MULTILINE)


@pytest.mark.parametrize("check", CHECKS)
def test_on_micropython(check, tmp_path):
    assert run_script("checks.py", check, cwd=tmp_path) == ""


@pytest.mark.parametrize("check", CHECKS)
def test_on_cpython(check, tmp_path):
    command = [sys.executable, SCRIPTS / "checks.py", check]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
