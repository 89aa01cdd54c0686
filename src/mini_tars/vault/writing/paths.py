"""The checks on which paths in a vault may be written, and finding how the disk spells a path."""

import os
import re
from collections.abc import Container
from pathlib import Path

from mini_tars.common.text import nfc, shorten
from mini_tars.messages import Refusal, phrases, refused
from mini_tars.vault.reading import disk

# The inside of a character class: control characters, and marks that have no width.
INVISIBLE = "\x00-\x1f\x7f-\x9f\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff"
MAX_FOLDERS = 50
_MAX_NAME_BYTES = 255

_DRIVE = re.compile(r"[A-Za-z]:[/\\]")
_NOT_IN_ANY_NAME = re.compile(r"[\\\x00-\x1f]")
_NOT_IN_NEW_NAMES = re.compile(rf"[*?\[\]{INVISIBLE}]")
_WINDOWS_MARK = r'[:"<>|*?]'
_WINDOWS_ENDING = r"[. ]\Z"
_WINDOWS_DEVICE = r"\A(?:con|prn|aux|nul|com[1-9]|lpt[1-9]) *(?:\.|\Z)"
_NOT_ON_WINDOWS = re.compile(f"{_WINDOWS_MARK}|{_WINDOWS_ENDING}|{_WINDOWS_DEVICE}", re.IGNORECASE)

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

    Raises `invalid_path` otherwise. An odd name is refused only if it is new: one on the disk or in
    `names_in_use` is the user's own choice.
    """
    shown = shorten(path, 300)
    names = path.removeprefix("./").split("/")
    if not path.endswith(".md"):
        raise refused(
            "invalid_path",
            "{path} is not a note's path. Give it from the vault's root, ending in .md.",
            path=shown,
        )
    if len(names) - 1 > MAX_FOLDERS:
        raise refused(
            "invalid_path",
            "{path} is more than {limit} folders deep. Use fewer folders.",
            path=shown,
            limit=MAX_FOLDERS,
        )
    has_blank_name = any(not name.strip() for name in names)
    if has_blank_name or ".." in names or _DRIVE.match(path):
        raise _PATH_OUTSIDE(path=shown)
    if _has_forbidden_character(path):
        raise _PATH_CHARACTERS(path=shown)
    if any(len(name.encode("utf-8", "replace")) > _MAX_NAME_BYTES for name in names):
        raise _PATH_CHARACTERS(path=shown)
    if any(disk.is_hidden(name) for name in names):
        raise phrases.PATH_HIDDEN(path=shown)

    on_disk = located(root, "/".join(names))
    _, new_names = _split_at_new(root, on_disk)
    for name in new_names:
        if _NOT_IN_NEW_NAMES.search(name) and name not in names_in_use:
            raise _PATH_CHARACTERS(path=shown)
    return on_disk


def _has_forbidden_character(path: str) -> bool:
    if os.name == "nt" and re.search(_WINDOWS_MARK, path):
        return True
    return bool(_NOT_IN_ANY_NAME.search(path))


def located(root: Path, path: str) -> str:
    """Return `path` as the disk spells it, as far as it exists.

    This is for a path that the program itself chose, so it leaves out `guarded`'s checks on names.
    The path still may not pass through a link, which could lead anywhere.
    """
    place = root
    for name in path.split("/"):
        if _is_link(place):
            raise refused(
                "invalid_path",
                "{path} goes through a symlink. Use a real folder of the vault.",
                path=path,
            )
        if name in ("", ".", ".."):
            raise _PATH_OUTSIDE(path=path)
        place /= _spelling_in(place, name)
    return place.relative_to(root).as_posix()


def _is_link(place: Path) -> bool:
    """Tell whether `place` is a symlink or a junction, which is Windows's own kind of link."""
    is_junction = os.path.realpath(place).lower() != os.path.abspath(place).lower()
    return os.path.islink(place) or is_junction


def _spelling_in(folder: Path, name: str) -> str:
    """Return `name` in the Unicode form that the folder has it in, or in NFC if it is new."""
    existing = _names_in(folder)
    if name in existing:
        return name
    composed = nfc(name)
    for candidate in existing:
        if nfc(candidate) == composed:
            return candidate
    return composed


def unportable_name(root: Path, path: str) -> str | None:
    """Return the first new name in `path` that Windows or Android would refuse, if there is one."""
    _, new_names = _split_at_new(root, path)
    for name in new_names:
        if _NOT_ON_WINDOWS.search(name):
            return name
    return None


def case_twin(root: Path, path: str) -> str | None:
    """Return any file or folder that differs only in case from the first new one in `path`."""
    folders, new_names = _split_at_new(root, path)
    if not new_names:
        return None
    wanted = nfc(new_names[0]).casefold()
    for name in _names_in(root.joinpath(*folders)):
        if nfc(name).casefold() == wanted:
            return "/".join([*folders, name])
    return None


def _split_at_new(root: Path, path: str) -> tuple[list[str], list[str]]:
    """Split `path` into the leading names that the disk has as they are spelled, and the rest."""
    names = path.split("/")
    for depth, name in enumerate(names):
        folder = root.joinpath(*names[:depth])
        if name not in _names_in(folder):
            return names[:depth], names[depth:]
    return names, []


def _names_in(folder: Path) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []
