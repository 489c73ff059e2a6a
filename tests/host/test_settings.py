"""Settings, as people and their clients really give them."""

import pytest

from relations_mcp.errors import RelationsError
from relations_mcp.settings import Settings


@pytest.mark.parametrize(
    ("text", "budget"), [("", 20_000), ("1000", 1_000), (" 4000 ", 4_000), ("20000", 20_000)]
)
def test_the_read_budget(text, budget):
    assert Settings.from_environment({"RELATIONS_READ_BUDGET": text}).read_budget == budget


@pytest.mark.parametrize("text", ["999", "20001", "-1", "4k", "2.5", "9" * 5000])
def test_a_read_budget_out_of_range_is_refused(text):
    with pytest.raises(RelationsError, match=r"RELATIONS_READ_BUDGET .* 1000 to 20000"):
        Settings.from_environment({"RELATIONS_READ_BUDGET": text})
