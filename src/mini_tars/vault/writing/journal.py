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

_BYTES_AS_TEXT = "latin-1"  # JSON holds no bytes, and this codec has a character for each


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
            (path, file.origin, _as_text(file.before), _as_text(file.after), file.has_drafts)
            for path, file in plan.changes().items()
        ]
        content = json.dumps([plan.path, plan.subject, changes]).encode()
        self.clear()
        with suppress(OSError):  # a full cache folder is no reason to refuse a write
            files.create(self._file, content)

    def clear(self) -> None:
        with suppress(OSError):  # usually there is none
            self._file.unlink()

    @contextmanager
    def finishing(self) -> Iterator[Plan | None]:
        """Complete on disk a change that had begun, and yield it to be committed.

        A change that had not begun is dropped.
        """
        plan = self._recorded_plan()
        try:
            if plan and _finish_if_begun(plan):
                yield plan
            else:
                yield None
        except Exception:
            self.clear()  # or it would stop every later write too
            raise
        self.clear()

    def _recorded_plan(self) -> Plan | None:
        try:
            own_path, subject, changes = json.loads(self._file.read_bytes())
            recorded_files = {path: _file_from(*change) for path, *change in changes}
        except (OSError, ValueError, TypeError):  # there is none, or it is not whole
            return None
        return Plan(self._root, own_path, recorded_files, subject=subject)


def _file_from(origin: str, before: str | None, after: str | None, has_drafts: bool) -> File:
    file = File(origin, before=None, text=None, has_drafts=has_drafts)
    if before is not None:
        file.before = before.encode(_BYTES_AS_TEXT)
    if after is not None:
        file.text, file.encoding = disk.decode(after.encode(_BYTES_AS_TEXT))
    return file


def _as_text(data: bytes | None) -> str | None:
    return None if data is None else data.decode(_BYTES_AS_TEXT)


def _finish_if_begun(plan: Plan) -> bool:
    """Write the rest of a change if it had begun, and tell whether it had.

    A file that was edited since only gets a warning.
    """
    _remove_temporary_files(plan)
    rest = Plan(plan.root, warnings=plan.warnings)
    begun = False
    for path, file in list(plan.files.items()):
        current_path = file.origin
        was_renamed = _was_renamed(plan.root, file.origin, path)
        if was_renamed:
            current_path = path
            begun = True

        if current_path == path and applying.holds(plan.root / path, file.after):
            begun = True
        elif applying.holds(plan.root / current_path, file.before):
            rest.files[path] = replace(file, origin=current_path, optional=True)
        else:
            plan.warnings.append(phrases.NOT_UPDATED(path=path, reason=phrases.EDITED_MEANWHILE()))
            if not was_renamed:
                del plan.files[path]
    if begun:
        applying.apply(rest, begun=True)
    return begun


def _remove_temporary_files(plan: Plan) -> None:
    folders = {(plan.root / path).parent for path in plan.files}
    folders.add(plan.root / trash.TRASH)
    for folder in folders:
        for temporary in folder.glob(".mini-tars-*.tmp"):
            with suppress(OSError):  # one that stays is hidden, and does no harm
                temporary.unlink()


def _was_renamed(root: Path, old_path: str, new_path: str) -> bool:
    return old_path != new_path and _is_listed(root / new_path) and not _is_listed(root / old_path)


def _is_listed(file: Path) -> bool:
    """Tell whether the file exists under this very spelling, even on a disk that ignores case."""
    return file.parent.is_dir() and file.name in os.listdir(file.parent)
