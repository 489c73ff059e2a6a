import re

import pytest

from tests.support.micropython import SCRIPTS, run_script

CHECKS = re.findall(r"^def (check_\w+)", (SCRIPTS / "parts.py").read_text("utf-8"), re.MULTILINE)


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("file_system", ["littlefs", "fat"])
def test_on_micropython(file_system, check):
    assert run_script("parts.py", file_system, check) == ""
