"""The way back from a change to many facts: a backup before it, and the command to restore that."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mini_tars.cli.output import db_flag, quoted, remark
from mini_tars.config import Settings
from mini_tars.messages import phrases
from mini_tars.service import Service


@contextmanager
def undoable(
    service: Service,
    settings: Settings,
    *,
    when: bool = True,
    tell: Callable[[str], None] = remark,
) -> Iterator[None]:
    """Take a backup before the block, and if that changes any fact, `tell` how to go back."""
    point = service.backups.undo_point() if when else None
    if not point:
        yield
        return
    try:
        yield
    finally:
        is_kept = service.backups.keep_if_changed(point)
    if is_kept:
        tell(phrases.UNDO(command=restore_command(settings, point.backup)))


def restore_command(settings: Settings, *words: str | Path) -> str:
    """Return `mini-tars restore` with these words, ready to paste, for this command's database."""
    quoted_words = [quoted(word) for word in words]
    return " ".join(["mini-tars restore", *quoted_words]) + db_flag(settings)
