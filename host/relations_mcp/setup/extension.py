"""Gives the dashboard the file that shows our page in its menu."""

from .dashboard import Extension, extension
from .edit import Edit, LeftAloneError, Record, read_text
from .entry import program
from .places import Places


def add_extension(places: Places) -> Edit | None:
    name, text = _extension_for(places)
    path = places.extensions / name
    before = read_text(path)
    record = Record.of(path)
    if before == text:
        return None
    if before is not None and not record:
        raise LeftAloneError(path, "setup did not write it. Move it away, or add --no-dashboard.")
    is_new_folder = record.is_new_folder if record else not path.parent.exists()
    line = (
        "show the memory in the dashboard's menu, from its next start (--no-dashboard skips this)"
    )
    new_record = Record([text], is_new_file=True, is_new_folder=is_new_folder)
    return Edit(path, before, text, new_record, [line], keeps_old=_is_edited(before, record))


def remove_extension(places: Places) -> Edit | None:
    path = places.extensions / _extension_for(places).name
    if not (record := Record.of(path)):
        return None
    before = read_text(path)
    return Edit(
        path,
        before,
        None,
        None,
        ["take the memory's page out of the dashboard"],
        keeps_old=_is_edited(before, record),
        removes_folder=record.is_new_folder,
    )


def _extension_for(places: Places) -> Extension:
    is_moved = places.characters != places.data / "characters"
    environ = {"CHARACTERS_DIR": str(places.characters)} if is_moved else {}
    return extension(program("relations", "relations_mcp.cli"), environ)


def _is_edited(text: str | None, record: Record | None) -> bool:
    return record is not None and text not in record.added
