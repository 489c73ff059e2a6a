"""`relations-mcp`: the front for Claude."""
