"""A long history, recorded in one transaction: as many real calls would take minutes."""

from contextlib import closing
from dataclasses import replace

from relations_mcp.model.change import Change, Meaning
from relations_mcp.model.store import Version
from relations_mcp.storage.ledger import Ledger


def write_history(home, stores):
    """Each store becomes one of Claude's changes, at the time at which it is yielded."""
    home.read()
    with closing(Ledger.open(home.files)) as ledger:
        store, state = ledger.current.store, ledger.state
        for changed in stores:
            store, state = ledger.record(store, Change(changed, Meaning()), "Claude", state)
        version = Version.of(store)
        ledger.commit(replace(state, current=ledger.keep(version)))
    home.write(version.data)
