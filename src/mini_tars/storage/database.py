"""The live database file: opening and upgrading it, and transactions that share it with other
processes.
"""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

from mini_tars import lifecycle
from mini_tars.common import current_call, files
from mini_tars.errors import DomainError
from mini_tars.messages import phrases, refused, say
from mini_tars.storage import backups, counters, integrity, schema
from mini_tars.storage.connections import code_of, connect
from mini_tars.storage.failures import as_refusals

# "read" never creates or changes the file: an old one is upgraded in memory, and a missing one is
# empty.
# "copy" works on a copy in memory, so that writes can be rehearsed.
Access = Literal["write", "read", "copy"]

WAIT_SECONDS = 30.0
# The same for every waiter. SQLite's own pauses grow, so that whoever has waited longest tries
# least often.
_PAUSE_SECONDS = 0.005
# A write that gets the lock at the last moment still has this long for readers to finish.
_LEAST_COMMIT_SECONDS = 0.1


class Database:
    """One connection to the file, opened again if that is replaced.

    Threads take turns, a transaction at a time.

    A thread that waits for another process gives up its turn between tries, so a waiting write
    holds up no read.
    """

    def __init__(self, path: Path, access: Access, wait_seconds: float) -> None:
        self.path = path
        self._access = access
        self._wait_seconds = wait_seconds
        self.turn = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._seen: files.Signature | None = None
        self._data_version = 0
        self._closed = False
        with self._failures(), self._begun(write=False):
            pass  # opens the file, so that a bad one is refused now
        if access == "write":
            self.erase_remnants()

    def close(self) -> None:
        with self.turn:
            self._closed = True
            self._disconnect()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """Run a transaction, which commits unless it raises.

        One opened inside another is part of it.
        """
        with self.turn:
            if self._connection and self._connection.in_transaction:
                yield self._connection
                return
        with self._failures(), self._begun(write=write) as connection:
            if schema.stated_version(connection) != schema.VERSION:
                schema.version_of(connection, self.path)  # a newer release has just migrated it
            yield connection
            before = self._signature()
            connection.commit()
            if write and before and (after := self._signature()) and before.inode == after.inode:
                self._seen = after

    def erase_remnants(self) -> bool:
        """Rebuild the file if deleted text may linger in it.

        False if that has to wait for another time.
        """
        try:
            with self._failures():
                with self._begun(write=False) as connection:
                    last = connection.execute("SELECT max(id) FROM pending_erasures").fetchone()[0]
                if not last:
                    return True
                with self._begun(write=True) as connection:
                    connection.rollback()  # the lock is free, and VACUUM must take it for itself
                    connection.execute("VACUUM")
                    connection.execute("DELETE FROM pending_erasures WHERE id <= ?", (last,))
                    # Does nothing unless the owner has switched the file to WAL; 1 means it was
                    # blocked.
                    return _pragma(connection, "wal_checkpoint(TRUNCATE)") == 0
        except DomainError:
            return False

    @contextmanager
    def _begun(self, *, write: bool) -> Iterator[sqlite3.Connection]:
        """Wait for this thread's turn and the file's lock, and begin a transaction.

        The caller commits.
        """
        call = current_call.current.get()
        deadline = (call.arrived if call else time.monotonic()) + self._wait_seconds
        while True:
            with self.turn, ExitStack() as stack:
                if call and call.cancelled:
                    raise current_call.CancelledError
                left = deadline - time.monotonic()
                try:
                    connection = self._current()
                    stack.enter_context(
                        _writing(connection, left) if write else _reading(connection)
                    )
                    # a read takes its lock here
                    self._data_version = _pragma(connection, "data_version")
                except sqlite3.OperationalError as error:
                    if code_of(error) != sqlite3.SQLITE_BUSY or left <= 0:
                        raise
                except UnicodeDecodeError as error:  # SQLite's complaint quotes a damaged schema
                    raise sqlite3.DatabaseError from error
                else:
                    if write:
                        self._refuse_if_damaged(connection)
                        # what follows a write is neither dropped nor short of time
                        current_call.current.set(None)
                    yield connection
                    return
            time.sleep(_PAUSE_SECONDS)

    def _refuse_if_damaged(self, connection: sqlite3.Connection) -> None:
        """Refuse to write to a damaged file.

        Checking is slow, so it is done only once a process has met damage.
        """
        if not integrity.is_marked(self.path):
            return
        if not integrity.is_sound(connection):
            raise phrases.STORAGE_DAMAGED(path=self.path)
        if self._access == "write":
            integrity.unmark(self.path)

    def _current(self) -> sqlite3.Connection:
        """Return the connection, opened again if the file has been replaced."""
        if self._closed:
            raise refused(
                "storage_error", "The store of {path} was closed. Open a new one.", path=self.path
            )
        signature = self._signature()
        changed = signature != self._seen and self._access != "copy"
        if self._connection is None or (
            changed and not self._merely_written(self._connection, signature)
        ):
            self._disconnect()
            self._connection = self._open(exists=signature is not None)
            self._data_version = _pragma(self._connection, "data_version")
        self._seen = signature
        return self._connection

    def _merely_written(
        self, connection: sqlite3.Connection, signature: files.Signature | None
    ) -> bool:
        """Tell whether it is still our file, and SQLite has noticed the change.

        SQLite misses a copy made over the file, if the two have had the same number of commits.
        """
        if not signature or not self._seen or signature.inode != self._seen.inode:
            return False
        try:
            with _reading(connection):
                identity = (
                    _pragma(connection, "application_id"),
                    _pragma(connection, "user_version"),
                )
                known, self._data_version = self._data_version, _pragma(connection, "data_version")
        except sqlite3.DatabaseError as error:
            if code_of(error) == sqlite3.SQLITE_BUSY:
                raise
            return False
        return known != self._data_version and identity == (schema.APPLICATION_ID, schema.VERSION)

    def _signature(self) -> files.Signature | None:
        try:
            return files.Signature.of(self.path.stat())
        except FileNotFoundError:
            return None

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _open(self, *, exists: bool) -> sqlite3.Connection:
        if not exists and self._access == "write":
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):
                files.create(self.path)
        on_disk = exists or self._access == "write"
        connection = connect(self.path if on_disk else None, wait_seconds=0)
        try:
            # with FULL, a power cut can undo the last commit
            connection.execute("PRAGMA synchronous = EXTRA")
            with _reading(connection):
                outdated = schema.version_of(connection, self.path) < schema.VERSION
            if self._access == "copy" or (outdated and self._access == "read"):
                with closing(connection) as original:
                    connection = connect(None)
                    original.backup(connection)
            if outdated:
                self._upgrade(connection)
            connection.execute("PRAGMA foreign_keys = ON")
            connection.create_function("end_of", 4, lifecycle.end_of, deterministic=True)
            if self._access == "read":
                connection.execute("PRAGMA query_only = ON")
        except BaseException:
            connection.close()
            raise
        return connection

    def _upgrade(self, connection: sqlite3.Connection) -> None:
        with _writing(connection, self._wait_seconds):
            # again: another process may have won the lock
            version = schema.version_of(connection, self.path)
            if version == schema.VERSION:
                return
            if self._access == "write":
                self._refuse_if_damaged(connection)
                if version:
                    _log_backup(backups.take(self.path, version))
                with suppress(OSError):  # some file systems have no permissions
                    self.path.chmod(files.PRIVATE)
            schema.migrate(connection, version)
            if not version and self._access != "read":  # it may take the place of one that was lost
                counters.raise_to(connection, counters.highest_beside(self.path))
            connection.commit()

    def _failures(self) -> AbstractContextManager[None]:
        # A file that will not even open needs no marker.
        return as_refusals(
            self.path, on_damage=lambda: integrity.mark(self.path) if self._connection else None
        )


@contextmanager
def _reading(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN")
    try:
        yield
    finally:
        connection.rollback()


@contextmanager
def _writing(connection: sqlite3.Connection, seconds: float) -> Iterator[None]:
    """Take the write lock or fail at once.

    A commit inside waits `seconds` for readers; the rest is undone.
    """
    connection.execute("BEGIN IMMEDIATE")
    try:
        connection.execute(
            f"PRAGMA busy_timeout = {max(seconds, _LEAST_COMMIT_SECONDS) * 1000:.0f}"
        )
        yield
    finally:
        connection.rollback()
        connection.execute("PRAGMA busy_timeout = 0")


def _log_backup(path: Path) -> None:
    logging.getLogger(__name__).info(
        say("upgrading the database; the old version is kept in {path}", path=path)
    )


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])
