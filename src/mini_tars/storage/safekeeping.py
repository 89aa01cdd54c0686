"""What an open database does with its backups: following its writes, undo points and losses."""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import NamedTuple

from mini_tars.errors import DomainError
from mini_tars.messages import refused
from mini_tars.storage import (
    backup_keeper,
    backups,
    change_log,
    counters,
    holdings,
    loss,
    rows,
    side_tables,
)
from mini_tars.storage.backup_keeper import BackupKeeper
from mini_tars.storage.change_log import Cursor
from mini_tars.storage.database import Database
from mini_tars.storage.loss import Loss


class UndoPoint(NamedTuple):
    """A backup from just before a change, and how far the database had got by then."""

    backup: Path
    next_id: int
    cursor: Cursor


class Safekeeping:
    """The backups of one open database. None follows a write until `start` is called."""

    def __init__(self, database: Database, *, is_writable: bool) -> None:
        self._database = database
        self._path = database.path
        self._is_writable = is_writable
        self._keeper: BackupKeeper | None = None
        self.today: Callable[[], date] | None = None  # set once it is started

    def start(self, today: Callable[[], date]) -> None:
        """From now on, follow the writes with backups."""
        self.today = today
        if self._keeper:
            self._keeper.today = today
        elif self._is_writable:
            self._keeper = BackupKeeper(self._database, today)

    def note_write(self) -> None:
        if self._keeper:
            self._keeper.note_write()

    def catch_up_soon(self) -> None:
        if self._keeper:
            self._keeper.catch_up_soon()

    def finish(self) -> None:
        """Back up what has been written since the last backup, before the database closes."""
        if self._keeper:
            self._keeper.finish()

    def are_up_to_date(self) -> bool:
        """Tell whether some backup has every write so far."""
        return backup_keeper.is_backed_up(self._database)

    def take(self, day: date, *, rotate: bool = True) -> backups.Backup:
        """Take a backup now. With `rotate`, delete those that are no longer kept."""
        with backup_keeper.locked_for_backup(self._database) as is_empty:
            if is_empty:
                raise refused(
                    "storage_error",
                    "{path} has no facts, so no backup was taken. Check --db; if facts are "
                    "missing, see `mini-tars backup --list`.",
                    path=self._path,
                )
            path = backups.take(self._path, day)
            if rotate:
                backups.rotate(self._path, path)
            return backups.described(path)

    def undo_point(self) -> UndoPoint | None:
        """Take a backup before a change to many facts.

        Returns None if backups are off, or there is no fact to go back to.
        """
        if not self._keeper:
            return None
        with backup_keeper.locked_for_backup(self._database) as is_empty:
            if is_empty:
                return None
            backup = backups.take(self._path, self._keeper.today(), "undo")
            with self._database.transaction() as connection:
                return UndoPoint(backup, rows.next_id(connection), change_log.latest(connection))

    def keep_if_changed(self, point: UndoPoint) -> bool:
        """Delete an undo point's backup if no fact has changed since. Tells whether it is kept."""
        if self._is_still_at(point):
            backups.discard(point.backup)
            return False
        backups.rotate(self._path, point.backup)
        return True

    def _is_still_at(self, point: UndoPoint) -> bool:
        try:
            with self._database.transaction() as connection:
                has_no_new_fact = rows.next_id(connection) == point.next_id
                changed = change_log.since(connection, point.cursor)
        except DomainError:  # in doubt, the backup stays
            return False
        return has_no_new_fact and changed == set()

    def loss(self, *, thorough: bool = False) -> Loss:
        """Return the facts that only backups hold.

        Unless `thorough`, it looks no further if a sample is in order.
        """
        with self._database.transaction() as connection:
            if not thorough and not loss.is_suspected(connection, self._path):
                return Loss([], [])
            return loss.find(self._path, holdings.of(connection).accounted_for())

    def count_lost(self, *, thorough: bool = False) -> int:
        """Count the facts that `loss` returns."""
        return len(self.loss(thorough=thorough).facts)

    def accept_loss(self) -> int:
        """Record that the lost facts are not wanted back, and return how many they are."""
        with self._database.transaction(write=True) as connection:
            lost = self.loss(thorough=True)
            if lost.facts:
                side_tables.dismiss(connection, lost.identities)
                counters.raise_to(connection, counters.highest_beside(self._path))
                change_log.mark(connection)
        return len(lost.facts)
