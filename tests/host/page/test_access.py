"""Who gets in. All but one of these talk to the app itself, with no socket."""

import socket
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
import segno
from starlette.testclient import TestClient

from relations_mcp.page import listening, views
from relations_mcp.page.access import Access
from relations_mcp.page.app import application
from relations_mcp.page.looking import Scope
from tests.support.page import ORIGIN


@pytest.mark.parametrize("token", [None, "", "wrong", "あ"])
def test_nothing_is_served_without_the_token(visitor, token):
    stranger = TestClient(visitor.app, ORIGIN)
    for view in [*views.BY_NAME, "favicon.ico"]:
        asked = {"character": "petit", "target": "owner", "token": token}
        response = stranger.get(f"/{view}", params=asked)
        assert response.status_code == 403 and "relations page" in response.text
        assert "ぷち" not in response.text and "set-cookie" not in response.headers


def test_the_token_becomes_a_cookie_and_leaves_the_address(visitor):
    response = TestClient(visitor.app, ORIGIN).get(visitor.access.link)
    cookie = response.history[0].headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    assert response.url == f"{ORIGIN}/" and "ぷち" in response.text
    assert visitor.access.token not in response.text


def test_each_start_has_a_token_of_its_own():
    assert Access("127.0.0.1", 1).link != Access("127.0.0.1", 1).link


@pytest.mark.parametrize(
    ("host", "on_loopback", "on_the_network"),
    [
        ("localhost:8765", 200, 200),
        ("[::1]:8765", 200, 200),
        ("192.168.1.20:8765", 403, 200),
        (f"{socket.gethostname()}.local:8765", 403, 200),
        ("elsewhere.example:8765", 403, 403),
        ("127.0.0.1.example:8765", 403, 403),
        ("[", 403, 403),
    ],
)
def test_it_answers_only_under_this_computers_names(petit, host, on_loopback, on_the_network):
    for is_open, status in ((False, on_loopback), (True, on_the_network)):
        access = Access("127.0.0.1", 8765, is_open)
        client = TestClient(application(Scope(petit.env), access), ORIGIN)
        headers = {"Host": host, "Cookie": f"relations_8765={access.token}"}
        assert client.get("/", headers=headers).status_code == status


@pytest.mark.parametrize("origin", [None, "null", "http://elsewhere.example", "http://127.0.0.1:9"])
def test_a_post_from_anywhere_else_changes_nothing(petit, visitor, origin):
    form = visitor.fact("コーヒー").form("remove")
    headers = {"Origin": origin} if origin else {}
    assert visitor.client.post(form["url"], data=form["fields"], headers=headers).status_code == 403
    assert petit.likes == ["コーヒー"]


def test_looking_writes_nothing_even_with_a_forms_fields(petit, visitor):
    form = visitor.fact("コーヒー").form("remove")
    before = petit.snapshot()
    visitor.client.get(form["url"], params=form["fields"])
    assert {view.status for view in visitor.everything()} == {200}
    assert petit.snapshot() == before


def test_the_policy_allows_no_script_and_nothing_from_outside(visitor):
    view = visitor.open()
    policy = view.response.headers["content-security-policy"]
    for directive in ("default-src", "script-src", "frame-ancestors", "base-uri"):
        assert f"{directive} 'none'" in policy
    assert "unsafe" not in policy and "script" not in view.tags
    assert view.response.headers["cache-control"] == "no-store"


def test_it_listens_on_loopback_unless_told_otherwise(petit, monkeypatch):
    bound = []

    def serve(app, listener):
        with listener:
            bound.append(listener.getsockname())

    monkeypatch.setattr(listening, "serve", serve)
    result = petit.cli("page")
    link = urlsplit(result.stdout.splitlines()[0])
    assert bound == [("127.0.0.1", link.port)] and link.query.startswith("token=")
    assert "plain HTTP" not in result.stderr


def test_for_the_network_it_warns_and_prints_a_qr_code_of_the_home_address(petit, monkeypatch):
    """The socket is a stand-in, so that no test opens a port to the network."""
    listener = SimpleNamespace(getsockname=lambda: ("0.0.0.0", 8765))
    held = ["127.0.0.1", "172.17.0.1", ("fe80::1", 0, 2), "192.168.1.20", "10.8.0.2"]
    adapter = SimpleNamespace(ips=[SimpleNamespace(ip=ip) for ip in held])
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: listener)
    monkeypatch.setattr("ifaddr.get_adapters", lambda: [adapter])
    monkeypatch.setattr(listening, "serve", lambda *_: None)
    result = petit.cli("page", "--listen", "0.0.0.0:8765")
    link, *picture = result.stdout.splitlines()
    assert link.startswith("http://192.168.1.20:8765/?token=") and "plain HTTP" in result.stderr
    tops = [[cell in " ▄" for cell in line] for line in picture]
    modules = [list(map(bool, row)) for row in segno.make(link, micro=False).matrix_iter()]
    assert tops == modules[::2]


@pytest.mark.parametrize("where", ["8765", "127.0.0.1", "127.0.0.1:x", "127.0.0.1:70000", ""])
def test_a_wrong_listen_says_what_it_takes(petit, where):
    assert "HOST:PORT" in petit.cli("page", "--listen", where, status=1).stderr


def test_a_port_in_use_is_named(petit):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        where = f"127.0.0.1:{taken.getsockname()[1]}"
        assert f"Can't listen on {where}" in petit.cli("page", "--listen", where, status=1).stderr
