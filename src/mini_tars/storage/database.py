"""One SQLite file: opening it, upgrading it, transactions, and failures put in plain words."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

from mini_tars.common import current_call, files
from mini_tars.errors import DomainError, LockedError
from mini_tars.messages import commands, refusals
from mini_tars.storage import backups, integrity, schema
from mini_tars.storage.connections import code_of, connect

# "read" never creates or changes the file: an old one is upgraded in memory, and a missing one is empty.
# "copy" works on a copy in memory, so that writes can be rehearsed.
Access = Literal["write", "read", "copy"]

WAIT_SECONDS = 30.0
# The same for every waiter. SQLite's own pauses grow, so that whoever has waited longest tries least often.
_PAUSE_SECONDS = 0.005
# A write that gets the lock at the last moment still has this long for readers to finish.
_LEAST_COMMIT_SECONDS = 0.1
_SAMPLE_BYTES = 2**22  # enough of a file to find a fact in
_SMALLEST_PAGE = 512

_FAILURES = {
    sqlite3.SQLITE_FULL: refusals.STORAGE_FULL,
    sqlite3.SQLITE_IOERR: refusals.STORAGE_FULL,
    sqlite3.SQLITE_READONLY: refusals.STORAGE_READ_ONLY,
    sqlite3.SQLITE_PERM: refusals.STORAGE_READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: refusals.STORAGE_CANNOT_OPEN,
    sqlite3.SQLITE_NOTADB: refusals.STORAGE_FOREIGN,
}


class Database:
    """Safe to share between threads: they take turns, a transaction at a time.

    A thread that waits for another process gives up its turn between tries, so a waiting write holds up no read.
    """

    def __init__(self, path: Path, access: Access, wait_seconds: float) -> None:
        self.path = path
        self._access = access
        self._wait_seconds = wait_seconds
        self._turn = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._seen: tuple[int, ...] | None = None
        self._data_version = 0
        self._closed = False
        with self._failures(), self._begun(write=False):
            pass  # opens the file, so that a bad one is refused now
        if access == "write":
            self.erase_remnants()

    def close(self) -> None:
        with self._turn:
            self._closed = True
            self._disconnect()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All or nothing. A transaction opened inside another is part of it."""
        with self._turn:
            if self._connection and self._connection.in_transaction:
                yield self._connection
                return
        with self._failures(), self._begun(write=write) as connection:
            if _pragma(connection, "user_version") != schema.VERSION:
                schema.version_of(connection, self.path)  # a newer release has just migrated it
            yield connection
            before = self._signature()
            connection.commit()
            if write and before and (after := self._signature()) and before[0] == after[0]:
                self._seen = after

    def erase_remnants(self) -> bool:
        """Rebuild the file if deleted text may linger in it. False if that has to wait for another time."""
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
                    # Does nothing unless the owner has switched the file to WAL; 1 means it was blocked.
                    return _pragma(connection, "wal_checkpoint(TRUNCATE)") == 0
        except DomainError:
            return False

    @contextmanager
    def _begun(self, *, write: bool) -> Iterator[sqlite3.Connection]:
        """This thread's turn, and a transaction that holds its lock on the file. The caller commits."""
        call = current_call.current.get()
        deadline = (call.arrived if call else time.monotonic()) + self._wait_seconds
        while True:
            with self._turn, ExitStack() as stack:
                if call and call.cancelled:
                    raise current_call.CancelledError
                left = deadline - time.monotonic()
                try:
                    connection = self._current()
                    stack.enter_context(_writing(connection, left) if write else _reading(connection))
                    self._data_version = _pragma(connection, "data_version")  # a read takes its lock here
                except sqlite3.OperationalError as error:
                    if code_of(error) != sqlite3.SQLITE_BUSY or left <= 0:
                        raise
                except UnicodeDecodeError as error:  # SQLite's complaint quotes a damaged schema
                    raise sqlite3.DatabaseError from error
                else:
                    if write:
                        self._refuse_if_damaged(connection)
                        current_call.current.set(None)  # what follows a write is neither dropped nor short of time
                    yield connection
                    return
            time.sleep(_PAUSE_SECONDS)

    def _refuse_if_damaged(self, connection: sqlite3.Connection) -> None:
        """Checking is slow, so it is done only once some process has met damage. It may have been mended since."""
        if not os.path.exists(integrity.marker(self.path)):
            return
        if not integrity.is_sound(connection):
            raise refusals.STORAGE_DAMAGED(path=self.path)
        if self._access == "write":
            integrity.unmark(self.path)

    def _current(self) -> sqlite3.Connection:
        """The connection, opened again if the file has been replaced."""
        if self._closed:
            raise refusals.STORAGE_CLOSED(path=self.path)
        signature = self._signature()
        changed = signature != self._seen and self._access != "copy"
        if self._connection is None or (changed and not self._merely_written(self._connection, signature)):
            self._disconnect()
            self._connection = self._open(exists=signature is not None)
            self._data_version = _pragma(self._connection, "data_version")
        self._seen = signature
        return self._connection

    def _merely_written(self, connection: sqlite3.Connection, signature: tuple[int, ...] | None) -> bool:
        """Whether it is still our file, and SQLite has noticed the change. It misses a copy made over the file
        if the two have had the same number of commits."""
        if not signature or not self._seen or signature[0] != self._seen[0]:
            return False
        try:
            with _reading(connection):
                identity = _pragma(connection, "application_id"), _pragma(connection, "user_version")
                known, self._data_version = self._data_version, _pragma(connection, "data_version")
        except sqlite3.DatabaseError as error:
            if code_of(error) == sqlite3.SQLITE_BUSY:
                raise
            return False
        return known != self._data_version and identity == (schema.APPLICATION_ID, schema.VERSION)

    def _signature(self) -> tuple[int, ...] | None:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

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
            connection.execute("PRAGMA synchronous = EXTRA")  # with FULL, a power cut can undo the last commit
            with _reading(connection):
                outdated = schema.version_of(connection, self.path) < schema.VERSION
            if self._access == "copy" or (outdated and self._access == "read"):
                with closing(connection) as original:
                    connection = connect(None)
                    original.backup(connection)
            if outdated:
                self._upgrade(connection)
            connection.execute("PRAGMA foreign_keys = ON")
            if self._access == "read":
                connection.execute("PRAGMA query_only = ON")
        except BaseException:
            connection.close()
            raise
        return connection

    def _upgrade(self, connection: sqlite3.Connection) -> None:
        with _writing(connection, self._wait_seconds):
            version = schema.version_of(connection, self.path)  # again: another process may have won the lock
            if version == schema.VERSION:
                return
            if self._access == "write":
                self._refuse_if_damaged(connection)
                if version:
                    _log_backup(backups.take(self.path, version))
                with suppress(OSError):  # some file systems have no permissions
                    self.path.chmod(files.PRIVATE)
            schema.migrate(connection, version)
            connection.commit()

    @contextmanager
    def _failures(self) -> Iterator[None]:
        """SQLite's own text is left out of the message, since it can quote a row."""
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.InterfaceError):
            raise  # a bug, and nothing that a person can fix
        except sqlite3.Error as error:
            if code_of(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                raise LockedError(*refusals.STORAGE_LOCKED(path=self.path).args) from error
            refusal = _FAILURES.get(code_of(error), refusals.STORAGE_DAMAGED)
            if os.path.isdir(self.path):
                refusal = refusals.STORAGE_CANNOT_OPEN
            elif refusal is refusals.STORAGE_FOREIGN and _has_lost_its_header(self.path):
                refusal = refusals.STORAGE_DAMAGED
            if refusal is refusals.STORAGE_DAMAGED and self._connection:  # what will not open needs no marker
                integrity.mark(self.path)
            raise refusal(path=self.path) from error
        except OSError as error:
            raise refusals.STORAGE_SYSTEM(path=self.path, reason=error.strerror) from error


@contextmanager
def _reading(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN")
    try:
        yield
    finally:
        connection.rollback()


@contextmanager
def _writing(connection: sqlite3.Connection, seconds: float) -> Iterator[None]:
    """Takes the write lock or fails at once. A commit inside waits `seconds` for readers; the rest is undone."""
    connection.execute("BEGIN IMMEDIATE")
    try:
        connection.execute(f"PRAGMA busy_timeout = {max(seconds, _LEAST_COMMIT_SECONDS) * 1000:.0f}")
        yield
    finally:
        connection.rollback()
        connection.execute("PRAGMA busy_timeout = 0")


def _has_lost_its_header(path: Path) -> bool:
    """Whether a file that SQLite does not know was ours: it has our backups beside it, or our facts in it."""
    from mini_tars.storage import salvage  # here, so that hooks do not load it at every start

    try:
        with path.open("rb") as file:
            sample = file.read(_SAMPLE_BYTES)
    except OSError:
        return False
    is_whole_pages = len(sample) % _SMALLEST_PAGE == 0
    return bool((is_whole_pages and backups.beside(path)) or salvage.from_bytes(sample).facts)


def _log_backup(path: Path) -> None:
    import logging  # here, so that hooks do not load it at every start

    logging.getLogger(__name__).info(commands.LOG_BACKUP(path=path))


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])
