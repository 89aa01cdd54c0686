"""Putting a backup in the database's place, with nothing readable lost and nothing forgotten
brought back.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from functools import reduce
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import files
from mini_tars.messages import phrases, refused
from mini_tars.models import Snapshot
from mini_tars.storage import (
    backups,
    counters,
    exclusive_lock,
    integrity,
    loss,
    overlay,
    salvage,
    schema,
    side_files,
    side_tables,
    snapshot,
)
from mini_tars.storage.connections import connect
from mini_tars.storage.counters import Counters
from mini_tars.storage.failures import as_refusals
from mini_tars.storage.loss import Loss
from mini_tars.storage.salvage import Remains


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


class _Plan(NamedTuple):
    wanted: Snapshot
    dismissed: set[str]
    least: Counters
    outcome: Restored


def rehearse_restore(database: Path, file: Path | None, today: date) -> Restored | None:
    """Tell what `restore_database` would do, and change nothing."""
    with as_refusals(database):
        plan = _plan(database, database, _named(database, file), today)
    return plan.outcome if plan else None


def restore_database(database: Path, file: Path | None, today: date) -> Restored | None:
    """Give the database the content of `file`, or mend it from its backups, and set the old one
    aside.

    With no `file`, a healthy database that has lost nothing is left as it is, and the result is
    None.
    """
    with as_refusals(database):
        named = _named(database, file)
        with (
            exclusive_lock.held(database) as present,
            _scratch(database, "old") as old,
            _scratch(database, "new") as partial,
        ):
            present.copy_to(old)
            plan = _plan(database, old, named, today)
            if not plan:
                return None
            with snapshot.built(
                plan.wanted, plan.dismissed, plan.least, present.page_size()
            ) as new:
                aside = _set_aside(old, database) if any(present.parts.values()) else None
                present.become(new, partial)
            integrity.unmark(database)
    return plan.outcome._replace(aside=aside)


def _named(database: Path, file: Path | None) -> tuple[Path, Snapshot] | None:
    """Read the file that was named, if any.

    With nothing to restore from, refuse before anything is touched.
    """
    if file is None:
        _newest(database)
        return None
    if file.exists() and database.exists() and file.samefile(database):
        raise refused(
            "invalid_argument",
            "{path} is the database itself. Name a backup, or no file for the newest.",
            path=file,
        )
    return file, snapshot.read(file)


def _newest(database: Path) -> Path:
    if not (backup := backups.newest(database)):
        raise refused(
            "storage_error",
            "There is no good backup beside {path}. Name one, or save what is readable with: "
            "mini-tars export FILE --salvage",
            path=database,
        )
    return backup.path


def _plan(
    database: Path, present_file: Path, named: tuple[Path, Snapshot] | None, today: date
) -> _Plan | None:
    remains = _present(database, present_file)
    present = remains.snapshot
    is_damaged = remains.is_damaged
    whole = {
        uid for fact in present.facts if fact.id not in remains.garbled for uid in fact.identities
    }
    lost = loss.find(database, {*whole, *present.side_tables.forgotten, *remains.dismissed})
    is_blank = remains == Remains()
    if not (named or is_damaged or is_blank or lost.facts):
        return None
    dismissed = {*remains.dismissed, *loss.dismissed_in_backups(database, lost)}

    source, saved = named or _from_backups(
        database, lost, dismissed - whole, today, is_damaged=is_damaged
    )
    # A rescue keeps the present facts too. Any other restore is a roll-back.
    is_rescue = is_damaged or not lost.identities.isdisjoint(snapshot.identities(saved))
    least = counters.highest_beside(database)
    first_unsaved = saved.next_id
    saved = saved._replace(next_id=max(least.next_id, saved.next_id, present.next_id))
    if is_damaged:
        combined = overlay.mended(saved, remains)
    else:
        combined = (overlay.merged if is_rescue else snapshot.rolled_back)(saved, present)
    # A fact that is here in spite of a copy's mark has been imported again since.
    marks = side_tables.in_any(
        side_files.copies(database), side_tables.forgotten
    ) - snapshot.identities(present)
    wanted = snapshot.after_forgetting(combined, {*marks, *present.side_tables.forgotten}, today)

    backed_up, held, kept = (
        {fact.uid: fact for fact in each.facts} for each in (saved, present, wanted)
    )
    brought_back = [
        fact.id for uid, fact in kept.items() if uid not in whole and fact != held.get(uid)
    ]
    carried = [fact.id for uid, fact in held.items() if uid in kept and fact != backed_up.get(uid)]
    # An unread id that the backup had given out, and does not hold, was forgotten.
    unsaved = {fact_id for fact_id in remains.unread if fact_id >= first_unsaved}
    missing = {*unsaved, *remains.garbled}
    outcome = Restored(
        source,
        facts=len(kept),
        was_damaged=is_damaged,
        brought_back=brought_back,
        carried_over=sorted(set(carried).difference(brought_back)) if is_rescue else [],
        rolled_back=[]
        if is_rescue
        else [fact.id for uid, fact in held.items() if fact != kept.get(uid)],
        unread=sorted(missing.difference(fact.id for fact in combined.facts)),
        left_forgotten=len(combined.facts) - len(kept),
    )
    undone = set() if is_rescue else whole
    return _Plan(wanted, (dismissed | undone) - snapshot.identities(wanted), least, outcome)


def _from_backups(
    database: Path, lost: Loss, dismissed: set[str], today: date, *, is_damaged: bool
) -> tuple[Path, Snapshot]:
    """Return the newest backup; or, to make good a loss or damage, as one snapshot all the backups
    that it takes.
    """
    if not (lost.backups or is_damaged):
        return (path := _newest(database)), snapshot.read(path)
    paths = list(dict.fromkeys([_newest(database), *lost.backups])) if is_damaged else lost.backups
    snapshots = (snapshot.without(snapshot.read(path), dismissed, today) for path in paths)
    return paths[0], reduce(lambda newer, older: overlay.merged(older, newer), snapshots)


def _present(database: Path, file: Path) -> Remains:
    """Return what is readable in `file`, which is the database or a copy of it."""
    if not file.exists() or not file.stat().st_size:
        return Remains()
    with (
        suppress(sqlite3.DatabaseError, UnicodeDecodeError),
        closing(connect(file, "immutable")) as connection,
    ):
        # refuses another program's file, or a newer release's
        if not schema.version_of(connection, database):
            return Remains()
    found = salvage.remains_of(file)
    if not found.is_damaged:  # so whatever is odd in it was edited by hand
        return Remains(found.snapshot, found.dismissed)
    if not (found.snapshot.facts or found.unread or side_files.copies(database)):
        # nothing says that it was ever ours: --db may be mistyped
        raise phrases.STORAGE_FOREIGN(path=database)
    return found


def _set_aside(copy: Path, database: Path) -> Path:
    aside = side_files.new_aside(database)
    for old, new in zip(
        *(reversed(side_files.with_sqlite_files(path)) for path in (copy, aside)), strict=True
    ):
        if old == copy or old.exists():  # without the copy itself, the restore must not go on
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
