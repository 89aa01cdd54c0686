"""The checks on which paths in a vault may be written, and finding how the disk spells a path."""

import os
import re
from collections.abc import Container
from pathlib import Path

from mini_tars.common.text import nfc, shorten
from mini_tars.messages import Refusal, phrases, refused
from mini_tars.vault.reading import disk

INVISIBLE = "\x00-\x1f\x7f-\x9f\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff"
MAX_FOLDERS = 50

_NEVER = re.compile(r"[\\\x00-\x1f]" + (r'|[:"<>|*?]' if os.name == "nt" else ""))
_NOT_IN_NEW_NAMES = re.compile(rf"[*?\[\]{INVISIBLE}]")
_NOT_ON_WINDOWS = re.compile(
    r'[:"<>|*?]|[. ]\Z|\A(?:con|prn|aux|nul|com[1-9]|lpt[1-9]) *(?:\.|\Z)', re.IGNORECASE
)
_MAX_NAME_BYTES = 255

_PATH_OUTSIDE = Refusal(
    "invalid_path",
    "{path} is not a plain path inside the vault. Give it from the vault's root, with no `..`.",
)
_PATH_CHARACTERS = Refusal(
    "invalid_path",
    "{path} has * ? [ ] \\, an invisible character or a name over 255 bytes. Choose a plainer "
    "name.",
)


def guarded(root: Path, path: str, *, names_in_use: Container[str] = ()) -> str:
    """Check that `path` may be written, and return it as the disk spells it, as far as it exists.

    Raise `invalid_path` otherwise. An odd name is refused only if it is new: one on the disk or in
    `names_in_use` is the user's own choice.
    """
    shown, segments = shorten(path, 300), path.removeprefix("./").split("/")
    if not path.endswith(".md"):
        raise refused(
            "invalid_path",
            "{path} is not a note's path. Give it from the vault's root, ending in .md.",
            path=shown,
        )
    if len(segments) - 1 > MAX_FOLDERS:
        raise refused(
            "invalid_path",
            "{path} is more than {limit} folders deep. Use fewer folders.",
            path=shown,
            limit=MAX_FOLDERS,
        )
    if not all(map(str.strip, segments)) or ".." in segments or re.match(r"[A-Za-z]:[/\\]", path):
        raise _PATH_OUTSIDE(path=shown)
    if _NEVER.search(path) or any(len(segment.encode()) > _MAX_NAME_BYTES for segment in segments):
        raise _PATH_CHARACTERS(path=shown)
    if any(map(disk.is_hidden, segments)):
        raise phrases.PATH_HIDDEN(path=shown)
    found = located(root, "/".join(segments))
    if any(
        _NOT_IN_NEW_NAMES.search(name) and name not in names_in_use
        for name in _split_at_new(root, found)[1]
    ):
        raise _PATH_CHARACTERS(path=shown)
    return found


def unportable_name(root: Path, path: str) -> str | None:
    """Return the first new name in `path` that Windows or Android would refuse, if there is one."""
    return next(filter(_NOT_ON_WINDOWS.search, _split_at_new(root, path)[1]), None)


def twin(root: Path, path: str) -> str | None:
    """Return the file or folder that differs only in case from the first new one in `path`, if
    there is one.
    """
    existing, new = _split_at_new(root, path)
    for name in _names_in(root.joinpath(*existing)) if new else ():
        if nfc(name).casefold() == nfc(new[0]).casefold():
            return "/".join([*existing, name])
    return None


def _split_at_new(root: Path, path: str) -> tuple[list[str], list[str]]:
    """Split `path` into the leading names that the disk has as they are spelled, and the rest."""
    names = path.split("/")
    for depth, name in enumerate(names):
        if name not in _names_in(root.joinpath(*names[:depth])):
            return names[:depth], names[depth:]
    return names, []


def _names_in(folder: Path) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []


def located(root: Path, path: str) -> str:
    """Return `path` as the disk spells it, without `guarded`'s checks on names: the program itself
    chose it.

    It still may not pass through a link, which could lead anywhere.
    """
    found = root
    for segment in path.split("/"):
        # Windows's own kind of link
        is_junction = os.path.realpath(found).lower() != os.path.abspath(found).lower()
        if os.path.islink(found) or is_junction:
            raise refused(
                "invalid_path",
                "{path} goes through a symlink. Use a real folder of the vault.",
                path=path,
            )
        if segment in ("", ".", ".."):
            raise _PATH_OUTSIDE(path=path)
        names = _names_in(found)
        found /= (
            segment
            if segment in names
            else next((name for name in names if nfc(name) == nfc(segment)), nfc(segment))
        )
    return found.relative_to(root).as_posix()
