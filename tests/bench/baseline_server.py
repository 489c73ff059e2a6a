"""What the bridge is timed against, on the same SDK: `baseline_server.py [FILE]`.

Without FILE it is an empty server. With one it loads, edits, writes and fsyncs that JSON, and
replies as the original server does.
"""

import json
import os
import sys
from datetime import datetime
from pathlib import Path

from mcp.server import MCPServer

server = MCPServer("baseline", log_level="WARNING")


@server.tool()
def get_relations() -> str:
    store = json.loads(Path(sys.argv[1]).read_bytes()) if sys.argv[1:] else {}
    reply = {"my_relations": store, "others_relations": {}}
    return json.dumps(reply, indent=2, ensure_ascii=False)


def update_relation(
    target_id: str,
    likes: list[str] | None = None,
    feeling: str | None = None,
    remove: list[str] | None = None,
) -> str:
    path = Path(sys.argv[1])
    store = json.loads(path.read_bytes())
    entry = store[target_id]
    for item in remove or []:
        entry["likes"].remove(item)
    entry["likes"] += [item for item in likes or [] if item not in entry["likes"]]
    if feeling is not None:
        entry["feeling"] = feeling
    entry["updated_at"] = datetime.now().astimezone().isoformat(timespec="seconds")
    with path.open("wb") as file:
        file.write(json.dumps(store, indent=2, ensure_ascii=False).encode())
        file.flush()
        os.fsync(file.fileno())
    return f"updated relation for '{target_id}': {json.dumps(entry, ensure_ascii=False)}"


if __name__ == "__main__":
    if sys.argv[1:]:
        server.add_tool(update_relation)
    server.run()
