"""Carrying out a plan: under a lock, atomically, and never over what someone else has just written."""

import ctypes
import errno
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from mini_tars.common import files
from mini_tars.errors import DomainError
from mini_tars.messages import phrases, say
from mini_tars.vault.reading import disk
from mini_tars.vault.writing import attributes
from mini_tars.vault.writing.plan import File, Plan
from mini_tars.vault.writing.saving import Overtaken

WAIT_SECONDS = 60.0
_POLL_SECONDS = 0.005


@contextmanager
def turn_to_write(root: Path) -> Iterator[list[str]]:
    """Hold the vault's write lock among threads and processes.

    Yield a warning if the write must go on without it.
    """
    import filelock  # here, because it is slow to load and a search does without it

    # Not in the temporary folder, which differs between a shell and a server that a client starts.
    lock = disk.cache_files(root).lock
    warnings = []
    with ExitStack() as held:
        try:
            lock.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(filelock.FileLock(lock).acquire(WAIT_SECONDS, _POLL_SECONDS))
        except filelock.Timeout:
            warnings.append(
                say("an earlier write had not finished after a minute, and this one went ahead.")
            )
        except OSError as error:
            warnings.append(
                say(
                    "no lock could be made in your cache folder ({reason}), so two writes may "
                    "overlap. Make that folder writable.",
                    reason=error.strerror,
                )
            )
        yield warnings


def apply(plan: Plan, *, begun: bool = False) -> None:
    """Write every file aside, check that nothing has moved, make the copies, then rename the files
    into place.

    Once the change has begun nothing is undone: a later file that fails is left as it was, with a
    warning.
    """
    staging = _Staging(plan.root)

    def give_up(path: str, reason: object) -> None:
        plan.warnings.append(phrases.NOT_UPDATED(path=path, reason=reason))
        del plan.files[path]

    try:
        for path, file in plan.changes().items():
            try:
                staging.prepare(path, file)
            except OSError as error:
                if not file.optional:
                    raise phrases.ERROR_WRITE(path=path, reason=error.strerror) from error
                give_up(path, error.strerror)
        for file in () if begun else plan.changes().values():
            _check(plan.root, file)
        for path, file in plan.copies.items():
            staging.copy(path, file)
        for path, file in plan.changes().items():
            try:
                _put(plan.root, path, file, staging.prepared.get(path))
                begun = True
            except (Overtaken, OSError) as error:
                raced = isinstance(error, Overtaken | FileExistsError)
                reason = phrases.EDITED_MEANWHILE() if raced else getattr(error, "strerror", "")
                if not begun:
                    raise (
                        Overtaken(path) if raced else phrases.ERROR_WRITE(path=path, reason=reason)
                    ) from error
                give_up(path, reason)
    except (Overtaken, DomainError):
        staging.take_back_copies()
        raise
    finally:
        staging.clean_up()


class _Staging:
    """The temporary files, new folders and trash copies that are put on the disk before any note
    changes.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self.prepared: dict[str, Path] = {}  # temporary files, by the path that each is for
        self._folders: list[Path] = []
        self._copies: list[Path] = []

    def prepare(self, path: str, file: File) -> None:
        if (after := file.after) is not None:
            self._make_folders(path)
            if after != file.before:
                self._write_aside(path, after, file)

    def copy(self, path: str, file: File) -> None:
        try:
            self._make_folders(path)
            self._write_aside(path, file.before or b"", file)
            _rename_to_free_name(self.prepared[path], self._root / path)
        except OSError as error:
            raise phrases.ERROR_WRITE(path=path, reason=error.strerror) from error
        self._copies.append(self._root / path)

    def take_back_copies(self) -> None:
        for copy in self._copies:
            with suppress(OSError):
                copy.unlink()

    def clean_up(self) -> None:
        for temporary in self.prepared.values():
            with suppress(OSError):
                temporary.unlink()
        for folder in reversed(self._folders):
            with suppress(OSError):  # only one that stayed empty goes
                folder.rmdir()

    def _make_folders(self, path: str) -> None:
        for folder in reversed((self._root / path).parents):
            if folder.is_relative_to(self._root) and not folder.is_dir():
                folder.mkdir(exist_ok=True)
                self._folders.append(folder)

    def _write_aside(self, path: str, data: bytes, file: File) -> None:
        temporary = self.prepared[path] = files.temporary_beside(self._root / path)
        files.create(temporary, data, mode=0o666 if file.before is None else files.PRIVATE)
        if file.before is not None:
            attributes.carry_over(self._root / file.origin, temporary)


def holds(place: Path, data: bytes | None) -> bool:
    """Tell whether the file at `place` holds exactly `data`. None stands for no file."""
    try:
        return disk.read(place) == data
    except FileNotFoundError:
        return data is None
    except (OSError, disk.Unreadable):
        return False


def _check(root: Path, file: File) -> None:
    if not holds(root / file.origin, file.before):
        raise Overtaken(file.origin)


def _put(root: Path, path: str, file: File, temporary: Path | None) -> None:
    _check(root, file)
    place = root / path
    if path != file.origin:
        if (
            path.lower() == file.origin.lower()
            and place.exists()
            and place.samefile(root / file.origin)
        ):
            os.rename(root / file.origin, place)  # only the case changes, on a disk that ignores it
        else:
            _rename_to_free_name(root / file.origin, place)
    if temporary and file.before is None:
        _rename_to_free_name(temporary, place)
    elif temporary:
        files.publish(
            temporary, place, after_waiting=lambda: _check(root, replace(file, origin=path))
        )
    elif file.after is None:
        place.unlink()


def _rename_to_free_name(source: Path, target: Path) -> None:
    """Rename a file, but raise `FileExistsError` where `os.rename` would overwrite."""
    if sys.platform != "win32":  # on Windows, `os.rename` never overwrites
        system, old, new = (
            ctypes.CDLL(None, use_errno=True),
            os.fsencode(source),
            os.fsencode(target),
        )
        # AT_FDCWD, NOREPLACE
        if hasattr(system, "renameat2") and system.renameat2(-100, old, -100, new, 1) == 0:
            return
        # macOS: RENAME_EXCL
        if hasattr(system, "renamex_np") and system.renamex_np(old, new, 4) == 0:
            return
        # The name is taken, or this file system cannot do both in one step.
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
    os.rename(source, target)
