"""`relations-claude`, for the dashboard's CLAUDE_CLI_PATH.

The dashboard starts a new conversation with `--mcp-config FILE MESSAGE`. That flag takes every word
up to the next one, so Claude Code looks for a file named as the message, and the reply is empty.
"""

import os
import subprocess
import sys

PROGRAM = "relations-claude"
REAL_CLAUDE = "RELATIONS_CLAUDE_PATH"  # for a `claude` that is not on the PATH


def main() -> None:
    claude = os.environ.get(REAL_CLAUDE) or "claude"
    words = sys.argv[1:]
    ends_in_a_message = len(words) > 1 and words[0] == "--print"
    if ends_in_a_message and words[-2] != "--":
        words.insert(-1, "--")
    try:
        sys.exit(subprocess.call([claude, *words]))
    except OSError as error:
        sys.exit(f"{PROGRAM} can't start {claude}: {error.strerror}. Set {REAL_CLAUDE} to it.")
