"""The tools: what a model is told of each, and which call of `Relations` it makes.

Some models fill every optional argument, so 0 and "" mostly mean that it was not given.
"""

from . import looking_back, reading, writing
from .tool import Tool


def tools_for(owner_id: str, owner_name: str) -> dict[str, Tool]:
    return (
        reading.tools(owner_id, owner_name)
        | writing.tools(owner_id, owner_name)
        | looking_back.tools(owner_id)
    )
