"""`mini-tars export` and `mini-tars import`."""

import os
import re
import sys
from argparse import Namespace
from pathlib import Path

from mini_tars import config
from mini_tars.cli import project as projects
from mini_tars.cli.terminal import with_progress
from mini_tars.common import coerce, files
from mini_tars.facts import merging
from mini_tars.messages import commands, refusals
from mini_tars.store import Store
from mini_tars.transfer import exports, reading, sources
from mini_tars.transfer.collector import Collector, Incoming


def export(arguments: Namespace) -> None:
    with Store(config.database_path(arguments.db), access="read") as store:
        if not store.path.exists():  # or a mistyped --db would replace a good export with an empty one
            raise refusals.STORAGE_MISSING(path=store.path)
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


def import_(arguments: Namespace) -> None:
    project = projects.default(arguments.project)
    collector = Collector(config.zone(), None if project == coerce.EVERYWHERE else project, config.allow_secrets())
    source = sources.read(arguments.file, collector)
    if isinstance(source, exports.Export) and arguments.project:
        raise refusals.EXPORT_PROJECT()
    with Store(config.database_path(arguments.db), access="copy" if arguments.dry_run else "write") as store:
        if isinstance(source, exports.Export) and not arguments.merge:
            exports.restore(store, source, with_progress)
            summary = merging.Summary(added=len(source.facts))
        else:
            incoming = source if isinstance(source, Incoming) else Incoming(source.facts)
            summary = merging.merge(store, incoming, with_progress)
    for origin, reason in summary.skipped:
        print(commands.IMPORT_SKIPPED(origin=origin, reason=reason))
    for one, other in summary.conflicts:
        print(commands.IMPORT_CONFLICT(one=one, other=other))
    for old, new in summary.contrary:
        print(commands.IMPORT_CONTRARY(old=old, new=new))
    counts = {"added": summary.added, "corrected": summary.corrected, "skipped": len(summary.skipped)}
    print((commands.IMPORT_REHEARSED if arguments.dry_run else commands.IMPORT_DONE)(**counts))
