"""The real Claude Code, run against a stand-in for its API on loopback."""

import json
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from .micropython import ROOT

# npm's postinstall script would only copy it from this package.
_PROGRAM = "node_modules/@anthropic-ai/claude-code-*/claude"


def program():
    """The pinned copy, and never one from PATH, which may be signed in."""
    folder = Path(os.environ.get("PINNED_CLAUDE_CODE") or ROOT / ".tools" / "claude")
    found = sorted(folder.absolute().glob(_PROGRAM))
    if not found:
        stop = pytest.fail if os.environ.get("REQUIRE_CLAUDE_CODE") else pytest.skip
        stop("needs Claude Code in .tools/claude, where .ci/run installs it")
    return found[0]


class MockApi(ThreadingHTTPServer):
    """Asks for each of `calls`, a tool's name and its arguments, and then says "done"."""

    def __init__(self, calls):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.calls = list(calls)
        self.requests = []
        self.output = ""

    @property
    def first_request(self):
        return json.dumps(self.requests[0], ensure_ascii=False)

    @property
    def conversation(self):
        """Its id, from a run with `--output-format stream-json`."""
        return json.loads(self.output.splitlines()[-1])["session_id"]

    @property
    def results(self):
        blocks = [
            block
            for message in self.requests[-1]["messages"]
            if isinstance(message["content"], list)
            for block in message["content"]
        ]
        return [block for block in blocks if block["type"] == "tool_result"]

    def events_for(self, request):
        self.requests.append(request)
        number = len(self.requests)
        if self.calls and request.get("tools"):
            name, arguments = self.calls.pop(0)
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
            reason = "tool_use"
        else:
            block = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": "done"}
            reason = "end_turn"
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
        return [
            {"type": "message_start", "message": message | {"model": "mock", "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path.partition("?")[0] != "/v1/messages":
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in self.server.events_for(json.loads(body)):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def _serving(calls):
    with MockApi(calls) as api:
        threading.Thread(target=api.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield api
        finally:
            api.shutdown()


def run_claude(user_home, flags, calls=(), *, cwd=None, variables=(), through=None, status=0):
    """With cron's PATH, a dummy key, and nothing else of our environment. It is started `through`
    a wrapper, if one is given, which finds it on the PATH."""
    command = [through or program(), *flags]
    with _serving(calls) as api:
        env = {
            "HOME": str(user_home),
            "PATH": f"{program().parent}:/usr/bin:/bin",
            "TMPDIR": str(user_home.parent),
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{api.server_port}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        done = subprocess.run(
            command,
            input=b"Good morning.",
            env=env | dict(variables),
            cwd=cwd or user_home,
            capture_output=True,
            timeout=120,
        )
    assert done.returncode == status, (done.stdout + done.stderr).decode()
    api.output = done.stdout.decode()
    return api
