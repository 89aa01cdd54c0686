"""The vault's trash, which gets a copy of what a change removes and git could not give back."""

import os
from collections.abc import Callable
from datetime import datetime
from pathlib import Path, PurePosixPath

from mini_tars.common import files
from mini_tars.facts.secrets import has_secret
from mini_tars.vault.notes.note import lines_in
from mini_tars.vault.writing.plan import File, Plan
from mini_tars.vault.writing.vault_git import VaultGit

TRASH = ".trash"
_SECRETS = f"{TRASH}/secrets"  # for notes with a token, key or password

_MAX_STEM_BYTES = 200  # leaves room for the time in a name of 255


def plan_copies(plan: Plan, history: VaultGit, now: datetime) -> None:
    """Plan a copy in the trash of each file that would lose lines which git does not have."""
    for file in plan.changes().values():
        at_risk = file.removed_lines() - file.relinked
        if at_risk and at_risk - lines_in(history.committed(file.origin)):
            stem = PurePosixPath(file.origin).stem
            short_stem = os.fsencode(stem)[:_MAX_STEM_BYTES].decode(errors="ignore")
            plan.copies[free_path(plan, file, f"{short_stem} {now:%Y-%m-%d %H%M%S}")] = file


def keep_secrets_from_git(plan: Plan) -> None:
    """Have git ignore the folder for secrets, if the plan puts anything there. Raises `OSError`."""
    if not any(path.startswith(f"{_SECRETS}/") for path in (*plan.copies, *plan.files)):
        return
    folder = plan.root / _SECRETS
    folder.mkdir(parents=True, exist_ok=True)
    files.write_private(folder / ".gitignore", b"*\n")


def in_trash(path: str) -> bool:
    return path.startswith(f"{TRASH}/")


def free_path(
    plan: Plan, file: File, stem: str, numbering: Callable[[int], str] = " ({})".format
) -> str:
    """Return a path in the trash for a file, which neither the disk nor the plan has.

    If the name is taken, `numbering` gives what is added to it for 2, 3 and so on.
    """
    folder = _SECRETS if has_secret(file.old_text or "") else TRASH
    suffix = PurePosixPath(file.origin).suffix
    planned = {plan.root / path for path in plan.copies}

    def numbered(number: int) -> Path:
        ending = numbering(number) if number > 1 else ""
        return plan.root / plan.locate(f"{folder}/{stem}{ending}{suffix}")

    def is_taken(place: Path) -> bool:
        return place in planned or os.path.lexists(place)

    return files.free_name(numbered, is_taken).relative_to(plan.root).as_posix()
