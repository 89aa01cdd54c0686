"""`mini-tars doctor`: the settings in force, and whether the database, server and hooks work. It changes nothing."""

import os
import shlex
import tempfile
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import anyio

from mini_tars import __version__, fields
from mini_tars.assistants.clients import CLIENTS
from mini_tars.cli import doctor_clients
from mini_tars.cli.backups import loss_of
from mini_tars.cli.context import AUTO, default_project, opened, resolved
from mini_tars.cli.mcp_client import call, connect
from mini_tars.cli.projects import split_warnings
from mini_tars.common.text import escape
from mini_tars.config import Choice, Settings, file_path
from mini_tars.errors import DomainError
from mini_tars.messages import cli as say
from mini_tars.messages import language
from mini_tars.messages import storage as say_storage
from mini_tars.models import Snapshot
from mini_tars.storage import backups, integrity, schema

_SERVER_SECONDS = 60


class _Report:
    """Prints each check as it is made, and counts the problems."""

    def __init__(self) -> None:
        self.problems: list[str] = []  # the code of each

    def check(self, label: str, find: Callable[[], object]) -> bool:
        """Print what `find` returns, or the refusal that it raises, which names the remedy."""
        try:
            print(f"  {label}: {escape(str(find()))}", flush=True)
        except DomainError as error:
            self.problems.append(error.code)
            print(f"! {label}: {error}", flush=True)
            return False
        return True

    def warn(self, text: str) -> None:
        """Print something that may be meant, and so does not count as a problem."""
        print(f"? {say.DOCTOR_WARNING()}: {text}", flush=True)

    def close(self) -> int:
        """Print the count of problems, and return the exit status."""
        print("\n" + (say.DOCTOR_PROBLEMS(count=len(self.problems)) if self.problems else say.DOCTOR_WELL()))
        return 1 if self.problems else 0


def doctor(arguments: Namespace, settings: Settings) -> int:
    report, unset = _Report(), say.DOCTOR_UNSET()
    print(f"mini-tars {__version__}\n\n{say.DOCTOR_SETTINGS()}")
    if not report.check(file_path().name, lambda: _settings_file(settings)):
        return report.close()  # no setting can be trusted
    path = settings.db
    report.check("MINI_TARS_DB", lambda: path)
    report.check("MINI_TARS_PROJECT", lambda: fields.project(default_project(settings)) or unset)
    with suppress(DomainError):  # a database that cannot be read is reported below
        print(f"  --project auto: {escape(resolved(_at(path), AUTO) or unset)}")
    if report.check("MINI_TARS_TZ", lambda: settings.zone) and (zone := settings.machine_zone_if_different()):
        report.warn(say.OTHER_ZONE(machine=zone, zone=settings.zone))
    report.check("MINI_TARS_LANG", language)
    report.check("MINI_TARS_HOST", lambda: settings.host)
    report.check("MINI_TARS_PORT", lambda: settings.port)
    report.check("MINI_TARS_TOKEN", lambda: say.DOCTOR_SET() if settings.token else unset)
    report.check("MINI_TARS_ALLOW_SECRETS", lambda: int(settings.allow_secrets))
    report.check("MINI_TARS_BACKUPS", lambda: int(settings.backups))
    can_start = not report.problems

    print(f"\n{say.DOCTOR_DATABASE()}")
    readable = report.check(say.DOCTOR_FACTS(), lambda: _counts(path))
    if readable and path.exists():
        report.check(say.DOCTOR_VERSION(), lambda: _version_in_words(path))
        readable = report.check(say.DOCTOR_INTEGRITY(), lambda: _integrity(path))
        if readable:
            _warn_of_shared_names(path, report)
    known_faults = set(report.problems)  # those so far stop a hook too
    report.check(say.DOCTOR_BACKUPS(), lambda: _backups(settings, is_readable=readable))
    report.check(say.DOCTOR_PERMISSIONS(), lambda: _permissions(path))

    if root := settings.vault:
        print("\nVault")
        _check_vault(root, settings, report)

    if can_start and readable:
        print(f"\n{say.DOCTOR_SERVER()}")
        report.check("search", lambda: _search(path))
    print(f"\n{say.DOCTOR_CLIENTS()}")
    _check_clients(report, known_faults)
    return report.close()


def _settings_file(settings: Settings) -> object:
    if settings.file_refusal:
        raise settings.file_refusal
    return file_path() if file_path().exists() else say.DOCTOR_UNSET()


def _backups(settings: Settings, *, is_readable: bool) -> str:
    path = settings.db
    if is_readable:
        with opened(_at(path), "read") as service:
            if count := service.lost(thorough=True):
                raise loss_of(count, settings)
    if not (newest := backups.newest(path)):
        return say.DOCTOR_UNSET()
    return say.DOCTOR_NEWEST(total=len(backups.beside(path)), name=newest.path.name, count=newest.facts)


def _warn_of_shared_names(path: Path, report: _Report) -> None:
    with opened(_at(path), "read") as service:
        for name, remotes in service.shared_names().items():
            report.warn(say.DOCTOR_SHARED_NAME(name=name, remotes=", ".join(remotes)))
    for warning in split_warnings(_at(path)):
        report.warn(warning)


def _check_clients(report: _Report, known_faults: set[str]) -> None:
    for name, client in CLIENTS.items():
        installed = doctor_clients.look(name, client)
        print(f"  {name}: {installed.summary}")
        for warning in installed.warnings:
            report.warn(warning)
        if client.hooks:
            for hook in installed.hooks:
                report.check(f"{name} hook", partial(doctor_clients.try_hook, name, client.hooks, hook, known_faults))


def _check_vault(root: Path, settings: Settings, report: _Report) -> None:
    from mini_tars.vault.reading.catalog import Catalog
    from mini_tars.vault.writing.vault_git import VaultGit

    catalog = Catalog(root)

    def count() -> int:
        with catalog.current():
            return len(catalog.notes)

    def sound() -> int:
        if problems := catalog.problems():
            raise say.ERROR_NOTES(files=", ".join(f"{path} ({problem()})" for path, problem in problems[:20]))
        return 0

    report.check("VAULT_PATH", lambda: root)
    report.check("VAULT_READ_ONLY", lambda: int(settings.vault_read_only))
    report.check("VAULT_AUTO_PUSH", lambda: int(settings.vault_auto_push))
    if report.check(say.DOCTOR_NOTES(), count):
        roles = [f"{role}={folder or '/'}" for role, folder in catalog.layout.folders.items()]
        report.check(say.DOCTOR_ROLES(), lambda: ", ".join(roles) or say.DOCTOR_UNSET())
        report.check(say.DOCTOR_NOT_INDEXED(), sound)
        report.check("git", lambda: (say.DOCTOR_GIT if VaultGit(root).exists() else say.DOCTOR_NO_GIT)())


def _at(path: Path) -> Settings:
    """Return the default settings with this database, so that a bad one is reported once."""
    return Settings({"db": Choice(str(path), "--db")})


def _counts(path: Path) -> str:
    with opened(_at(path), "read", wait_seconds=5) as service:
        counts = service.projects()
    if not path.exists():
        return say.DOCTOR_NO_DATABASE()
    active, superseded = sum(each.active for each in counts), sum(each.superseded for each in counts)
    return say.DOCTOR_COUNTS(active=active, superseded=superseded, projects=sum(bool(each.name) for each in counts))


def _version_in_words(path: Path) -> str:
    version = integrity.version_on_disk(path)
    return str(version) if version == schema.VERSION else say.DOCTOR_OLD(version=version)


def _integrity(path: Path) -> str:
    integrity.refuse_if_damaged(path)
    return "ok"


def _permissions(path: Path) -> str:
    folder = next(parent for parent in path.parents if os.path.exists(parent))
    files = [path, *backups.beside(path)] if os.path.isfile(path) else []
    if not folder.is_dir() or not all(os.access(each, os.W_OK) for each in (folder, *files[:1])):
        raise say_storage.STORAGE_READ_ONLY(path=path)
    if os.name == "posix" and (shared := [str(file) for file in files if file.stat().st_mode & 0o077]):
        raise say.STORAGE_SHARED(files=shlex.join(shared))
    return "ok"


def _search(path: Path) -> str:
    """Search through a real server. A database that it would create or upgrade is tried as a copy."""
    with opened(_at(path), "read") as service, tempfile.TemporaryDirectory() as folder:
        newest = service.timeline(1)
        if not path.exists() or integrity.version_on_disk(path) != schema.VERSION:
            path = Path(folder) / "copy.db"
            with opened(_at(path), "write", create=True) as copy:
                copy.load(Snapshot(newest))
        try:
            reply = anyio.run(_ask_server, path, newest[0].text if newest else "mini-tars")
        except Exception as error:
            raise say.SERVER_SILENT(reason=type(error).__name__) from error
    if "error" in reply:
        raise say.SERVER_SILENT(reason=reply["error"])
    return say.DOCTOR_ANSWERED(count=len(reply["results"]))


async def _ask_server(path: Path, query: str) -> dict[str, list[object]]:
    with anyio.fail_after(_SERVER_SECONDS):
        async with connect(path) as client:
            return await call(client, "search", query=query)
