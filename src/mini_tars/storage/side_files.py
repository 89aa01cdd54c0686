"""The names of the files beside a database that can hold its facts."""

from pathlib import Path

SIDES = ("-journal", "-wal", "-shm")  # SQLite's own, beside any database
PARTIAL = ".bak-partial"  # how the name of every unfinished copy goes on, so that `forget` finds it

_FINISHED = (".bak-v", ".bak-2", ".aside-")


def finished(database: Path) -> list[Path]:
    """The backups, and the files that restores set aside."""
    return [path for path in _starting(database, *_FINISHED) if not path.name.endswith(SIDES)]


def unfinished(database: Path) -> list[Path]:
    """Files or folders that a killed process left."""
    return _starting(database, PARTIAL)


def journals(database: Path) -> list[Path]:
    """Those side files of the finished copies that can hold text."""
    return [path for path in _starting(database, *_FINISHED) if path.name.endswith(("-journal", "-wal"))]


def _starting(database: Path, *suffixes: str) -> list[Path]:
    starts = tuple(database.name + suffix for suffix in suffixes)
    return sorted(path for path in database.parent.glob("*") if path.name.startswith(starts))
