"""Locking a database, even a damaged one, against all others, so that a restore can replace it."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from mini_tars.common import files
from mini_tars.messages import phrases, refused
from mini_tars.storage import side_files
from mini_tars.storage.connections import code_of, connect
from mini_tars.storage.database import WAIT_SECONDS

_TRY_SECONDS = 0.02  # short, since SQLite's pauses grow and busy writers would always come first
_USUAL_PAGE_SIZE = 4096


class Held(NamedTuple):
    """A locked database, and its bytes as they were found."""

    path: Path
    connection: sqlite3.Connection | None  # None if SQLite cannot open it, so nobody can write
    parts: dict[str, bytes]  # of the side files by suffix, and of the file itself under ""

    def page_size(self) -> int:
        """Return the page size for new content: a file switched to WAL takes only its own."""
        if not self.connection:
            return _USUAL_PAGE_SIZE
        try:
            return int(self.connection.execute("PRAGMA page_size").fetchone()[0])
        except (sqlite3.DatabaseError, UnicodeDecodeError):
            return _USUAL_PAGE_SIZE

    def copy_to(self, path: Path) -> None:
        """Write the file and its side files, as they were found, under another name."""
        for suffix, data in self.parts.items():
            files.create(Path(f"{path}{suffix}"), data)

    def become(self, new: sqlite3.Connection, partial: Path) -> None:
        """Take the content of `new` in one step. `partial` is a free name for a working copy."""
        if self.connection:
            # One transaction in the same file: a writer that waits for the lock cannot be left on
            # an old one.
            new.backup(self.connection)
            return
        files.create(partial)
        with closing(connect(partial)) as copy:
            new.backup(copy)
        try:
            # These go first, or SQLite would apply them to the new file.
            for suffix in side_files.SQLITE_FILES:
                Path(f"{self.path}{suffix}").unlink(missing_ok=True)
            files.publish(partial, self.path)
        except PermissionError as error:
            raise refused(
                "storage_error",
                "{path} cannot be replaced while another program has it open. Close your "
                "assistants, then try again.",
                path=self.path,
            ) from error


@contextmanager
def held(path: Path) -> Iterator[Held]:
    """Lock a database and read it. A missing file is created empty."""
    has_content = path.exists() and path.stat().st_size > 0
    # These are read now, since SQLite deletes the side files of an empty database on sight.
    orphans = {} if has_content else side_files.read_sqlite_files(path)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileExistsError):
        files.create(path)

    # Where SQLite's lock cannot be had, a restore holds this one and puts a new file in place.
    # SQLite can lock that file at once, while the restore is still at work beside it.
    lock_file = side_files.marker(path, "restore-lock")
    if not lock_file.exists():
        with _locked(path, orphans) as present:
            if present and not lock_file.exists():  # another restore may have begun meanwhile
                yield present
                return
    try:
        with (
            FileLock(lock_file, timeout=WAIT_SECONDS, mode=files.PRIVATE),
            _locked(path, orphans) as present,
        ):
            if not present:
                sides = side_files.read_sqlite_files(path)
                present = Held(path, None, {**sides, "": path.read_bytes()})
            yield present
    except Timeout as error:
        raise phrases.STORAGE_LOCKED(path=path) from error


@contextmanager
def _locked(path: Path, orphans: dict[str, bytes]) -> Iterator[Held | None]:
    """Hold SQLite's own lock on a database, and read it. Gives None if its header is unusable."""
    # `file` outlives the connection: closing any descriptor of a file drops the process's POSIX
    # locks on it.
    with path.open("rb") as file, closing(connect(path, wait_seconds=_TRY_SECONDS)) as connection:
        if _lock(connection):
            data = file.read()
            # Locking an empty file makes a journal of our own.
            sides = side_files.read_sqlite_files(path) if data else orphans
            yield Held(path, connection, {**sides, "": data})
            return
    yield None


def _lock(connection: sqlite3.Connection) -> bool:
    """Lock the file until the connection closes, which undoes a killed write.

    Returns False if its header is unusable.
    """
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            connection.execute("BEGIN EXCLUSIVE")
            # Only now: in this mode a try that failed would keep its read lock, and block the
            # writer it waits for.
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            connection.rollback()
            # A file switched to WAL is locked for good only by a second transaction.
            connection.execute("BEGIN EXCLUSIVE")
            connection.rollback()
        except sqlite3.DatabaseError as error:
            code = code_of(error)
            if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                return False
            if code != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
        else:
            with suppress(sqlite3.DatabaseError, UnicodeDecodeError):  # it needs a readable schema
                connection.execute("PRAGMA synchronous = EXTRA")
            return True
