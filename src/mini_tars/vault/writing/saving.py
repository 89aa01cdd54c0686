"""Noticing that another program is saving a note in place.

Such a program empties the file, and then writes it again. An edit of that half-saved text would
replace the whole note, while the other program wrote on into a nameless file.
"""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mini_tars.vault.reading import disk

# A save has two signs: the file is open for writing, and its text is cut short. Neither is proof,
# since a person may empty a note, and on a network drive every file may seem to be open. So they
# count only for this long after the note's last change.
_ONE_SIGN_SECONDS = 1
_BOTH_SIGNS_SECONDS = 30


class Overtaken(Exception):
    """The error for a file that another program is changing. Nothing has been written."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.path = path


class BeingSaved(Overtaken):
    """The error for a file that is only half written as it is read."""


def read_whole(root: Path, path: str, last_whole: str) -> bytes:
    """Return a note's bytes, or raise `BeingSaved`.

    `last_whole` is the text that it had before, if that is known.
    """
    file = root / path
    with _writers_held_back(file) as is_open:
        data = disk.read(file)
        age_seconds = abs(time.time() - os.lstat(file).st_mtime)
    text, _ = disk.decode(data)
    is_cut_short = disk.is_cut_short(text, last_whole)
    if is_open and is_cut_short and age_seconds < _BOTH_SIGNS_SECONDS:
        raise BeingSaved(path)
    if (is_open or is_cut_short) and age_seconds < _ONE_SIGN_SECONDS:
        raise BeingSaved(path)
    return data


@contextmanager
def _writers_held_back(file: Path) -> Iterator[bool]:
    """Yield whether a program has the file open for writing. If none has, none can meanwhile.

    Only Linux can tell, through a lease. Windows instead refuses to replace a file that is open.
    """
    descriptor = _open_for_lease(file)
    if descriptor is None:
        yield False
        return
    try:
        yield _is_lease_blocked(descriptor)
    finally:
        os.close(descriptor)  # which ends the lease


def _open_for_lease(file: Path) -> int | None:
    if sys.platform != "linux" or not file.is_file():
        return None
    try:
        return os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:  # reading the note will tell what is wrong
        return None


def _is_lease_blocked(descriptor: int) -> bool:
    """Try to take a read lease, and tell whether a writer stood in the way."""
    if sys.platform != "linux":
        return False
    import fcntl  # here, because Windows has none

    try:
        # The usual signal of a waiting writer would end this process.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except BlockingIOError:
        return True
    except OSError:  # the file is another user's, or this file system has no leases
        return False
    return False
