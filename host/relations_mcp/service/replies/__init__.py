"""The replies of the tools, each within its limit."""

from typing import Any

from ...model.notices import joined
from ..calls import Outcome

READ_LIMIT = 20_000
UPDATE_LIMIT = 4_000


def with_notices(text: str, outcome: Outcome[Any]) -> str:
    return f"{text}\n{joined(outcome.notices)}" if outcome.notices else text
