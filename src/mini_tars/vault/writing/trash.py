"""The vault's trash: planning copies of what a change removes and git could not give back, and
finding free names.
"""

import os
from collections.abc import Callable, Container
from datetime import datetime
from pathlib import Path, PurePosixPath

from mini_tars.common import files
from mini_tars.vault.notes.note import lines_in
from mini_tars.vault.writing.plan import Plan
from mini_tars.vault.writing.vault_git import VaultGit

TRASH = ".trash"

_MAX_STEM_BYTES = 200  # leaves room for the time in a name of 255


def plan_copies(plan: Plan, history: VaultGit, uncommitted: Container[str], now: datetime) -> None:
    """Plan a copy in the trash of each file that would lose lines which git does not have.

    A move commits whole notes that nobody meant to edit, and reverting it would take their
    `uncommitted` lines too.
    """
    for path, file in plan.changes().items():
        removed = lines_in(file.old_text) - lines_in(file.text) - file.relinked
        is_swept_in = plan.moved and file.origin in uncommitted and not in_trash(path)
        if is_swept_in and (path != plan.path or history.committed(file.origin) is not None):
            removed = lines_in(file.old_text)
        if removed and not removed <= lines_in(history.committed(file.origin)):
            original = PurePosixPath(file.origin)
            stem = os.fsencode(original.stem)[:_MAX_STEM_BYTES].decode(errors="ignore")
            plan.copies[free_path(plan, f"{stem} {now:%Y-%m-%d %H%M%S}", original.suffix)] = file


def in_trash(path: str) -> bool:
    return path.startswith(f"{TRASH}/")


def free_path(
    plan: Plan, stem: str, suffix: str, numbering: Callable[[int], str] = " ({})".format
) -> str:
    """Return a path in the trash that neither the disk nor the plan has.

    `numbering` marks the second, and so on.
    """

    def numbered(number: int) -> Path:
        ending = numbering(number) if number > 1 else ""
        return plan.root / plan.locate(f"{TRASH}/{stem}{ending}{suffix}")

    planned = {plan.root / path for path in plan.copies}
    free = files.free_name(numbered, lambda path: path in planned or os.path.lexists(path))
    return free.relative_to(plan.root).as_posix()
