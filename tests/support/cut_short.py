"""Runs an update in one home after another, each in a process that is really cut short.

A script, so that it imports once and then forks. Standard input lists each home's folder, with
how its update is cut and where. Standard output lists how each ended, until one gets through.
"""

import itertools
import json
import os
import resource
import signal
import sqlite3
import sys

from click.testing import CliRunner

from relations_mcp.cli.main import relations

CRASHED = 70


def kill_before_statement(number):
    """Only the first of its kind counts, and none that just reads."""
    connect = sqlite3.connect
    numbers = itertools.count()
    seen = set()

    def trace(statement):
        kind = tuple(statement.split()[:3])
        if kind not in seen and kind[0].upper() not in ("SELECT", "--"):
            seen.add(kind)
            if next(numbers) == number:
                os.kill(os.getpid(), signal.SIGKILL)

    def traced(*arguments, **keywords):
        db = connect(*arguments, **keywords)
        db.set_trace_callback(trace)
        return db

    sqlite3.connect = traced


def fail_writes_past(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def kill_at_a_write_past(size):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    fail_writes_past(size)


def update(folder):
    env = {"PETIT_DATA_DIR": folder, "CHARACTER_ID": "petit"}
    result = CliRunner().invoke(relations, ["update", "owner", "--like", "in flight"], env=env)
    return result.exit_code if isinstance(result.exception, SystemExit | None) else CRASHED


def ending(folder, cut, where):
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    globals()[cut](where)
    os._exit(update(folder))


if __name__ == "__main__":
    endings = (ending(*run) for run in json.load(sys.stdin))
    json.dump(list(itertools.takewhile(bool, endings)), sys.stdout)
