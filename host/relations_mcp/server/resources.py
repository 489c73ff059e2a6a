"""The character's own store as MCP resources, whole, for clients that attach them."""

from urllib.parse import unquote

from mcp import types

from ..model.errors import RelationsError
from ..model.notices import joined
from ..model.store import dump
from ..service.relations import Relations

_JSON = "application/json"
_STORE = "relations://store"
_TARGET = "relations://target/"

STORE = types.Resource(
    uri=_STORE,
    name="relations",
    description="All that this character knows and feels about itself and others.",
    mime_type=_JSON,
)
TARGET = types.ResourceTemplate(
    uri_template=_TARGET + "{target_id}",
    name="relation",
    description="What this character knows and feels about one target.",
    mime_type=_JSON,
)


def read(relations: Relations, uri: str) -> list[types.TextResourceContents]:
    """The JSON, then any notices as plain text."""
    if uri != _STORE and not uri.startswith(_TARGET):
        raise RelationsError(f"No such resource. There are {_STORE} and {TARGET.uri_template}.")
    outcome = relations.read_with_facts()
    version, facts = outcome.value
    notices = [_contents(uri, "text/plain", joined(outcome.notices))] if outcome.notices else []
    if uri == _STORE:
        relations.has_shown(fact for _, fact in facts)
        return [_contents(uri, _JSON, version.data.decode()), *notices]
    target = relations.resolve(unquote(uri.removeprefix(_TARGET)), version.store)
    if target not in version.store:
        raise RelationsError(f"{target!r} not found")
    relations.has_shown(fact for its_target, fact in facts if its_target == target)
    return [_contents(uri, _JSON, dump(version.store[target])), *notices]


def _contents(uri: str, mime_type: str, text: str) -> types.TextResourceContents:
    return types.TextResourceContents(uri=uri, mime_type=mime_type, text=text)
