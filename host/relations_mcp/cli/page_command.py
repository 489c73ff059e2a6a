"""`relations page`."""

import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..language import _, language, terminal_language
from ..model.audience import Audience
from ..model.errors import RelationsError
from ..settings import characters_in, data_dir
from ..setup.places import Places
from ..setup.served import as_served, with_claudes_owner
from . import options
from .options import household_options, no_such_character
from .terminal import say, warn

if TYPE_CHECKING:
    from ..page.access import Token
    from ..service.overview import Scope

_TOKEN_FILE = ".relations-page-token"  # in the data folder


@click.command()
@click.option("--out", metavar="FILE", help="Write it as one read-only file, or to - for stdout.")
@click.option("--lang", type=click.Choice(["ja", "en"]), help="Default: the browser's.")
@click.option("--listen", metavar="HOST:PORT", help="Such as 0.0.0.0:8741, for a phone.")
@click.option("--private", is_flag=True, help="Show private items, and not only their number.")
@click.option("--new-link", is_flag=True, help="Make a new link. The old one stops working.")
@household_options
def page(
    out: str | None, lang: str | None, listen: str | None, private: bool, new_link: bool
) -> None:
    """See and correct what the household remembers, in a browser."""
    if out is not None and (listen is not None or new_link):
        raise click.UsageError("--out writes a file, so it doesn't go with --listen or --new-link.")
    is_passed_on = out is not None and not private
    audience = Audience.OUTSIDER if is_passed_on else Audience.owner(asks_for_private=private)
    scope = scope_of(options.environment(), audience, _named_character())
    household = scope.settings()  # a wrong setting is told here, and not in the browser
    options.follow_time_zone(household.values())
    if out is None:
        serve_page(scope, _token(scope, new_link), lang, listen)
    else:
        _write(scope, lang or terminal_language(), out)


def scope_of(
    environ: Mapping[str, str], audience: Audience, character: str | None = None
) -> "Scope":
    from ..service.overview import Scope  # here, as all of the page's: it would slow other commands

    places = Places(environ)
    served = partial(as_served, places=places)
    return Scope(environ, audience, served, partial(with_claudes_owner, places=places), character)


def _token(scope: "Scope", is_renewed: bool) -> "Token":
    """The lasting link may be on anyone's phone, so it never opens a page with secrets."""
    from ..page.access import LastingToken, RunToken

    lasting = LastingToken(data_dir(scope.environ) / _TOKEN_FILE)
    if is_renewed:
        lasting.renew()
        warn([_("The old link no longer works, not even for a page that is running.")])
    if scope.audience.sees_private:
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
    from ..page.render import saved_page

    with scope.look() as overview:
        html = saved_page(overview, language(lang)).encode()
    if out == "-":
        click.echo(html, nl=False)
        return
    try:
        scope.save(Path(out), html)
    except OSError as error:
        raise click.FileError(out, error.strerror) from error
