"""A record of the change under way, so that the next write can finish one that was killed.

It is in the cache folder: inside the vault it could be synced to another machine, or arrive with a
clone.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from mini_tars.common import files
from mini_tars.messages import phrases
from mini_tars.vault.reading import disk
from mini_tars.vault.writing import applying, trash
from mini_tars.vault.writing.plan import File, Plan

_EACH_BYTE = "latin-1"  # JSON holds no bytes


class Journal:
    """The file that records the change under way.

    Only the writer that holds the lock may use it: to any other, a change under way would look like
    a killed one.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._file = disk.cache_files(root).journal

    def record(self, plan: Plan) -> None:
        changes = [
            (path, file.origin, _as_text(file.before), _as_text(file.after))
            for path, file in plan.changes().items()
        ]
        self.clear()
        with suppress(OSError):  # a full cache folder is no reason to refuse a write
            files.create(self._file, json.dumps([plan.path, plan.subject, changes]).encode())

    def clear(self) -> None:
        with suppress(OSError):
            self._file.unlink()

    @contextmanager
    def finishing(self) -> Iterator[Plan | None]:
        """Complete on disk a change that had begun, and yield it to be committed.

        One that had not is dropped.
        """
        plan = self._recorded()
        try:
            if plan:
                _remove_temporary_files(plan)
            yield plan if plan and _finish(plan) else None
        except Exception:
            self.clear()  # or it would stop every later write too
            raise
        self.clear()

    def _recorded(self) -> Plan | None:
        try:
            path, subject, changes = json.loads(self._file.read_bytes())
        except (OSError, ValueError):  # there is none, or the kill came as it was being written
            return None
        plan = Plan(self._root, path, subject=subject)
        for path, origin, before, after in changes:
            text, encoding = (
                (None, disk.UTF8) if after is None else disk.decode(after.encode(_EACH_BYTE))
            )
            plan.files[path] = File(
                origin, None if before is None else before.encode(_EACH_BYTE), text, encoding
            )
        return plan


def _as_text(data: bytes | None) -> str | None:
    return None if data is None else data.decode(_EACH_BYTE)


def _remove_temporary_files(plan: Plan) -> None:
    for folder in {plan.root / trash.TRASH, *((plan.root / path).parent for path in plan.files)}:
        for temporary in folder.glob(".mini-tars-*.tmp"):
            with suppress(OSError):
                temporary.unlink()


def _finish(plan: Plan) -> bool:
    """Write the rest of a change if it had begun, and tell whether it had.

    A file edited since only gets a warning.
    """
    rest, begun = Plan(plan.root, warnings=plan.warnings), False
    for path, file in list(plan.files.items()):
        renamed = (
            path != file.origin
            and _is_listed(plan.root / path)
            and not _is_listed(plan.root / file.origin)
        )
        found = replace(file, origin=path if renamed else file.origin, optional=True)
        begun |= renamed
        if found.origin == path and applying.holds(plan.root / path, file.after):
            begun = True
        elif applying.holds(plan.root / found.origin, file.before):
            rest.files[path] = found
        else:
            plan.warnings.append(phrases.NOT_UPDATED(path=path, reason=phrases.EDITED_MEANWHILE()))
            if not renamed:
                del plan.files[path]
    if begun:
        applying.apply(rest, begun=True)
    return begun


def _is_listed(file: Path) -> bool:
    """Tell whether the file exists under this very spelling, even on a disk that ignores case."""
    return file.parent.is_dir() and file.name in os.listdir(file.parent)
