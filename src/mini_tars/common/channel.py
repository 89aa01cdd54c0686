"""The private channel between a hook and the servers of its account.

It uses the standard library alone, since every hook loads it. A server is announced by a file in a
folder that only the account can enter: its Unix socket, or on Windows a file that holds the key to
its named pipe. See docs/adr/0008-servers-answer-hooks.md.
"""

import os
import socket
import stat
import sys
import zlib

from mini_tars import __version__

# What a server's message starts with.
WORKING = b"w"
ANSWER = b"a"
NOT_MINE = b"n"

HEARTBEAT_SECONDS = 0.2
SILENCE_SECONDS = 0.7  # after which a server counts as frozen
SKIPPED = ".skipped"  # the ending of the mark beside a server that did not answer

_LENGTH_BYTES = 4
_MOST_BYTES_AT_ONCE = 2**20


def folder() -> str:
    """Return the folder of announcements.

    No variable moves it, since a client gives a server fewer than a hook.
    """
    if sys.platform == "win32":
        return os.path.expanduser(r"~\AppData\Local\mini-tars\servers")
    return f"/tmp/mini-tars-{os.geteuid()}"


def is_private(path: str) -> bool:
    """Tell whether a folder is this account's alone. On Windows, the user's profile is."""
    try:
        status = os.lstat(path)
    except OSError:
        return False
    if sys.platform == "win32":
        return True
    is_ours = status.st_uid == os.geteuid()
    is_open_to_others = status.st_mode & 0o077
    return stat.S_ISDIR(status.st_mode) and is_ours and not is_open_to_others


def new_announcement(database: str, working_folder: str) -> str:
    name = "_".join([__version__, _digest(database), _digest(working_folder), os.urandom(6).hex()])
    return os.path.join(folder(), name)


def announcements(database: str | None, working_folder: str) -> list[str]:
    """List this version's servers that are not skipped, and may have `database` if it is known.

    Those that were started in the same folder come first, since they hold its facts' index.
    """
    if not is_private(folder()):
        return []
    names = os.listdir(folder())
    start = f"{__version__}_"
    if database:
        start += f"{_digest(database)}_"
    usable = [name for name in names if name.startswith(start) and not name.endswith(SKIPPED)]
    usable = [name for name in usable if name + SKIPPED not in names]
    here = f"_{_digest(working_folder)}_"
    usable.sort(key=lambda name: (here not in name, name))
    return [os.path.join(folder(), name) for name in usable]


def withdraw(announcement: str) -> None:
    remove(announcement)
    remove(announcement + SKIPPED)


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:  # another process was first
        return


def pipe_of(announcement: str) -> str:
    return rf"\\.\pipe\mini-tars-{os.path.basename(announcement)}"


def _digest(path: str) -> str:
    return f"{zlib.crc32(os.fsencode(os.path.normcase(path))):08x}"


class Connection:
    """Whole messages over a socket, with the methods that `multiprocessing` has for a pipe.

    `multiprocessing` itself is slow to load.
    """

    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected

    def send_bytes(self, message: bytes) -> None:
        self._socket.sendall(len(message).to_bytes(_LENGTH_BYTES) + message)

    def recv_bytes(self) -> bytes:
        length = int.from_bytes(self._receive_exactly(_LENGTH_BYTES))
        return self._receive_exactly(length)

    def close(self) -> None:
        self._socket.close()

    def _receive_exactly(self, count: int) -> bytes:
        data = bytearray()
        while len(data) < count:
            part = self._socket.recv(min(count - len(data), _MOST_BYTES_AT_ONCE))
            if not part:
                raise EOFError
            data += part
        return bytes(data)


if sys.platform == "win32":
    from multiprocessing import connection as pipes

    def connect(
        announcement: str,
    ) -> "pipes.PipeConnection[bytes, bytes] | pipes.Connection[bytes, bytes]":
        """Connect to a server.

        It must prove that it has the key, since any account may make a pipe of any name.
        """
        with open(announcement, "rb") as file:
            return pipes.Client(pipe_of(announcement), authkey=file.read())

else:

    def connect(announcement: str) -> Connection:
        """Connect to a server."""
        connected = socket.socket(socket.AF_UNIX)
        try:
            connected.connect(announcement)
        except OSError:
            connected.close()
            raise
        return Connection(connected)
