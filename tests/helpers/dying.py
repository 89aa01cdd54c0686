"""`python dying.py N CODE` runs CODE, and dies on the spot at its Nth step on the database or the disk.

With N = 0 it runs to the end and prints the number of steps.
"""

import os
import sqlite3
import sys

from mini_tars.cli import (
    transfer,  # noqa: F401 - for CODE, and loaded before steps are counted
)
from mini_tars.service import Service  # noqa: F401
from mini_tars.store import Store  # noqa: F401

steps, last = 0, int(sys.argv[1])
connect, fsync = sqlite3.connect, os.fsync


def step(*_):
    global steps
    steps += 1
    if steps == last:
        os._exit(9)


def watched(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.execute("PRAGMA cache_size = 2")  # uncommitted pages reach the file, as in a large write
    connection.set_progress_handler(step, 2000)
    connection.set_trace_callback(lambda statement: statement.startswith("INSERT INTO facts (id, t") or step())
    return connection


sqlite3.connect = watched
os.fsync = lambda descriptor: (step(), fsync(descriptor), step())
exec(sys.argv[2])
print(f"\n{steps}")
