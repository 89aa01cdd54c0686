"""Carrying out a plan: under a lock, atomically, and never over what another has just written."""

import ctypes
import errno
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from mini_tars.common import files
from mini_tars.errors import DomainError
from mini_tars.messages import phrases, say
from mini_tars.vault.reading import disk
from mini_tars.vault.writing import attributes, trash
from mini_tars.vault.writing.plan import File, Plan
from mini_tars.vault.writing.saving import Overtaken

WAIT_SECONDS = 60.0
_POLL_SECONDS = 0.005

# From the C headers of Linux, and then of macOS.
_AT_FDCWD = -100
_RENAME_NOREPLACE = 1
_RENAME_EXCL = 4


@contextmanager
def turn_to_write(root: Path) -> Iterator[list[str]]:
    """Hold the vault's write lock among threads and processes.

    Yields the warnings: none, or the reason why the write must go on without the lock.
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
    """Make the plan's changes on the disk.

    It writes every file aside, checks that no note has changed meanwhile, makes the copies, and
    then renames the files into place. Once the change has begun nothing is undone: a later file
    that fails is left as it was, with a warning.
    """
    staging = _Staging(plan.root)
    try:
        _prepare_all(plan, staging)
        if not begun:
            for file in plan.changes().values():
                _check_unchanged(plan.root, file.origin, file.before)
        for path, file in plan.copies.items():
            staging.copy(path, file)
        _put_all(plan, staging, begun=begun)
    except (Overtaken, DomainError):
        staging.take_back_copies()
        raise
    finally:
        staging.clean_up()


def holds(place: Path, data: bytes | None) -> bool:
    """Tell whether the file at `place` holds exactly `data`. None stands for no file."""
    try:
        return disk.read(place) == data
    except FileNotFoundError:
        return data is None
    except (OSError, disk.Unreadable):
        return False


class _Staging:
    """What is put on the disk before any note changes: temporary files, folders and copies."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.prepared: dict[str, Path] = {}  # temporary files, by the path that each is for
        self._new_folders: list[Path] = []
        self._copies: list[Path] = []

    def prepare(self, path: str, file: File) -> None:
        """Make the file's folders, and write its new content aside if it has any."""
        content = file.after
        if content is None:
            return
        self._make_folders(path)
        if content != file.before:
            self._write_aside(path, content, file)

    def copy(self, path: str, file: File) -> None:
        """Write the file's old content to `path`."""
        try:
            self._make_folders(path)
            self._write_aside(path, file.before or b"", file)
            _rename_to_free_name(self.prepared[path], self._root / path)
        except OSError as error:
            raise phrases.ERROR_WRITE(path=path, reason=error.strerror) from error
        self._copies.append(self._root / path)

    def take_back_copies(self) -> None:
        for copy in self._copies:
            with suppress(OSError):  # a spare copy does no harm
                copy.unlink()

    def clean_up(self) -> None:
        for temporary in self.prepared.values():
            with suppress(OSError):  # most have been renamed into place
                temporary.unlink()
        for folder in reversed(self._new_folders):
            with suppress(OSError):  # only one that stayed empty goes
                folder.rmdir()

    def _make_folders(self, path: str) -> None:
        for folder in reversed((self._root / path).parents):
            if folder.is_relative_to(self._root) and not folder.is_dir():
                folder.mkdir(exist_ok=True)
                self._new_folders.append(folder)

    def _write_aside(self, path: str, data: bytes, file: File) -> None:
        temporary = files.temporary_beside(self._root / path)
        self.prepared[path] = temporary
        if file.before is None:
            files.create(temporary, data, mode=0o666)
        else:
            files.create(temporary, data, mode=files.PRIVATE)
            attributes.carry_over(self._root / file.origin, temporary)


def _prepare_all(plan: Plan, staging: _Staging) -> None:
    try:
        trash.keep_secrets_from_git(plan)
    except OSError as error:
        raise phrases.ERROR_WRITE(path=trash.TRASH, reason=error.strerror) from error
    for path, file in plan.changes().items():
        try:
            staging.prepare(path, file)
        except OSError as error:
            if not file.optional:
                raise phrases.ERROR_WRITE(path=path, reason=error.strerror) from error
            _leave_out(plan, path, error.strerror)


def _put_all(plan: Plan, staging: _Staging, *, begun: bool) -> None:
    for path, file in plan.changes().items():
        try:
            _put(plan.root, path, file, staging.prepared.get(path))
            begun = True
        except (Overtaken, FileExistsError) as error:
            if not begun:
                raise Overtaken(path) from error
            _leave_out(plan, path, phrases.EDITED_MEANWHILE())
        except OSError as error:
            if not begun:
                raise phrases.ERROR_WRITE(path=path, reason=error.strerror) from error
            _leave_out(plan, path, error.strerror)


def _leave_out(plan: Plan, path: str, reason: str | None) -> None:
    plan.warnings.append(phrases.NOT_UPDATED(path=path, reason=reason))
    del plan.files[path]


def _check_unchanged(root: Path, path: str, before: bytes | None) -> None:
    if not holds(root / path, before):
        raise Overtaken(path)


def _put(root: Path, path: str, file: File, temporary: Path | None) -> None:
    """Make one file as the plan has it: moved, and then created, replaced or removed."""
    _check_unchanged(root, file.origin, file.before)
    if path != file.origin:
        _move(root, file.origin, path)

    place = root / path
    if temporary and file.before is None:
        _rename_to_free_name(temporary, place)
    elif temporary:
        files.publish(
            temporary, place, after_waiting=lambda: _check_unchanged(root, path, file.before)
        )
    elif file.after is None:
        place.unlink()


def _move(root: Path, old_path: str, new_path: str) -> None:
    source = root / old_path
    target = root / new_path
    only_case_changes = old_path.lower() == new_path.lower()
    if only_case_changes and target.exists() and target.samefile(source):
        os.rename(source, target)  # this disk ignores case, so the name only seems to be taken
    else:
        _rename_to_free_name(source, target)


def _rename_to_free_name(source: Path, target: Path) -> None:
    """Rename a file, but raise `FileExistsError` where `os.rename` would overwrite."""
    if sys.platform != "win32":  # on Windows, `os.rename` never overwrites
        if _rename_in_one_step(source, target):
            return
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
    os.rename(source, target)


def _rename_in_one_step(source: Path, target: Path) -> bool:
    """Have the system check the name and rename at once, and tell whether it did.

    If it did not, the name is taken, or this file system cannot do both in one step.
    """
    libc = ctypes.CDLL(None, use_errno=True)
    old = os.fsencode(source)
    new = os.fsencode(target)
    status = -1
    if hasattr(libc, "renameat2"):  # Linux
        status = libc.renameat2(_AT_FDCWD, old, _AT_FDCWD, new, _RENAME_NOREPLACE)
    elif hasattr(libc, "renamex_np"):  # macOS
        status = libc.renamex_np(old, new, _RENAME_EXCL)
    return status == 0
