"""Putting a backup in the database's place, with nothing readable lost and nothing forgotten brought back."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import files
from mini_tars.errors import DomainError
from mini_tars.messages import storage as say
from mini_tars.models import Snapshot
from mini_tars.storage import (
    backups,
    exclusive_lock,
    integrity,
    rows,
    salvage,
    schema,
    side_files,
    side_tables,
    snapshot,
)
from mini_tars.storage.connections import connect
from mini_tars.storage.failures import as_refusals


class Restored(NamedTuple):
    """What a restore did, or would do. The lists are of ids."""

    source: Path
    facts: int
    was_damaged: bool
    brought_back: list[int]  # not in the present file, or not readable there
    carried_over: list[int]  # new or changed since the backup, and kept
    rolled_back: list[int]  # new or changed since the backup, and now only in the file set aside
    unread: list[int]  # unreadable in the present file, and not in the backup
    left_forgotten: int
    aside: Path | None = None


def rehearse_restore(database: Path, file: Path | None, today: date) -> Restored:
    """Tell what `restore_database` would do, and change nothing."""
    with as_refusals(database):
        return _plan(database, database, *_source(database, file), today)[1]


def restore_database(database: Path, file: Path | None, today: date) -> Restored:
    """Give the database the content of `file`, or of the newest good backup, and set the old one aside."""
    with as_refusals(database):
        source, saved = _source(database, file)
        with (
            exclusive_lock.held(database) as present,
            _scratch(database, "old") as old,
            _scratch(database, "new") as partial,
        ):
            present.copy_to(old)
            wanted, outcome = _plan(database, old, source, saved, today)
            with snapshot.built(wanted) as new:
                aside = _set_aside(old, database) if any(present.parts.values()) else None
                # Without this marker, repeating a killed restore could find a healthy file, and undo the rescue.
                if outcome.was_damaged:
                    side_files.marker(database, "restoring").touch(files.PRIVATE)
                present.become(new, partial)
            integrity.unmark(database)
            side_files.marker(database, "restoring").unlink(missing_ok=True)
    return outcome._replace(aside=aside)


def _source(database: Path, file: Path | None) -> tuple[Path, Snapshot]:
    if file is None:
        return _newest(database)
    if file.exists() and database.exists() and file.samefile(database):
        raise say.RESTORE_SAME_FILE(path=file)
    return file, snapshot.read(file)


def _newest(database: Path) -> tuple[Path, Snapshot]:
    while True:
        names = backups.beside(database)
        path = next((backup.path for backup in backups.each(database) if backup.facts), None)
        try:
            if path is None:
                raise say.RESTORE_NO_BACKUP(path=database)
            saved = snapshot.read(path)
        except DomainError:
            if backups.beside(database) == names:
                raise
        else:
            if backups.beside(database) == names:  # else a newer one has just been taken
                return path, saved


def _plan(database: Path, present_file: Path, source: Path, saved: Snapshot, today: date) -> tuple[Snapshot, Restored]:
    present, unread, is_damaged = _present(database, present_file)
    is_damaged = is_damaged or side_files.marker(database, "restoring").exists()
    marks, next_id = _known_beside(database)
    # A fact that is here in spite of a copy's mark has been imported again since.
    marks.difference_update(uid for fact in present.facts for uid in fact.identities)
    next_id = max(next_id, saved.next_id, present.next_id, max(unread, default=0) + 1)
    saved = saved._replace(next_id=next_id)
    combined = snapshot.overlaid(saved, present) if is_damaged else snapshot.rolled_back(saved, present)
    wanted = snapshot.without(combined, {*marks, *present.side_tables.forgotten}, today)

    backed_up, held, kept = ({fact.uid: fact for fact in each.facts} for each in (saved, present, wanted))
    carried = [fact.id for uid, fact in held.items() if uid in kept and fact != backed_up.get(uid)]
    return wanted, Restored(
        source,
        facts=len(kept),
        was_damaged=is_damaged,
        brought_back=[fact.id for uid, fact in kept.items() if uid not in held],
        carried_over=carried if is_damaged else [],
        rolled_back=[] if is_damaged else [fact.id for uid, fact in held.items() if fact != kept.get(uid)],
        unread=sorted(set(unread).difference(fact.id for fact in combined.facts)),
        left_forgotten=len(combined.facts) - len(kept),
    )


def _present(database: Path, file: Path) -> tuple[Snapshot, list[int], bool]:
    """Return what is readable in `file`, the ids that are not, and whether it is damaged."""
    if not file.exists() or not file.stat().st_size:
        return Snapshot(), [], False
    with suppress(sqlite3.DatabaseError, UnicodeDecodeError), closing(connect(file, "immutable")) as connection:
        if not schema.version_of(connection, database):  # refuses another program's file, or a newer release's
            return Snapshot(), [], False
    found = salvage.read(file)
    if found.is_damaged and not (found.snapshot.facts or found.unread or side_files.copies(database)):
        raise say.STORAGE_FOREIGN(path=database)  # nothing says that it was ever ours: --db may be mistyped
    return found.snapshot, found.unread, found.is_damaged


def _known_beside(database: Path) -> tuple[set[str], int]:
    """Return the identities that any copy knows to be forgotten, and an id that none has used."""
    marks, next_id = set[str](), 1
    for path in side_files.copies(database):
        # A copy may be damaged, or older than these tables.
        with suppress(sqlite3.DatabaseError, UnicodeDecodeError), closing(connect(path, "immutable")) as connection:
            with suppress(sqlite3.DatabaseError):
                next_id = max(next_id, rows.next_id(connection))
            marks.update(side_tables.forgotten(connection))
    return marks, next_id


def _set_aside(copy: Path, database: Path) -> Path:
    aside = side_files.new_aside(database)
    for old, new in zip(*(reversed(side_files.with_sqlite_files(path)) for path in (copy, aside)), strict=True):
        with suppress(FileNotFoundError):
            files.publish(old, new)
    return aside


@contextmanager
def _scratch(database: Path, purpose: str) -> Iterator[Path]:
    """Give a free name for a working copy, and remove that afterwards."""
    path = side_files.partial(database, f"-{purpose}")
    side_files.remove(path)
    try:
        yield path
    finally:
        side_files.remove(path)
