"""Putting a backup in the database's place.

Nothing readable is lost, and nothing forgotten is brought back.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import files
from mini_tars.messages import phrases, refused
from mini_tars.models import Fact, Snapshot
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


class _Source(NamedTuple):
    """The backup to restore from, and its content."""

    path: Path
    saved: Snapshot


class _Plan(NamedTuple):
    """What the new database is to hold, and what to report once it does."""

    wanted: Snapshot
    dismissed: set[str]
    least: Counters
    outcome: Restored


def rehearse_restore(database: Path, file: Path | None, today: date) -> Restored | None:
    """Tell what `restore_database` would do, and change nothing."""
    with as_refusals(database):
        named = _read_named(database, file)
        plan = _plan(database, database, named, today)
    return plan.outcome if plan else None


def restore_database(database: Path, file: Path | None, today: date) -> Restored | None:
    """Give the database the content of `file`, or mend it from its backups.

    The old one is set aside. With no `file`, a healthy database that has lost nothing is left as it
    is, and the result is None.
    """
    with as_refusals(database):
        named = _read_named(database, file)
        with (
            exclusive_lock.held(database) as present,
            _scratch(database, "old") as old,
            _scratch(database, "new") as partial,
        ):
            present.copy_to(old)
            plan = _plan(database, old, named, today)
            if not plan:
                return None
            page_size = present.page_size()
            with snapshot.built(plan.wanted, plan.dismissed, plan.least, page_size) as new:
                aside = None
                if any(present.parts.values()):
                    aside = _set_aside(old, database)
                present.become(new, partial)
            integrity.unmark(database)
    return plan.outcome._replace(aside=aside)


def _read_named(database: Path, file: Path | None) -> _Source | None:
    """Read the file that was named, if any.

    With nothing to restore from, refuse before anything is touched.
    """
    if file is None:
        _newest_backup(database)
        return None
    if file.exists() and database.exists() and file.samefile(database):
        raise refused(
            "invalid_argument",
            "{path} is the database itself. Name a backup, or no file for the newest.",
            path=file,
        )
    return _Source(file, snapshot.read(file))


def _newest_backup(database: Path) -> Path:
    """Return the newest good backup, or refuse if there is none."""
    backup = backups.newest(database)
    if not backup:
        raise refused(
            "storage_error",
            "There is no good backup beside {path}. Name one, or save what is readable with: "
            "mini-tars export FILE --salvage",
            path=database,
        )
    return backup.path


def _plan(database: Path, present_file: Path, named: _Source | None, today: date) -> _Plan | None:
    """Work out what the database is to hold. Returns None if there is nothing to restore."""
    remains = _read_present(database, present_file)
    present = remains.snapshot
    is_damaged = remains.is_damaged
    whole = _whole_identities(remains)
    lost = loss.find(database, {*whole, *present.side_tables.forgotten, *remains.dismissed})
    is_blank = remains == Remains()
    needs_mending = is_damaged or is_blank or lost.facts
    if not named and not needs_mending:
        return None

    dismissed = {*remains.dismissed, *loss.dismissed_in_backups(database, lost)}
    source = named
    if not source:
        source = _read_backups(database, lost, dismissed - whole, today, is_damaged=is_damaged)

    # A rescue keeps the present facts too. Any other restore is a roll-back.
    is_rescue = is_damaged or not lost.identities.isdisjoint(snapshot.identities(source.saved))
    least = counters.highest_beside(database)
    next_id = max(least.next_id, source.saved.next_id, present.next_id)
    saved = source.saved._replace(next_id=next_id)
    if is_damaged:
        combined = overlay.mended(saved, remains)
    elif is_rescue:
        combined = overlay.merged(saved, present)
    else:
        combined = snapshot.rolled_back(saved, present)
    wanted = snapshot.after_forgetting(combined, _forgotten_anywhere(database, present), today)

    if not is_rescue:
        dismissed |= whole  # what a roll-back undoes is no loss
    dismissed -= snapshot.identities(wanted)
    outcome = _outcome(source, remains, combined, wanted, is_rescue=is_rescue)
    return _Plan(wanted, dismissed, least, outcome)


def _whole_identities(remains: Remains) -> set[str]:
    """Return the identities of the facts whose rows are not garbled."""
    whole = [fact for fact in remains.snapshot.facts if fact.id not in remains.garbled]
    return {uid for fact in whole for uid in fact.identities}


def _forgotten_anywhere(database: Path, present: Snapshot) -> set[str]:
    """Return the identities that the database or any of its copies marks as forgotten."""
    marks = side_tables.in_any(side_files.copies(database), side_tables.forgotten)
    # A fact that is here in spite of a copy's mark has been imported again since.
    marks -= snapshot.identities(present)
    return marks.union(present.side_tables.forgotten)


def _outcome(
    source: _Source, remains: Remains, combined: Snapshot, wanted: Snapshot, *, is_rescue: bool
) -> Restored:
    """Tell what becomes of the facts. `combined` is `wanted` with the forgotten ones still in."""
    whole = _whole_identities(remains)
    backed_up = _by_uid(source.saved)
    held = _by_uid(remains.snapshot)
    kept = _by_uid(wanted)

    brought_back = [
        fact.id for uid, fact in kept.items() if uid not in whole and fact != held.get(uid)
    ]
    carried_over = set()
    rolled_back = []
    for uid, fact in held.items():
        if is_rescue:
            if uid in kept and fact != backed_up.get(uid):
                carried_over.add(fact.id)
        elif fact != kept.get(uid):
            rolled_back.append(fact.id)

    # An unread id that the backup had given out, and does not hold, was forgotten.
    unsaved = {fact_id for fact_id in remains.unread if fact_id >= source.saved.next_id}
    unread = {*unsaved, *remains.garbled} - {fact.id for fact in combined.facts}
    return Restored(
        source.path,
        facts=len(kept),
        was_damaged=remains.is_damaged,
        brought_back=brought_back,
        carried_over=sorted(carried_over.difference(brought_back)),
        rolled_back=rolled_back,
        unread=sorted(unread),
        left_forgotten=len(combined.facts) - len(kept),
    )


def _by_uid(content: Snapshot) -> dict[str, Fact]:
    return {fact.uid: fact for fact in content.facts}


def _read_backups(
    database: Path, lost: Loss, dismissed: set[str], today: date, *, is_damaged: bool
) -> _Source:
    """Read the newest backup, or merge all those that it takes to make good a loss or damage."""
    if not lost.backups and not is_damaged:
        newest = _newest_backup(database)
        return _Source(newest, snapshot.read(newest))

    newest = _newest_backup(database) if is_damaged else lost.backups[0]
    saved = snapshot.without(snapshot.read(newest), dismissed, today)
    for path in lost.backups:
        if path != newest:
            older = snapshot.without(snapshot.read(path), dismissed, today)
            saved = overlay.merged(older, saved)
    return _Source(newest, saved)


def _read_present(database: Path, file: Path) -> Remains:
    """Return what is readable in `file`, which is the database or a copy of it."""
    if _is_blank(database, file):
        return Remains()
    remains = salvage.remains_of(file)
    if not remains.is_damaged:  # so whatever is odd in it was edited by hand
        return Remains(remains.snapshot, remains.dismissed)
    was_ever_ours = remains.snapshot.facts or remains.unread or side_files.copies(database)
    if not was_ever_ours:  # --db may be mistyped
        raise phrases.STORAGE_FOREIGN(path=database)
    return remains


def _is_blank(database: Path, file: Path) -> bool:
    """Tell whether `file` holds nothing yet. Refuses another program's, or a newer release's."""
    if not file.exists() or not file.stat().st_size:
        return True
    try:
        with closing(connect(file, "immutable")) as connection:
            return schema.version_of(connection, database) == 0
    except (sqlite3.DatabaseError, UnicodeDecodeError):  # it is damaged
        return False


def _set_aside(copy: Path, database: Path) -> Path:
    """Give the copy of the present file, and its side files, a lasting name. Returns that name."""
    aside = side_files.new_aside(database)
    files.publish(copy, aside)  # without the copy itself, the restore must not go on
    for suffix in reversed(side_files.SQLITE_FILES):
        side_file = Path(f"{copy}{suffix}")
        if side_file.exists():
            files.publish(side_file, Path(f"{aside}{suffix}"))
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
