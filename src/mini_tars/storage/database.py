"""The live database file: opening it, upgrading it, and sharing it with other processes."""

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

# "read" never creates or changes the file. An old one is upgraded in memory, and a missing one
# reads as empty.
# "copy" works on a copy in memory, so that writes can be rehearsed.
Access = Literal["write", "read", "copy"]

WAIT_SECONDS = 30.0
# The pause is the same for every waiter. SQLite's own pauses grow, so that whoever has waited
# longest tries least often.
_PAUSE_SECONDS = 0.005
# A write that gets the lock at the last moment still has this long for readers to finish.
_LEAST_COMMIT_SECONDS = 0.1


class Database:
    """One connection to the file, opened again if that is replaced.

    Threads take turns, a transaction at a time. A thread that waits for another process gives up
    its turn between tries, so a waiting write holds up no read.
    """

    def __init__(self, path: Path, access: Access, wait_seconds: float) -> None:
        self.path = path
        self._access = access
        self._wait_seconds = wait_seconds
        self.turn = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._last_signature: files.Signature | None = None
        self._data_version = 0
        self._is_closed = False
        with self._as_refusals(), self._begun(write=False):
            pass  # opens the file, so that a bad one is refused now
        if access == "write":
            self.erase_remnants()

    def close(self) -> None:
        with self.turn:
            self._is_closed = True
            self._disconnect()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """Run a transaction, which commits unless it raises. One inside another is part of it."""
        with self.turn:
            if self._connection and self._connection.in_transaction:
                yield self._connection
                return
        with self._as_refusals(), self._begun(write=write) as connection:
            if schema.stated_version(connection) != schema.VERSION:
                schema.version_of(connection, self.path)  # a newer release has just migrated it
            yield connection
            before_commit = self._signature()
            connection.commit()
            if write and before_commit:
                self._note_own_write(before_commit)

    def _note_own_write(self, before: files.Signature) -> None:
        """Remember the file as our commit left it, unless it has been replaced meanwhile."""
        after = self._signature()
        if after and after.inode == before.inode:
            self._last_signature = after

    def erase_remnants(self) -> bool:
        """Rebuild the file if deleted text may linger in it.

        Returns False if that has to wait for another time.
        """
        try:
            with self._as_refusals():
                with self._begun(write=False) as connection:
                    last = connection.execute("SELECT max(id) FROM pending_erasures").fetchone()[0]
                if not last:
                    return True
                with self._begun(write=True) as connection:
                    connection.rollback()  # the lock is free, and VACUUM must take it for itself
                    connection.execute("VACUUM")
                    connection.execute("DELETE FROM pending_erasures WHERE id <= ?", (last,))
                    # This does nothing unless the owner has switched the file to WAL.
                    was_blocked = _pragma(connection, "wal_checkpoint(TRUNCATE)")
                    return not was_blocked
        except DomainError:
            return False

    @contextmanager
    def _begun(self, *, write: bool) -> Iterator[sqlite3.Connection]:
        """Wait for this thread's turn and the file's lock, and begin a transaction.

        The caller commits.
        """
        call = current_call.current.get()
        started = call.arrived if call else time.monotonic()
        deadline = started + self._wait_seconds
        while True:
            with self.turn, ExitStack() as stack:
                if call and call.cancelled:
                    raise current_call.CancelledError
                seconds_left = deadline - time.monotonic()
                try:
                    connection = self._current_connection()
                    if write:
                        stack.enter_context(_writing(connection, seconds_left))
                    else:
                        stack.enter_context(_reading(connection))
                    # A read takes its lock here.
                    self._data_version = _pragma(connection, "data_version")
                except sqlite3.OperationalError as error:
                    if code_of(error) != sqlite3.SQLITE_BUSY or seconds_left <= 0:
                        raise
                except UnicodeDecodeError as error:  # SQLite's complaint quotes a damaged schema
                    raise sqlite3.DatabaseError from error
                else:
                    if write:
                        self._refuse_if_damaged(connection)
                        # What follows a write must be neither cancelled nor short of time.
                        current_call.current.set(None)
                    yield connection
                    return
            time.sleep(_PAUSE_SECONDS)

    def _refuse_if_damaged(self, connection: sqlite3.Connection) -> None:
        """Refuse to write to a damaged file.

        Checking is slow, so it is done only after some process has met damage.
        """
        if not integrity.is_marked(self.path):
            return
        if not integrity.is_sound(connection):
            raise phrases.STORAGE_DAMAGED(path=self.path)
        if self._access == "write":
            integrity.unmark(self.path)

    def _current_connection(self) -> sqlite3.Connection:
        """Return the connection, opened again if the file has been replaced."""
        if self._is_closed:
            raise refused(
                "storage_error", "The store of {path} was closed. Open a new one.", path=self.path
            )
        signature = self._signature()
        if self._connection is None or not self._is_still_good(self._connection, signature):
            self._disconnect()
            self._connection = self._open(exists=signature is not None)
            self._data_version = _pragma(self._connection, "data_version")
        self._last_signature = signature
        return self._connection

    def _is_still_good(
        self, connection: sqlite3.Connection, signature: files.Signature | None
    ) -> bool:
        """Tell whether the file is unchanged, or is still ours and SQLite has noticed the change.

        SQLite misses a copy made over the file, if the two have had the same number of commits.
        """
        last = self._last_signature
        if signature == last or self._access == "copy":
            return True
        if not signature or not last or signature.inode != last.inode:
            return False
        last_data_version = self._data_version
        try:
            with _reading(connection):
                application_id = _pragma(connection, "application_id")
                version = _pragma(connection, "user_version")
                self._data_version = _pragma(connection, "data_version")
        except sqlite3.DatabaseError as error:
            if code_of(error) == sqlite3.SQLITE_BUSY:
                raise
            return False
        was_noticed = self._data_version != last_data_version
        return was_noticed and application_id == schema.APPLICATION_ID and version == schema.VERSION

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
        """Connect to the file or to a copy in memory, as the access has it, and upgrade that."""
        if not exists and self._access == "write":
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):  # another process was first
                files.create(self.path)
        is_on_disk = exists or self._access == "write"
        connection = connect(self.path if is_on_disk else None, wait_seconds=0)
        try:
            # With FULL, a power cut can undo the last commit.
            connection.execute("PRAGMA synchronous = EXTRA")
            with _reading(connection):
                is_outdated = schema.version_of(connection, self.path) < schema.VERSION
            if self._access == "copy" or (is_outdated and self._access == "read"):
                with closing(connection) as original:
                    connection = connect(None)
                    original.backup(connection)
            if is_outdated:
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
            # It is read again, since another process may have won the lock and upgraded it.
            version = schema.version_of(connection, self.path)
            if version == schema.VERSION:
                return
            if self._access == "write":
                self._refuse_if_damaged(connection)
                if version:
                    backup = backups.take_before_upgrade(self.path, version)
                    _log_backup(backup)
                with suppress(OSError):  # some file systems have no permissions
                    self.path.chmod(files.PRIVATE)
            schema.migrate(connection, version)
            if not version and self._access != "read":  # it may take the place of one that was lost
                counters.raise_to(connection, counters.highest_beside(self.path))
            connection.commit()

    def _as_refusals(self) -> AbstractContextManager[None]:
        return as_refusals(self.path, on_damage=self._mark_as_damaged)

    def _mark_as_damaged(self) -> None:
        if self._connection:  # a file that will not even open needs no marker
            integrity.mark(self.path)


@contextmanager
def _reading(connection: sqlite3.Connection) -> Iterator[None]:
    """Begin a transaction that takes its lock at the first read. What is uncommitted is undone."""
    connection.execute("BEGIN")
    try:
        yield
    finally:
        connection.rollback()


@contextmanager
def _writing(connection: sqlite3.Connection, seconds: float) -> Iterator[None]:
    """Take the write lock or fail at once.

    A commit inside waits `seconds` for readers. What is uncommitted is undone.
    """
    connection.execute("BEGIN IMMEDIATE")
    try:
        milliseconds = max(seconds, _LEAST_COMMIT_SECONDS) * 1000
        connection.execute(f"PRAGMA busy_timeout = {milliseconds:.0f}")
        yield
    finally:
        connection.rollback()
        connection.execute("PRAGMA busy_timeout = 0")


def _log_backup(path: Path) -> None:
    message = say("upgrading the database; the old version is kept in {path}", path=path)
    logging.getLogger(__name__).info(message)


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])
