"""A vault's files on disk: reading and decoding them, noticing cheaply which changed, and naming
its cache files.
"""

import codecs
import hashlib
import json
import os
import stat
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import folders
from mini_tars.common.files import Signature
from mini_tars.messages import Message, phrases

MAX_NOTE_BYTES = 5 * 2**20
UNINDEXED_FOLDERS = ("_templates", "node_modules")

_JUNCTION_TAG = 0xA0000003  # IO_REPARSE_TAG_MOUNT_POINT, which `stat` names only on Windows
# Python's codecs that write a mark always choose this machine's byte order, and a file must keep
# its own.
_CODEC_AFTER = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
}


class CacheFiles(NamedTuple):
    """The paths of a vault's lock, journal and parsed notes in the user's cache folder."""

    lock: Path
    journal: Path
    notes: Path


def cache_files(root: Path) -> CacheFiles:
    """Return the paths of a vault's cache files, which are named after its real path.

    The lock ignores case, since macOS lets one folder be spelled in several ways. Two vaults may
    share a lock, but never a journal.
    """
    real, folder = os.path.realpath(root), folders.cache()
    name, caseless = (
        hashlib.sha256(os.fsencode(path)).hexdigest() for path in (real, real.lower())
    )
    return CacheFiles(
        lock=folder / f"vault-{caseless[:16]}.lock",
        journal=folder / f"vault-{name[:16]}.journal",
        notes=folder / "vaults" / name[:32] / "notes.npz",
    )


class Unreadable(Exception):
    """The error for a file that cannot be read as a note.

    Its argument is the message that gives the reason.
    """


def read(file: Path | str) -> bytes:
    """Return a file's bytes.

    Anything but a regular file with one name, and not too large, is refused unopened.
    """
    status = os.lstat(file)
    if not stat.S_ISREG(status.st_mode):
        raise Unreadable(Message("it is a symlink, a folder or a device"))
    if status.st_nlink > 1:  # its other name may be outside the vault
        raise Unreadable(Message("it is a hard link"))
    if status.st_size > MAX_NOTE_BYTES:
        raise Unreadable(Message("it is over 5 MiB"))
    # in case it has just been swapped
    flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    with open(
        file, "rb", buffering=0, opener=lambda name, usual: os.open(name, usual | flags)
    ) as source:
        return source.read()


def is_cut_short(text: str, earlier: str) -> bool:
    """Tell whether a note is empty, or is only the beginning of its earlier text."""
    # a character may be cut too
    return not text or (len(text) < len(earlier) and earlier.startswith(text[:-3]))


class Encoding(NamedTuple):
    """A file's codec, byte order mark and line ends, kept apart so that its text has no mark, and
    LF in line ends.
    """

    codec: str = "utf-8"
    mark: bytes = b""
    cr_lines: bool = False  # every line ends in CR alone

    def encode(self, text: str) -> bytes:
        if self.cr_lines:
            text = text.replace("\r\n", "\r").replace("\n", "\r")
        return self.mark + text.encode(self.codec, "surrogateescape")


UTF8 = Encoding()


def decode(data: bytes) -> tuple[str, Encoding]:
    """Return the text, and the encoding that gives back the very same bytes.

    Raise `Unreadable` for broken UTF-16.
    """
    codec = json.detect_encoding(data)
    mark = data[: len("".encode(codec))]  # as long as the one that this codec would write
    encoding = Encoding(_CODEC_AFTER.get(mark, codec), mark)
    try:
        # Only UTF-8 can carry stray bytes through an edit.
        text = data.decode(codec, "surrogateescape" if encoding.codec == "utf-8" else "strict")
    except UnicodeError:
        raise Unreadable(phrases.PROBLEM_ENCODING) from None
    return _with_line_feeds(text, encoding)


def as_utf8(text: str) -> tuple[str, Encoding]:
    """Return the text and its encoding as `decode` does, for a file's content that arrives as text."""
    mark = codecs.BOM_UTF8 if text.startswith("\ufeff") else b""
    return _with_line_feeds(text.removeprefix("\ufeff"), Encoding(mark=mark))


def _with_line_feeds(text: str, encoding: Encoding) -> tuple[str, Encoding]:
    if "\n" in text or "\r" not in text:
        return text, encoding
    return text.replace("\r", "\n"), encoding._replace(cr_lines=True)


def _is_junction(entry: os.DirEntry[str]) -> bool:
    """Tell whether an entry is a junction, Windows's link to a folder.

    `DirEntry.is_junction` needs Python 3.12.
    """
    with suppress(OSError):
        return getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == _JUNCTION_TAG
    return False


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower().rstrip(". ") in UNINDEXED_FOLDERS


@dataclass
class _Folder:
    signature: Signature | None = None
    subfolders: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)  # symlinks and junctions to folders
    files: list[str] = field(default_factory=list)  # vault-relative, attachments included
    watched: list[str] = field(default_factory=list)  # those that can hold links
    names: list[bytes] = field(default_factory=list)  # the watched files' names, ready for `stat`
    signatures: list[Signature | None] = field(default_factory=list)


class Watcher:
    """A detector of changed files in a vault.

    With nothing changed, a look costs one `stat` a note and folder.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folders: dict[str, _Folder] = {}
        self.files: set[str] = set()
        self.closed_folders: list[str] = []
        self.linked_folders: list[str] = []  # never entered, since they may lead out of the vault

    def look(self) -> tuple[set[str], set[str]]:
        """Return the notes, canvases and bases to read again, and the files of any kind that came
        or went.

        Raise `OSError` if the vault itself cannot be listed.
        """
        stale: set[str] = set()
        found, closed, waiting, listed = {}, [], [""], False
        while waiting:
            name = waiting.pop()
            known = self._folders.get(name, _Folder())
            try:
                folder = self._listing(name, known)
                signatures = _signatures(f"{self._root}/{name}", folder.names)
            except OSError:
                if not name:
                    raise
                closed.append(name)
                continue
            if folder is not known or signatures != folder.signatures:
                before = dict(zip(known.watched, known.signatures, strict=True))
                stale.update(
                    path
                    for path, now in zip(folder.watched, signatures, strict=True)
                    if not now or before.get(path) != now
                )
                folder.signatures = list(map(_settled, signatures))
            found[name] = folder
            listed |= folder is not known
            waiting += folder.subfolders
        files = self.files
        if listed or len(found) != len(self._folders):
            files = {path for folder in found.values() for path in folder.files}
            self.linked_folders = sorted(path for folder in found.values() for path in folder.links)
        moved = set() if files is self.files else files ^ self.files
        self._folders, self.files, self.closed_folders = found, files, closed
        return stale, moved

    def _listing(self, name: str, known: _Folder) -> _Folder:
        place = f"{self._root}/{name}"
        signature = Signature.of(os.stat(place))
        # on Windows, a folder's time can lag
        if signature == known.signature and os.name == "posix":
            return known
        folder = _Folder(_settled(signature))
        with os.scandir(place) as entries:
            for entry in entries:
                path = f"{name}/{entry.name}" if name else entry.name
                if is_hidden(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    (folder.links if _is_junction(entry) else folder.subfolders).append(path)
                elif entry.is_symlink() and os.path.isdir(entry):
                    folder.links.append(path)
                elif entry.is_file(follow_symlinks=False):
                    folder.files.append(path)
                    if entry.name.endswith((".md", ".canvas", ".base")):
                        folder.watched.append(path)
                        folder.names.append(os.fsencode(entry.name))
        return folder


def _signatures(folder: str, names: list[bytes]) -> list[Signature | None]:
    try:
        if sys.platform == "win32":  # which cannot open a folder
            return [
                Signature.of(os.lstat(os.path.join(os.fsencode(folder), name))) for name in names
            ]
        # so that its path is walked once, not once a note
        handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            return [Signature.of(os.lstat(name, dir_fd=handle)) for name in names]
        finally:
            os.close(handle)
    except OSError:  # a file has just been removed
        return [None] * len(names)


def _settled(signature: Signature | None) -> Signature | None:
    """Return the signature to remember: None, which means "look again", while the file could still
    change unseen.
    """
    return signature if signature and signature.has_settled() else None
