"""The host's side: an MCP server and a CLI over one `Relations` object."""

__version__ = "0.4.0"
