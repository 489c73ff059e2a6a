"""`relations page`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..language import _, language, terminal_language
from ..model.errors import RelationsError
from ..settings import Settings, characters_in, data_dir
from ..storage.files import Files
from . import options
from .new_character import no_such_character
from .options import shared_options
from .terminal import say, warn

if TYPE_CHECKING:
    from ..page.access import Token
    from ..page.looking import Scope

_TOKEN_FILE = ".relations-page-token"  # in the data folder
_OWNER_ONLY = 0o600


@click.command()
@click.option("--out", metavar="FILE", help="Write it as one read-only file, or to - for stdout.")
@click.option("--lang", type=click.Choice(["ja", "en"]), help="Default: the browser's.")
@click.option("--listen", metavar="HOST:PORT", help="Such as 0.0.0.0:8741, for a phone.")
@click.option("--private", is_flag=True, help="Show private items, and not only their number.")
@click.option("--new-link", is_flag=True, help="Make a new link. The old one stops working.")
@shared_options
def page(
    out: str | None, lang: str | None, listen: str | None, private: bool, new_link: bool
) -> None:
    """See and correct what the household remembers, in a browser."""
    from ..page.looking import Scope  # the page's libraries would slow every other command

    if out is not None and (listen is not None or new_link):
        raise click.UsageError("--out writes a file, so it doesn't go with --listen or --new-link.")
    scope = Scope(options.environment(), _named_character(), private)
    scope.household()  # a wrong setting is told here, and not in the browser
    if out is None:
        serve_page(scope, _token(scope, new_link), lang, listen)
    else:
        _write(scope, lang or terminal_language(), out)


def _token(scope: "Scope", is_renewed: bool) -> "Token":
    """The lasting link may be on anyone's phone, so it never opens a page with secrets."""
    from ..page.access import LastingToken, RunToken

    lasting = LastingToken(data_dir(scope.environ) / _TOKEN_FILE)
    if is_renewed:
        lasting.renew()
        warn([_("The old link no longer works, not even for a page that is running.")])
    if scope.shows_private:
        return RunToken()
    lasting.keep()
    return lasting


def serve_page(
    scope: "Scope",
    token: "Token",
    lang: str | None,
    listen: str | None,
    *,
    opens_browser: bool = False,
) -> None:
    import segno

    from ..page import listening
    from ..page.app import application

    listener, access = listening.listen(listen, token)
    say(access.link)
    if access.is_open_to_network:
        warn(_on_the_network(access.host))
        segno.make(access.link, micro=False).terminal(compact=sys.stdout.encoding == "utf-8")
        sys.stdout.flush()
    warn([_("Open that link in a browser. Ctrl-C ends the page.")])
    if token.cookie_seconds:
        warn([_("The link stays the same, so you can bookmark it. --new-link makes another.")])
    if opens_browser:
        click.launch(access.link)
    listening.serve(application(scope, access, lang), listener)


def _on_the_network(host: str) -> list[str]:
    return [
        _(
            "This is plain HTTP. Whoever is on this network can read what passes, and with the "
            "link can change the memory. Use it only on a network that you trust."
        ),
        _(
            "If this runs in Docker, put localhost or the computer's own address in place of "
            "%(host)s.",
            host=host,
        ),
    ]


def _named_character() -> str | None:
    if not options.names_character():
        return None
    settings = options.settings(asks_board=False)
    known = characters_in(settings.characters_dir)
    if not any(map(settings.answers_to, known)) and not settings.copy_path.exists():
        raise RelationsError(no_such_character(settings, known))
    return settings.character


def _write(scope: "Scope", lang: str, out: str) -> None:
    from ..page.export import exported

    household = scope.household()
    if _is_a_memory(Path(out).resolve(), household.values()):
        raise RelationsError(
            f"{out} is a character's memory. Give another name, such as page.html."
        )
    with scope.look(briefs_of=household) as home:
        html = exported(home, language(lang)).encode()
    if out == "-":
        click.echo(html, nl=False)
        return
    try:
        if scope.shows_private:
            _keep_to_owner(Path(out))
        Path(out).write_bytes(html)
    except OSError as error:
        raise click.FileError(out, error.strerror) from error


def _keep_to_owner(path: Path) -> None:
    path.touch(_OWNER_ONLY)
    if path.is_file():  # and no device
        path.chmod(_OWNER_ONLY)


def _is_a_memory(path: Path, shown: Iterable[Settings]) -> bool:
    copies = (copy for each in shown for copy in (each.copy_path, *each.sibling_copies().values()))
    return any(path in (files.copy, files.ledger) for files in map(Files, copies))
