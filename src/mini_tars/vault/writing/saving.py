"""Noticing that another program is saving a note in place: it empties the file, and then writes it
again.

An edit of that half-saved text would replace the whole note, while the other program wrote on into
a nameless file.
"""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mini_tars.vault.reading import disk

# For how many seconds after its last change a note counts as being saved, with none, one or both of
# the signs.
# Neither sign is proof: a person may empty a note, and on a network drive every file may seem to be
# open.
_SUSPECT_FOR = (0, 1, 30)


class Overtaken(Exception):
    """The error for a file that another program is changing.

    Nothing has been written. Its argument is the path.
    """


class BeingSaved(Overtaken):
    """The error for a file that is only half written as it is read."""


def read_whole(root: Path, path: str, last_whole: str) -> bytes:
    """Return a note's bytes, or raise `BeingSaved`.

    `last_whole` is the text that it had before, if that is known.
    """
    with _writers_held_back(root / path) as is_open:
        data, age = disk.read(root / path), abs(time.time() - os.lstat(root / path).st_mtime)
    signs = [is_open, disk.is_cut_short(disk.decode(data)[0], last_whole)]
    if age < _SUSPECT_FOR[signs.count(True)]:
        raise BeingSaved(path)
    return data


@contextmanager
def _writers_held_back(file: Path) -> Iterator[bool]:
    """Yield whether a program has the file open for writing.

    If none has, none can open it meanwhile.

    Only Linux can tell, through a lease. Windows instead refuses to replace a file that is open.
    """
    is_open, descriptor = False, None
    if sys.platform == "linux" and file.is_file():
        import fcntl

        with suppress(OSError):  # it is another user's, or this file system has no leases
            descriptor = os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            # the usual signal of a waiting writer would end us
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
            try:
                fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except BlockingIOError:
                is_open = True
    try:
        yield is_open
    finally:
        if descriptor is not None:
            os.close(descriptor)
