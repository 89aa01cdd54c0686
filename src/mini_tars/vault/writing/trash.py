"""The vault's trash, which gets a copy of what a change removes and git could not give back."""

import os
from collections.abc import Callable, Container
from datetime import datetime
from pathlib import Path, PurePosixPath

from mini_tars.common import files
from mini_tars.vault.notes.note import lines_in
from mini_tars.vault.writing.plan import File, Plan
from mini_tars.vault.writing.vault_git import VaultGit

TRASH = ".trash"

_MAX_STEM_BYTES = 200  # leaves room for the time in a name of 255


def plan_copies(plan: Plan, history: VaultGit, uncommitted: Container[str], now: datetime) -> None:
    """Plan a copy in the trash of each file that would lose lines which git does not have.

    A move commits whole notes that nobody meant to edit, and reverting it would take their
    `uncommitted` lines too.
    """
    for path, file in plan.changes().items():
        if file.origin in uncommitted and _is_swept_into_a_move(plan, path, file, history):
            at_risk = lines_in(file.old_text)
        else:
            at_risk = file.removed_lines() - file.relinked
        if not at_risk:
            continue
        not_in_git = at_risk - lines_in(history.committed(file.origin))
        if not_in_git:
            plan.copies[_path_for_copy(plan, file, now)] = file


def _is_swept_into_a_move(plan: Plan, path: str, file: File, history: VaultGit) -> bool:
    """Tell whether the file is committed whole by a move, and is not a moved note new to git."""
    if not plan.moved or in_trash(path):
        return False
    return path != plan.path or history.committed(file.origin) is not None


def _path_for_copy(plan: Plan, file: File, now: datetime) -> str:
    original = PurePosixPath(file.origin)
    stem = os.fsencode(original.stem)[:_MAX_STEM_BYTES].decode(errors="ignore")
    return free_path(plan, f"{stem} {now:%Y-%m-%d %H%M%S}", original.suffix)


def in_trash(path: str) -> bool:
    return path.startswith(f"{TRASH}/")


def free_path(
    plan: Plan, stem: str, suffix: str, numbering: Callable[[int], str] = " ({})".format
) -> str:
    """Return a path in the trash that neither the disk nor the plan has.

    If the name is taken, `numbering` gives what is added to it for 2, 3 and so on.
    """
    planned = {plan.root / path for path in plan.copies}

    def numbered(number: int) -> Path:
        ending = numbering(number) if number > 1 else ""
        return plan.root / plan.locate(f"{TRASH}/{stem}{ending}{suffix}")

    def is_taken(place: Path) -> bool:
        return place in planned or os.path.lexists(place)

    return files.free_name(numbered, is_taken).relative_to(plan.root).as_posix()
