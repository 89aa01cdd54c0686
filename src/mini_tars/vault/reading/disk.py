"""A vault's files on disk: reading them, noticing which changed, and naming its cache files."""

import codecs
import hashlib
import json
import os
import stat
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import folders
from mini_tars.common.files import Signature
from mini_tars.messages import Message, phrases

MAX_NOTE_BYTES = 5 * 2**20
UNINDEXED_FOLDERS = ("_templates", "node_modules")

_WATCHED_ENDINGS = (".md", ".canvas", ".base")  # of the files that can hold links
_JUNCTION_TAG = 0xA0000003  # IO_REPARSE_TAG_MOUNT_POINT, which `stat` names only on Windows
# In case a file is swapped for a link or a pipe just after it was checked.
_WARY_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
# Python's codecs that write a mark always choose this machine's byte order, and a file must keep
# its own.
_CODEC_AFTER_MARK = {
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
    real_path = os.path.realpath(root)
    name = _hashed(real_path)
    caseless = _hashed(real_path.lower())
    folder = folders.cache()
    return CacheFiles(
        lock=folder / f"vault-{caseless[:16]}.lock",
        journal=folder / f"vault-{name[:16]}.journal",
        notes=folder / "vaults" / name[:32] / "notes.npz",
    )


def _hashed(path: str) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()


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
    with open(file, "rb", buffering=0, opener=_open_warily) as source:
        return source.read()


def _open_warily(name: str, flags: int) -> int:
    return os.open(name, flags | _WARY_FLAGS)


def is_cut_short(text: str, earlier: str) -> bool:
    """Tell whether a note is empty, or is only the beginning of its earlier text."""
    if not text:
        return True
    beginning = text[:-3]  # a character may be cut too, which leaves up to three stray bytes
    return len(text) < len(earlier) and earlier.startswith(beginning)


class Encoding(NamedTuple):
    """A file's codec, byte order mark and line ends.

    They are kept apart, so that its text has no mark, and has LF in its line ends.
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

    Raises `Unreadable` for broken UTF-16.
    """
    codec = json.detect_encoding(data)
    mark = data[: len("".encode(codec))]  # as long as the one that this codec would write
    encoding = Encoding(_CODEC_AFTER_MARK.get(mark, codec), mark)
    # Only UTF-8 can carry stray bytes through an edit.
    errors = "surrogateescape" if encoding.codec == "utf-8" else "strict"
    try:
        text = data.decode(codec, errors)
    except UnicodeError:
        raise Unreadable(phrases.PROBLEM_ENCODING) from None
    return _with_line_feeds(text, encoding)


def as_utf8(text: str) -> tuple[str, Encoding]:
    """Return what `decode` would, for a file's content that arrives as text."""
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
    try:
        status = entry.stat(follow_symlinks=False)
    except OSError:
        return False
    return getattr(status, "st_reparse_tag", 0) == _JUNCTION_TAG


def is_hidden(name: str) -> bool:
    """Tell whether a file or folder of this name is left out of the vault."""
    return name.startswith(".") or name.lower().rstrip(". ") in UNINDEXED_FOLDERS


@dataclass
class _Folder:
    """What a folder held when it was last listed. Paths are from the vault's root."""

    signature: Signature | None = None
    subfolders: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)  # symlinks and junctions to folders
    files: list[str] = field(default_factory=list)  # attachments included
    watched: list[str] = field(default_factory=list)  # those that can hold links
    names: list[bytes] = field(default_factory=list)  # the watched files' names, ready for `stat`
    signatures: list[Signature | None] = field(default_factory=list)  # the watched files'

    def add(self, path: str, entry: os.DirEntry[str]) -> None:
        if entry.is_dir(follow_symlinks=False):
            if _is_junction(entry):
                self.links.append(path)
            else:
                self.subfolders.append(path)
        elif entry.is_symlink() and os.path.isdir(entry):
            self.links.append(path)
        elif entry.is_file(follow_symlinks=False):
            self.files.append(path)
            if entry.name.endswith(_WATCHED_ENDINGS):
                self.watched.append(path)
                self.names.append(os.fsencode(entry.name))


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
        """Return the watched files to read again, and the files of any kind that came or went.

        Raises `OSError` if the vault itself cannot be listed.
        """
        stale: set[str] = set()
        visited = {}
        closed = []
        any_listed_again = False
        waiting = [""]  # the root
        while waiting:
            name = waiting.pop()
            known = self._folders.get(name, _Folder())
            try:
                folder = self._listing(name, known)
            except OSError:
                if not name:
                    raise
                closed.append(name)
                continue
            is_listed_again = folder is not known
            signatures = _signatures(f"{self._root}/{name}", folder.names)
            if is_listed_again or signatures != known.signatures:
                stale.update(_changed_since(known, folder.watched, signatures))
                folder.signatures = [_settled(signature) for signature in signatures]
            any_listed_again |= is_listed_again
            visited[name] = folder
            waiting += folder.subfolders

        has_the_same_files = not any_listed_again and len(visited) == len(self._folders)
        self._folders = visited
        self.closed_folders = closed
        if has_the_same_files:
            return stale, set()
        files_before = self.files
        self._gather_files()
        return stale, self.files ^ files_before

    def _gather_files(self) -> None:
        """Set `files` and `linked_folders` from the folders' listings."""
        files: set[str] = set()
        links = []
        for folder in self._folders.values():
            files.update(folder.files)
            links += folder.links
        self.files = files
        self.linked_folders = sorted(links)

    def _listing(self, name: str, known: _Folder) -> _Folder:
        """Return `known` itself if the folder has not changed, or else a new listing."""
        place = f"{self._root}/{name}"
        signature = Signature.of(os.stat(place))
        # On Windows, a folder's time can lag.
        if signature == known.signature and os.name == "posix":
            return known
        folder = _Folder(_settled(signature))
        prefix = f"{name}/" if name else ""
        with os.scandir(place) as entries:
            for entry in entries:
                if not is_hidden(entry.name):
                    folder.add(prefix + entry.name, entry)
        return folder


def _changed_since(
    known: _Folder, paths: list[str], signatures: list[Signature | None]
) -> list[str]:
    """Return the paths whose signature is missing, or is not the one that `known` has."""
    before = dict(zip(known.watched, known.signatures, strict=True))
    return [
        path
        for path, signature in zip(paths, signatures, strict=True)
        if not signature or before.get(path) != signature
    ]


def _signatures(folder: str, names: list[bytes]) -> list[Signature | None]:
    """Return the signatures of these files in a folder, or None for all if any cannot be had."""
    try:
        if sys.platform == "win32":  # which cannot open a folder
            place = os.fsencode(folder)
            return [Signature.of(os.lstat(os.path.join(place, name))) for name in names]
        # The folder is opened so that its path is walked once, not once a note.
        handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            return [Signature.of(os.lstat(name, dir_fd=handle)) for name in names]
        finally:
            os.close(handle)
    except OSError:  # a file has just been removed
        return [None] * len(names)


def _settled(signature: Signature | None) -> Signature | None:
    """Return the signature to remember.

    While the file could still change unseen that is None, which means "look again".
    """
    return signature if signature and signature.has_settled() else None
