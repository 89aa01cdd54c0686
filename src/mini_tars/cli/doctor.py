"""`mini-tars doctor`: the settings in force, and whether the database and the server work. It changes nothing."""

import os
import shlex
import sqlite3
import tempfile
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import anyio

from mini_tars import __version__, config
from mini_tars.cli import project as projects
from mini_tars.cli.client import call, connect
from mini_tars.common.text import escape
from mini_tars.errors import DomainError
from mini_tars.labels import UNFILTERED
from mini_tars.messages import commands, language, refusals, vault
from mini_tars.storage import backups, migrations
from mini_tars.store import Store

_SERVER_SECONDS = 60


class _Report:
    def __init__(self) -> None:
        self.problems = 0

    def check(self, label: str, find: Callable[[], object]) -> bool:
        """Print what `find` returns, or the refusal that it raises, which names the remedy."""
        try:
            print(f"  {label}: {escape(str(find()))}", flush=True)
        except DomainError as error:
            self.problems += 1
            print(f"! {label}: {error}", flush=True)
            return False
        return True


def doctor(arguments: Namespace) -> int:
    path, report, unset = config.database_path(arguments.db), _Report(), commands.DOCTOR_UNSET()
    print(f"mini-tars {__version__}\n\n{commands.DOCTOR_SETTINGS()}")
    report.check("MINI_TARS_DB", lambda: path)
    report.check("MINI_TARS_PROJECT", lambda: projects.default(arguments.project) or unset)
    report.check("--project auto", lambda: projects.default(projects.AUTO) or unset)
    report.check("MINI_TARS_TZ", config.zone)
    report.check("MINI_TARS_LANG", language)
    report.check("MINI_TARS_HOST", config.host)
    report.check("MINI_TARS_PORT", config.port)
    report.check("MINI_TARS_TOKEN", lambda: commands.DOCTOR_SET() if config.token() else unset)
    report.check("MINI_TARS_ALLOW_SECRETS", lambda: int(config.allow_secrets()))
    can_start = not report.problems

    print(f"\n{commands.DOCTOR_DATABASE()}")
    readable = report.check(commands.DOCTOR_FACTS(), lambda: _counts(path))
    if readable and path.exists():
        report.check(commands.DOCTOR_VERSION(), lambda: _version_in_words(path))
        readable = report.check(commands.DOCTOR_INTEGRITY(), lambda: _integrity(path))
        report.check(commands.DOCTOR_BACKUPS(), lambda: ", ".join(each.name for each in backups.beside(path)) or 0)
    report.check(commands.DOCTOR_PERMISSIONS(), lambda: _permissions(path))

    if root := config.vault_path(arguments.vault):
        print("\nVault")
        _check_vault(root, report)

    if can_start and readable:
        print(f"\n{commands.DOCTOR_SERVER()}")
        report.check("search", lambda: _search(path))
    print("\n" + (commands.DOCTOR_PROBLEMS(count=report.problems) if report.problems else commands.DOCTOR_WELL()))
    return 1 if report.problems else 0


def _check_vault(root: Path, report: _Report) -> None:
    from mini_tars.vault.reading.catalog import Catalog
    from mini_tars.vault.writing.history import History

    catalog = Catalog(root)

    def count() -> int:
        with catalog.current():
            return len(catalog.notes)

    def sound() -> int:
        if problems := catalog.problems():
            raise vault.ERROR_NOTES(files=", ".join(f"{path} ({problem()})" for path, problem in problems[:20]))
        return 0

    report.check("VAULT_PATH", lambda: root)
    report.check("VAULT_READ_ONLY", lambda: int(config.switch("VAULT_READ_ONLY")))
    report.check("VAULT_AUTO_PUSH", lambda: int(config.switch("VAULT_AUTO_PUSH")))
    if report.check(vault.DOCTOR_NOTES(), count):
        roles = [f"{role}={folder or '/'}" for role, folder in catalog.layout.folders.items()]
        report.check(vault.DOCTOR_ROLES(), lambda: ", ".join(roles) or commands.DOCTOR_UNSET())
        report.check(vault.DOCTOR_NOT_INDEXED(), sound)
        report.check("git", lambda: (vault.DOCTOR_GIT if History(root).exists() else vault.DOCTOR_NO_GIT)())


def _counts(path: Path) -> str:
    with Store(path, access="read", wait_seconds=5) as store:
        counts = store.project_counts()
    if not path.exists():
        return commands.DOCTOR_NO_DATABASE()
    active, superseded = sum(each.active for each in counts), sum(each.superseded for each in counts)
    return commands.DOCTOR_COUNTS(
        active=active, superseded=superseded, projects=sum(bool(each.name) for each in counts)
    )


def _ask_file(path: Path, pragma: str) -> list[tuple[object, ...]]:
    """Asked of the file itself: a store would answer for its upgraded copy."""
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as connection:
            return connection.execute(f"PRAGMA {pragma}").fetchall()
    except sqlite3.Error as error:
        raise refusals.STORAGE_DAMAGED(path=path) from error


def _version_in_words(path: Path) -> str:
    [(version,)] = _ask_file(path, "user_version")
    return str(version) if version == migrations.VERSION else commands.DOCTOR_OLD(version=version)


def _integrity(path: Path) -> str:
    if _ask_file(path, "integrity_check") != [("ok",)] or _ask_file(path, "foreign_key_check"):
        raise refusals.STORAGE_DAMAGED(path=path)
    return "ok"


def _permissions(path: Path) -> str:
    folder = next(parent for parent in path.parents if os.path.exists(parent))
    files = [path, *backups.beside(path)] if os.path.isfile(path) else []
    if not folder.is_dir() or not all(os.access(each, os.W_OK) for each in (folder, *files[:1])):
        raise refusals.STORAGE_READ_ONLY(path=path)
    if os.name == "posix" and (shared := [str(file) for file in files if file.stat().st_mode & 0o077]):
        raise refusals.STORAGE_SHARED(files=shlex.join(shared))
    return "ok"


def _search(path: Path) -> str:
    """A database that the server would create or upgrade is tried as a copy."""
    with Store(path, access="read") as store, tempfile.TemporaryDirectory() as folder:
        newest = store.recent(None, UNFILTERED, 1)
        if not path.exists() or _ask_file(path, "user_version") != [(migrations.VERSION,)]:
            path = Path(folder) / "copy.db"
            with Store(path) as copy, copy.writing():
                copy.restore(newest, 1)
        try:
            reply = anyio.run(_ask_server, path, newest[0].text if newest else "mini-tars")
        except Exception as error:
            raise refusals.SERVER_SILENT(reason=type(error).__name__) from error
    if "error" in reply:
        raise refusals.SERVER_SILENT(reason=reply["error"])
    return commands.DOCTOR_ANSWERED(count=len(reply["results"]))


async def _ask_server(path: Path, query: str) -> dict[str, list[object]]:
    with anyio.fail_after(_SERVER_SECONDS):
        async with connect(path) as client:
            return await call(client, "search", query=query)
