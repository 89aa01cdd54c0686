"""When the live database is backed up, so that the newest backup follows its writes."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import date

from mini_tars.errors import DomainError
from mini_tars.storage import backups, counters, erase, holdings, loss, rows, side_tables
from mini_tars.storage.database import WAIT_SECONDS, Database

DELAY_SECONDS = 20  # with the longest wait for the lock, still under a minute
_RETRY_SECONDS = 600


class BackupKeeper:
    """Backs a database up after the day's first write, soon after any other, and on closing.

    If a backup fails, on a full disk or a damaged file, the writes before it still stand.
    """

    def __init__(self, database: Database, today: Callable[[], date]) -> None:
        self._database = database
        self.today = today
        self._scheduling = threading.Lock()
        self._timer: threading.Timer | None = None
        self._is_owed = False
        self._has_failed = False

    def note_write(self) -> None:
        """Back up at once after the day's first write, and otherwise a little later."""
        self._is_owed = True
        if self._has_failed or backups.has_one_of(self._database.path, self.today()):
            self._schedule(DELAY_SECONDS)
        else:
            self._catch_up(self._database)

    def catch_up_soon(self) -> None:
        """Make up for a process that was killed before its backup, if there was one."""
        if not is_backed_up(self._database):
            self._is_owed = True
            self._schedule(DELAY_SECONDS)

    def finish(self) -> None:
        """Take the backup that is owed, if any, and no more after it."""
        with self._scheduling:
            timer = self._timer
            self._timer = None
        if timer:
            timer.cancel()
        if self._is_owed:
            self._catch_up(self._database, retries=False)
        self._is_owed = False

    def _schedule(self, seconds: float) -> None:
        with self._scheduling:
            if self._timer is None:
                self._timer = threading.Timer(seconds, self._on_timer)
                self._timer.daemon = True
                self._timer.start()

    def _on_timer(self) -> None:
        """Back up through a connection of its own, so that no search here need wait for it."""
        with self._scheduling:
            self._timer = None
        if not os.path.exists(self._database.path):
            return
        try:
            with closing(Database(self._database.path, "write", WAIT_SECONDS)) as database:
                self._catch_up(database)
        except DomainError:
            self._schedule(_RETRY_SECONDS)

    def _catch_up(self, database: Database, *, retries: bool = True) -> None:
        try:
            _back_up_if_behind(database, self.today())
        except DomainError:
            self._has_failed = True
            if retries:
                self._schedule(_RETRY_SECONDS)
        else:
            self._has_failed = False


def is_backed_up(database: Database) -> bool:
    """Tell whether some backup has every write so far, or there is no fact to back up."""
    with database.transaction() as connection:
        return rows.is_empty(connection) or backups.has_copy_of(connection, database.path)


def _back_up_if_behind(database: Database, day: date) -> None:
    path = database.path
    if not os.path.exists(path):  # opening it would make an empty one
        return
    with database.transaction() as connection:
        if backups.has_copy_of(connection, path):
            return
    with locked_for_backup(database) as is_empty, database.transaction() as connection:
        if is_empty or backups.has_copy_of(connection, path):  # another process may have been first
            return
        kind: backups.Kind = "latest" if backups.has_one_of(path, day) else ""
        backup = backups.take(path, day, kind)
        backups.rotate(path, backup)


@contextmanager
def locked_for_backup(database: Database) -> Iterator[bool]:
    """Hold the write lock, and give whether the database is empty and so not to be backed up.

    It first makes sure that a copy taken now can stand for the earlier ones.
    """
    path = database.path
    with database.transaction(write=True) as connection:
        counters.raise_to(connection, counters.highest_beside(path))
        if loss.is_suspected(connection, path):  # what only a backup knows must outlive that backup
            lost = loss.find(path, holdings.of(connection).accounted_for())
            side_tables.dismiss(connection, loss.dismissed_in_backups(path, lost))
        side_tables.drop_marks_of_held_facts(connection, "dismissed")
        erase.unmark_in_copies(path, connection)
    with database.transaction(write=True) as connection:
        yield rows.is_empty(connection)
