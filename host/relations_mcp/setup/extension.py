"""Gives the dashboard the file that shows our page in its menu."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from string import Template

from ..language import _
from .edit import Edit, LeftAloneError, Record, read_text
from .entry import program
from .places import Places

EXTENSION = "relations_page.py"  # in the dashboard's app_extensions/


def extension_text(command: Sequence[str], environ: Mapping[str, str]) -> str:
    """`command` runs `relations` by absolute path, for the dashboard has none of our packages.
    `environ` is what it needs beside the dashboard's data folder."""
    source = files(__package__).joinpath("dashboard_extension.py.in").read_text("utf-8")
    return Template(source).substitute(command=ascii(list(command)), environ=ascii(dict(environ)))


def add_extension(places: Places) -> Edit | None:
    is_moved = places.characters != places.data / "characters"
    environ = {"CHARACTERS_DIR": str(places.characters)} if is_moved else {}
    text = extension_text(program("relations", "relations_mcp.cli"), environ)
    path = places.extensions / EXTENSION
    before = read_text(path)
    record = Record.of(path)
    if before == text:
        return None
    if before is not None and not record:
        raise LeftAloneError(path, "setup did not write it. Move it away, or add --no-dashboard.")
    is_new_folder = record.is_new_folder if record else not path.parent.exists()
    line = _(
        "show the memory in the dashboard's menu, from its next start (--no-dashboard skips this)"
    )
    new_record = Record([text], is_new_file=True, is_new_folder=is_new_folder)
    return Edit(path, before, text, new_record, [line], keeps_old=_is_edited(before, record))


def remove_extension(places: Places) -> Edit | None:
    path = places.extensions / EXTENSION
    if not (record := Record.of(path)):
        return None
    before = read_text(path)
    return Edit(
        path,
        before,
        None,
        None,
        [_("take the memory's page out of the dashboard")],
        keeps_old=_is_edited(before, record),
        removes_folder=record.is_new_folder,
    )


def _is_edited(text: str | None, record: Record | None) -> bool:
    return record is not None and text not in record.added
