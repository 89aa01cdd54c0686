"""Copying to the vault's trash whatever a change would remove, if git could not give it back."""

import itertools
import os
from datetime import datetime
from pathlib import PurePosixPath

from mini_tars.vault.writing.history import History
from mini_tars.vault.writing.plan import File, Plan, lines_in

TRASH = ".trash"

_MAX_STEM_BYTES = 200  # leaves room for the time in a name of 255


def plan_copies(plan: Plan, history: History, now: datetime) -> None:
    for file in plan.changes().values():
        removed = lines_in(file.old_text) - lines_in(file.text) - file.relinked
        if removed and not removed <= lines_in(history.committed(file.origin)):
            plan.copies[_free_name(plan, file, now)] = file


def in_trash(path: str) -> bool:
    return path.startswith(f"{TRASH}/")


def _free_name(plan: Plan, file: File, now: datetime) -> str:
    original = PurePosixPath(file.origin)
    stem = os.fsencode(original.stem)[:_MAX_STEM_BYTES].decode(errors="ignore")
    endings = (f" ({number})" if number > 1 else "" for number in itertools.count(1))
    paths = (plan.locate(f"{TRASH}/{stem} {now:%Y-%m-%d %H%M%S}{ending}{original.suffix}") for ending in endings)
    return next(path for path in paths if path not in plan.copies and not os.path.lexists(plan.root / path))
