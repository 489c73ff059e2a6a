"""`relations page`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..language import language, terminal_language
from ..model.errors import RelationsError
from ..settings import Settings, characters_in
from ..storage.files import Files
from . import options
from .new_character import no_such_character
from .options import shared_options
from .terminal import say, warn

if TYPE_CHECKING:
    from ..page.looking import Scope

_PLAIN_HTTP = (
    "This is plain HTTP. Whoever is on this network can read what passes, and with the link can "
    "change the memory. Use it only on a network that you trust."
)


@click.command()
@click.option("--out", metavar="FILE", help="Write it as one read-only file, or to - for stdout.")
@click.option("--lang", type=click.Choice(["ja", "en"]), help="Default: the browser's.")
@click.option("--listen", metavar="HOST:PORT", help="Such as 0.0.0.0:8765, for a phone.")
@click.option("--private", is_flag=True, help="Show private items, and not only their number.")
@shared_options
def page(out: str | None, lang: str | None, listen: str | None, private: bool) -> None:
    """See and correct what the household remembers, in a browser."""
    from ..page.looking import Scope  # the page's libraries would slow every other command

    if out is not None and listen is not None:
        raise click.UsageError("--out writes a file, so it doesn't go with --listen.")
    scope = Scope(options.environment(), _named_character(), private)
    scope.household()  # a wrong setting is told here, and not in the browser
    if out is None:
        serve_page(scope, lang, listen)
    else:
        _write(scope, lang or terminal_language(), out)


def serve_page(
    scope: "Scope", lang: str | None, listen: str | None, *, opens_browser: bool = False
) -> None:
    import segno

    from ..page import listening
    from ..page.app import application

    listener, access = listening.listen(listening.LOOPBACK if listen is None else listen)
    say(access.link)
    if access.is_open_to_network:
        warn([_PLAIN_HTTP])
        segno.make(access.link, micro=False).terminal(compact=sys.stdout.encoding == "utf-8")
        sys.stdout.flush()
    warn(["Open that link in a browser. Ctrl-C ends the page."])
    if opens_browser:
        click.launch(access.link)
    listening.serve(application(scope, access, lang), listener)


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
    with click.open_file(out, "wb", lazy=True) as file:  # lazy, for click's message on failure
        file.write(html)


def _is_a_memory(path: Path, shown: Iterable[Settings]) -> bool:
    copies = (copy for each in shown for copy in (each.copy_path, *each.sibling_copies().values()))
    return any(path in (files.copy, files.ledger) for files in map(Files, copies))
