"""`mini-tars export` and `mini-tars import`."""

import os
import re
import sys
from argparse import Namespace
from pathlib import Path

from mini_tars import config, files
from mini_tars.messages import say
from mini_tars.models import refusal
from mini_tars.store import Store
from mini_tars.transfer import exports, reading


def export(arguments: Namespace) -> None:
    with Store(config.database_path(arguments.db), access="read") as store:
        taken = exports.take(store)
    data = exports.dump(taken)
    try:
        if arguments.file == "-":
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
            return
        target = config.expand(arguments.file)
        if os.path.exists(arguments.file) and not os.path.isfile(arguments.file):
            Path(arguments.file).write_bytes(data)  # a pipe or a device is written to, never replaced
            return
        if _is_database(target, store.path):
            raise refusal("invalid_argument.export_target", path=target)
        target.parent.mkdir(parents=True, exist_ok=True)
        files.write_private(target, data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise refusal("storage_error.system", path=arguments.file, reason=error.strerror) from error
    print(say("export.done", count=len(taken.facts), path=target))


def _is_database(target: Path, database: Path) -> bool:
    """The database, the names that its backups and side files take, or any other SQLite file."""
    if re.fullmatch(re.escape(str(database)) + r"(-journal|-wal|-shm|\.bak-.*)?", str(target), re.IGNORECASE):
        return True
    if not target.is_file():
        return False
    with target.open("rb") as file:
        return file.read(len(reading.SQLITE_HEADER)) == reading.SQLITE_HEADER


def import_(arguments: Namespace) -> None:
    try:
        if arguments.file == "-":
            data = reading.read_limited(sys.stdin.buffer)
        else:
            with open(os.path.expanduser(arguments.file), "rb") as file:
                data = reading.read_limited(file)
    except OSError as error:
        raise refusal("invalid_export_file.unreadable", path=arguments.file, reason=error.strerror) from error
    loaded = exports.load(reading.parse_json(reading.decode(data)), config.zone())
    with Store(config.database_path(arguments.db)) as store:
        exports.restore(store, loaded)
    print(say("import.done", count=len(loaded.facts)))
