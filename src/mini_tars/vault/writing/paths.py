"""Which paths may be written."""

import os
import re
from pathlib import Path

from mini_tars.common.text import nfc, shorten
from mini_tars.messages import vault_writing
from mini_tars.vault.reading import disk

INVISIBLE = "\x00-\x1f\x7f-\x9f\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff"

_FORBIDDEN = re.compile(rf"[*?\[\]\\{INVISIBLE}]" + (r'|[:"<>|]' if os.name == "nt" else ""))
_MAX_NAME_BYTES = 255


def guarded(root: Path, path: str) -> str:
    """`path` as the disk spells it, as far as it exists. Raises `invalid_path`."""
    shown, segments = shorten(path, 300), path.removeprefix("./").split("/")
    if not path.endswith(".md"):
        raise vault_writing.PATH_SUFFIX(path=shown)
    if not all(map(str.strip, segments)) or ".." in segments or re.match(r"[A-Za-z]:[/\\]", path):
        raise vault_writing.PATH_OUTSIDE(path=shown)
    if _FORBIDDEN.search(path) or any(len(segment.encode()) > _MAX_NAME_BYTES for segment in segments):
        raise vault_writing.PATH_CHARACTERS(path=shown)
    if any(map(disk.is_hidden, segments)):
        raise vault_writing.PATH_HIDDEN(path=shown)
    return located(root, "/".join(segments))


def located(root: Path, path: str) -> str:
    """As `guarded`, for a path of our own. It still may not pass through a link, which could lead anywhere."""
    found = root
    for segment in path.split("/"):
        if os.path.islink(found) or os.path.realpath(found).lower() != str(found).lower():  # or a Windows junction
            raise vault_writing.PATH_SYMLINK(path=path)
        if segment in ("", ".", ".."):
            raise vault_writing.PATH_OUTSIDE(path=path)
        names = os.listdir(found) if os.path.isdir(found) else []
        found /= (
            segment if segment in names else next((name for name in names if nfc(name) == nfc(segment)), nfc(segment))
        )
    return found.relative_to(root).as_posix()
