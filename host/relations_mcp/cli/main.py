"""The `relations` command."""

import gc
import io
import sys
from typing import Any

import click

from .. import __version__
from ..model.errors import RelationsError
from .backup_commands import backup, restore
from .board_commands import check_board, status, sync
from .demo import demo
from .file_commands import edit, export, import_
from .history_commands import forget, history, undo
from .install_command import install
from .options import shared_options
from .page_command import page
from .setup_command import setup
from .show_command import brief, show
from .sim_command import sim
from .terminal import LEGACY_FALLBACK, inert
from .update_commands import merge, update


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except (RelationsError, OSError) as error:
            raise click.ClickException(inert(str(error))) from error


@click.group(
    cls=_Group,
    commands=[
        demo,
        sim,
        setup,
        install,
        status,
        sync,
        check_board,
        page,
        show,
        brief,
        update,
        merge,
        edit,
        history,
        undo,
        forget,
        import_,
        export,
        backup,
        restore,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__)
@shared_options
def relations() -> None:
    """Look after what an M5 Petit character remembers, and the board that holds it."""


def main() -> None:
    gc.set_threshold(20_000)  # a long history makes many objects, and next to no garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors=LEGACY_FALLBACK)
    relations(prog_name="relations")
