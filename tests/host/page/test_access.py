"""Who gets in. All but one of these talk to the app itself, with no socket."""

import socket
import sys
from types import SimpleNamespace

import pytest
import segno
from starlette.testclient import TestClient

from relations_mcp.cli.page_command import scope_of
from relations_mcp.model.audience import Audience
from relations_mcp.page import listening, views
from relations_mcp.page.access import Access, RunToken
from relations_mcp.page.app import application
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
    assert visitor.access.token.text not in response.text


@pytest.fixture
def start(petit, monkeypatch):
    """Runs `relations page` up to where it would serve, on a stand-in for the socket."""
    apps = []

    def create_server(address, family):
        return SimpleNamespace(getsockname=lambda: (address[0], address[1] or 50000))

    def run(*words):
        link = petit.cli("page", *words).stdout.splitlines()[0]
        return link, apps[-1]

    monkeypatch.setattr(socket, "create_server", create_server)
    monkeypatch.setattr(listening, "serve", lambda app, listener: apps.append(app))
    return run


def test_a_bookmark_and_an_open_form_outlast_a_restart(petit, visitor, start):
    link, app = start()
    assert link.startswith(f"{ORIGIN}/?token=")
    phone = TestClient(app)
    phone.get(link)
    form = visitor.fact("コーヒー").form("correct")
    kept = petit.folder / ".relations-page-token"
    kept.chmod(0o644)
    link_again, app = start()
    phone = TestClient(app, ORIGIN, cookies=phone.cookies, headers={"Origin": ORIGIN})
    response = phone.post(form["url"], data=form["fields"] | {"text": "紅茶"})
    assert link_again == link and petit.likes == ["紅茶"]
    assert "Max-Age" in response.headers["set-cookie"]
    assert sys.platform == "win32" or kept.stat().st_mode & 0o777 == 0o600


def test_a_new_link_ends_the_old_one_even_in_a_running_page(start):
    old_link, running = start()
    phone = TestClient(running, ORIGIN)
    assert phone.get(old_link).status_code == 200
    new_link, _ = start("--new-link")
    assert phone.get("/").status_code == phone.get(old_link).status_code == 403
    assert phone.get(new_link).status_code == 200


def test_an_emptied_token_file_lets_nobody_in_and_is_made_anew(petit, start):
    link, app = start()
    (petit.folder / ".relations-page-token").write_text("")
    assert TestClient(app, ORIGIN).get("/?token=").status_code == 403
    assert len(start()[0]) == len(link)


def test_a_page_with_secrets_opens_only_with_the_link_of_its_run(start):
    lasting, usual = start()
    phone = TestClient(usual)
    phone.get(lasting)
    link, app = start("--private", "--listen", "127.0.0.1:8741")
    phone = TestClient(app, ORIGIN, cookies=phone.cookies)
    assert phone.get("/").status_code == phone.get(lasting).status_code == 403
    assert phone.get(link).status_code == 200
    assert TestClient(usual, ORIGIN, cookies=phone.cookies).get("/").status_code == 200
    assert start("--private", "--listen", "127.0.0.1:8741")[0] != link
    assert start()[0] == lasting


@pytest.mark.parametrize(
    ("host", "on_loopback", "on_the_network"),
    [
        ("localhost:8741", 200, 200),
        ("[::1]:8741", 200, 200),
        ("192.168.1.20:8741", 403, 200),
        (f"{socket.gethostname()}.local:8741", 403, 200),
        ("elsewhere.example:8741", 403, 403),
        ("127.0.0.1.example:8741", 403, 403),
        ("[", 403, 403),
    ],
)
def test_it_answers_only_under_this_computers_names(petit, host, on_loopback, on_the_network):
    for is_open, status in ((False, on_loopback), (True, on_the_network)):
        access = Access("127.0.0.1", 8741, RunToken(), is_open)
        client = TestClient(application(scope_of(petit.env, Audience.ONLOOKER), access), ORIGIN)
        headers = {"Host": host, "Cookie": f"relations_run_8741={access.token.text}"}
        response = client.get("/", headers=headers)
        assert response.status_code == status
        assert ("--listen NAME:8741" in response.text) == (status == 403)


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


def test_for_the_network_it_warns_and_prints_a_qr_code_of_the_home_address(petit, monkeypatch):
    """The socket is a stand-in, so that no test opens a port to the network."""
    listener = SimpleNamespace(getsockname=lambda: ("0.0.0.0", 8741))
    held = ["127.0.0.1", "172.17.0.1", ("fe80::1", 0, 2), "192.168.1.20", "10.8.0.2"]
    adapter = SimpleNamespace(ips=[SimpleNamespace(ip=ip) for ip in held])
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: listener)
    monkeypatch.setattr("ifaddr.get_adapters", lambda: [adapter])
    monkeypatch.setattr(listening, "serve", lambda *_: None)
    result = petit.cli("page", "--listen", "0.0.0.0:8741")
    link, *picture = result.stdout.splitlines()
    assert link.startswith("http://192.168.1.20:8741/?token=") and "plain HTTP" in result.stderr
    tops = [[cell in " ▄" for cell in line] for line in picture]
    modules = [list(map(bool, row)) for row in segno.make(link, micro=False).matrix_iter()]
    assert tops == modules[::2]


@pytest.mark.parametrize("where", ["8741", "127.0.0.1", "127.0.0.1:x", "127.0.0.1:70000", ""])
def test_a_wrong_listen_says_what_it_takes(petit, where):
    assert "HOST:PORT" in petit.cli("page", "--listen", where, status=1).stderr


def test_a_port_in_use_is_named(petit):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = petit.cli("page", "--listen", f"127.0.0.1:{port}", status=1)
    token = (petit.folder / ".relations-page-token").read_text().strip()
    assert f"Port {port} is taken" in refused.stderr and f":{port}/?token={token}" in refused.stderr
