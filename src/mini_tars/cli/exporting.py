"""`mini-tars export`."""

import os
import re
import sys
from argparse import Namespace
from pathlib import Path

from mini_tars.cli.opening import opened
from mini_tars.common import files
from mini_tars.common.paths import expand
from mini_tars.config import Settings
from mini_tars.messages import commands, refusals
from mini_tars.transfer import exports, reading


def export(arguments: Namespace, settings: Settings) -> None:
    with opened(settings, "read") as service:
        if not settings.db.exists():  # or a mistyped --db would replace a good export with an empty one
            raise refusals.STORAGE_MISSING(path=settings.db)
        taken = service.export()
    data = exports.dump(taken)
    try:
        if arguments.file == "-":
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
            return
        target = expand(arguments.file)
        if os.path.exists(arguments.file) and not os.path.isfile(arguments.file):
            Path(arguments.file).write_bytes(data)  # a pipe or a device is written to, never replaced
            return
        if _is_database(target, settings.db):
            raise refusals.EXPORT_TARGET(path=target)
        target.parent.mkdir(parents=True, exist_ok=True)
        files.write_private(target, data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise refusals.STORAGE_SYSTEM(path=arguments.file, reason=error.strerror) from error
    print(commands.EXPORT_DONE(count=len(taken.facts), path=target))


def _is_database(target: Path, database: Path) -> bool:
    """The database, the names that its backups and side files take, or any other SQLite file."""
    if re.fullmatch(re.escape(str(database)) + r"(-journal|-wal|-shm|\.bak-.*)?", str(target), re.IGNORECASE):
        return True
    if not target.is_file():
        return False
    with target.open("rb") as file:
        return file.read(len(reading.SQLITE_HEADER)) == reading.SQLITE_HEADER
