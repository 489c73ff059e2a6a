"""A server that stays up while a test does other things, as it does through a conversation."""

from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client

from relations_mcp.server.main import build

from .home import text_of


class Conversation:
    def __init__(self, portal, client):
        self._portal = portal
        self._client = client

    def attempt(self, tool, **arguments):
        """The whole result, which may be a refusal."""
        return self._portal.call(self._client.call_tool, tool, arguments)

    def read(self, **arguments):
        return text_of(self.attempt("get_relations", **arguments))

    def update(self, target="owner", **arguments):
        return text_of(self.attempt("update_relation", target_id=target, **arguments))


@contextmanager
def conversation(home):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(build(home.env))) as client,
    ):
        yield Conversation(portal, client)
