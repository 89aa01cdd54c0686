"""The way back from a command that changes many facts: a backup before it, and the command that restores that."""

import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from mini_tars.cli.output import remark
from mini_tars.config import Settings
from mini_tars.messages import cli as say

if TYPE_CHECKING:
    from mini_tars.service import Service


@contextmanager
def undoable(
    service: "Service", settings: Settings, *, when: bool = True, tell: Callable[[str], None] = remark
) -> Iterator[None]:
    """Take a backup before the block, and if that changes any fact, `tell` how to go back."""
    point = service.undo_point() if when else None
    try:
        yield
    finally:
        is_kept = point and service.keep_if_changed(point)
    if point and is_kept:
        tell(say.UNDO(command=restore_command(settings, point.backup)))


def restore_command(settings: Settings, *words: str | Path) -> str:
    """Return `mini-tars restore` with these words, ready to paste, and with `--db` if this command had it."""
    chosen = settings.chosen.get("db")
    flags = ["--db", settings.db] if chosen and chosen.origin == "--db" else []
    return " ".join(["mini-tars restore", *(_quoted(str(word)) for word in [*words, *flags])])


def _quoted(word: str) -> str:
    if os.name != "nt":
        return shlex.quote(word)
    return f'"{word}"' if " " in word else word  # cmd.exe knows no single quotes
