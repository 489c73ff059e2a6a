"""The manual's commands run, its briefs are the product's own, and its links resolve."""

import re
import shlex
import subprocess
import time
from datetime import datetime
from urllib.parse import unquote, urlsplit

import pytest

from relations_mcp.cli.main import relations as cli
from tests.support.home import SCRIPTS
from tests.support.micropython import ROOT
from tests.support.petit_home import PetitHome, put
from tests.support.usb import plug_in

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
FENCED = re.compile(r"^ *```(\w*)\n(.*?)```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"(?:^|`|\$ |uv run |/data/bin/)relations ([^`\n]+)", re.MULTILINE)
PLACEHOLDER = re.compile(r"\b(?:COMMAND|FILE)\b")
PORTS = re.compile(r"/dev/ttyACM0|socket://\S+")


def commands_in(page):
    """The words of each, in order. A bare name in a sentence only mentions its command."""
    for found in COMMAND.finditer(PAGES[page]):
        words = shlex.split(found[1], comments=True)
        is_a_mention = found[0].startswith("`") and len(words) == 1
        if not is_a_mention and not PLACEHOLDER.search(found[1]):
            yield words


def serves(words):
    return "--out" not in words and bool({"page", "--page", "sim"} & set(words))


@pytest.fixture
def house(user_home):
    house = PetitHome(user_home)
    house.shell.env |= {"CHARACTER_ID": "petit", "EDITOR": "true", "VISUAL": "true"}
    return house


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands_in(page))])
def test_the_commands_that_end_work_in_their_order(page, house, simulator, monkeypatch):
    monkeypatch.setattr("relations_mcp.setup.trial.instructions_of", lambda entry, environ: "")
    plug_in(monkeypatch, (simulator.port, 0x303A, 0x811A, "f412fa000001"))
    put(house.user / "old.json", '{"花子": {"likes": ["お茶"]}}'.encode("cp932"))
    house.setup()
    house.cli("update", "self", "--like", "rain")
    for words in commands_in(page):
        if not serves(words) and words != ["demo"]:  # test_project.py runs that
            house.cli(*(PORTS.sub(simulator.port, word) for word in words), input="y\n")
        if words == ["setup", "--remove"] or "--uninstall" in words:
            house.cli(words[0], "--yes")  # the page's later commands need it again
    assert house.petit.store["self"]["likes"] == ["rain"]


def serving_commands():
    """On a free port of loopback, since a test opens no network and no fixed port."""
    lines = {shlex.join(words) for page in PAGES for words in commands_in(page) if serves(words)}
    return sorted({re.sub(r" --listen \S+", "", line) for line in lines})


@pytest.mark.parametrize("line", serving_commands())
def test_the_commands_that_serve_say_where(house, line):
    words = line.split()
    words += [] if words[0] == "sim" else ["--listen", "127.0.0.1:0"]
    env = house.shell.process_env | {"BROWSER": "true"}
    with subprocess.Popen([SCRIPTS / "relations", *words], env=env, stdout=subprocess.PIPE) as run:
        try:
            first_line = run.stdout.readline().decode()
        finally:
            run.terminate()
    assert re.search(r"http://127\.0\.0\.1:\d+/|^/dev/|^socket://", first_line)


def test_every_command_and_flag_that_is_named_exists():
    text = "\n".join(PAGES.values())
    named = {line.split()[0] for line in COMMAND.findall(text)}
    assert named - {"COMMAND"} == set(cli.list_commands(None))
    commands = [cli.get_command(None, name) for name in cli.list_commands(None)]
    flags = {flag for command in commands for option in command.params for flag in option.opts}
    of_others = {"--env-file", "--help"}
    assert set(re.findall(r"`(--[a-z-]+)", text)) - of_others <= flags


ENGLISH = """
    2027-01-10 petit owner --profile "work: Bookshop" --profile "home: Flat in Koenji"
    2027-01-10 petit owner --pin "Allergic to buckwheat" --like Hojicha
    2027-01-10 petit owner --closeness 0.8 --feeling "I feel safe when she is near"
    2027-01-10 petit hana --profile "who: Aki's sister" --closeness 0.5
    2027-01-10 petit hana --important "Birthday (every 03-05)"
    2027-02-08 sora owner --profile "work: City library"
    2027-02-24 petit owner --important "Dentist (on 2027-03-02)"
    2027-02-24 petit owner --important "Planted tomatoes on the balcony" --private "A scarf"
"""
JAPANESE = """
    2027-01-10 petit owner --profile "仕事: 本屋の店員" --profile "住まい: 高円寺のアパート"
    2027-01-10 petit owner --pin そばアレルギー --like ほうじ茶
    2027-01-10 petit owner --closeness 0.8 --feeling 一緒にいると安心する
    2027-01-10 petit はな --profile "続柄: あきの妹" --important 誕生日は3月5日 --closeness 0.5
    2027-02-08 sora owner --profile "仕事: 図書館の司書"
    2027-02-24 petit owner --important "歯医者 (on 2027-03-02)"
    2027-02-24 petit owner --important ベランダにトマトを植えた --private マフラー
"""


@pytest.mark.parametrize(
    ("page", "story", "owner", "sora"),
    [("README.md", ENGLISH, "Aki", "Sora"), ("docs/README.ja.md", JAPANESE, "あき", "そら")],
    ids=["English", "Japanese"],
)
def test_the_brief_that_is_shown_is_real(house, monkeypatch, page, story, owner, sora):
    def move_to(day):
        monkeypatch.setattr(time, "time", datetime.fromisoformat(f"{day}T08:30").timestamp)

    def without_zone(brief):
        return re.sub(r" \(.*\)", "", brief, count=1)

    house.add("sora", sora)
    house.shell.env |= {"OWNER_NAME": owner, "RELATIONS_BRIEF": "4000"}
    for day, character, *words in map(shlex.split, story.strip().splitlines()):
        move_to(day)
        house.cli("update", *words, "--character", character)
    move_to("2027-03-01")
    shown = FENCED.search(PAGES[page])[2]
    assert without_zone(shown) == without_zone(house.cli("brief").stdout)


def anchors_in(text):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_resolve_and_reach_every_file():
    reached = set()
    for page, text in PAGES.items():
        for link in map(urlsplit, re.findall(r"\]\(([^)]+)\)", FENCED.sub("", text))):
            if not link.scheme:
                path = ((ROOT / page).parent / link.path).resolve() if link.path else ROOT / page
                assert path.is_file(), (page, link.path)
                if link.fragment:
                    assert unquote(link.fragment) in anchors_in(path.read_text("utf-8")), page
                reached.add(path)
    assert set((ROOT / "docs").rglob("*.*")) <= reached


def test_the_code_cites_only_pages_that_exist():
    sources = [path for top in ("device", "host", "tests") for path in (ROOT / top).rglob("*.py")]
    cited = {
        page
        for path in sources
        for page in re.findall(r"docs/[\w/.-]+\.md", path.read_text("utf-8"))
    }
    assert cited and cited <= set(PAGES)
