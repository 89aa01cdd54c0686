"""The way back from a command that changes many facts: a backup before it, and the command that
restores that.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from mini_tars.cli.output import db_flag, quoted, remark
from mini_tars.config import Settings
from mini_tars.messages import phrases

if TYPE_CHECKING:
    from mini_tars.service import Service


@contextmanager
def undoable(
    service: "Service",
    settings: Settings,
    *,
    when: bool = True,
    tell: Callable[[str], None] = remark,
) -> Iterator[None]:
    """Take a backup before the block, and if that changes any fact, `tell` how to go back."""
    point = service.backups.undo_point() if when else None
    try:
        yield
    finally:
        is_kept = point and service.backups.keep_if_changed(point)
    if point and is_kept:
        tell(phrases.UNDO(command=restore_command(settings, point.backup)))


def restore_command(settings: Settings, *words: str | Path) -> str:
    """Return `mini-tars restore` with these words, ready to paste, and with `--db` if this command
    had it.
    """
    return " ".join(["mini-tars restore", *map(quoted, words)]) + db_flag(settings)
