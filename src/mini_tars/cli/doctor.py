"""`mini-tars doctor`: the settings in force, and whether the database, server and hooks work.

It changes nothing.
"""

import os
import shlex
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

import anyio

from mini_tars import __version__, fields, hook
from mini_tars.assistants import runs
from mini_tars.assistants.setup.clients import CLIENTS
from mini_tars.assistants.setup.installed import Installed
from mini_tars.cli.doctor_clients import Trials, overrides
from mini_tars.cli.loss import loss_of
from mini_tars.cli.mcp_client import own_server, try_search
from mini_tars.cli.output import further_counts
from mini_tars.cli.projects import join_hints, split_warnings
from mini_tars.common.text import escape
from mini_tars.config import Choice, Settings, file_path
from mini_tars.errors import DomainError, RepositoryRefusedError
from mini_tars.messages import Message, Refusal, language, phrases, refused, say
from mini_tars.opening import AUTO, default_project, opened
from mini_tars.storage import backups, integrity, schema

_LONGEST_BACKUP_LAG = 60  # seconds

_DOCTOR_WARNING = Message("warning")
_DOCTOR_UNSET = Message("(none)")
_DOCTOR_SETTINGS = Message("Settings")
_DOCTOR_DATABASE = Message("Database")
_DOCTOR_SERVER = Message("Server")
_DOCTOR_CLIENTS = Message("Clients")
_DOCTOR_HAS_SERVER = Message("server")
_DOCTOR_LAST_HOOK = Message("last hook")
_SERVER_SILENT = Refusal(
    "internal_error",
    "The server did not answer ({reason}). Run `mini-tars serve` to see why, or install mini-tars "
    "again.",
)


class _Report:
    """Prints each check as it is made, and counts the problems."""

    def __init__(self) -> None:
        self.problems: list[str] = []  # the code of each

    def check(self, label: str, find: Callable[[], object]) -> bool:
        """Print what `find` returns, or the refusal that it raises, which names the remedy."""
        try:
            print(f"  {label}: {escape(str(find()))}", flush=True)
        except DomainError as error:
            self.problem(label, error)
            return False
        return True

    def problem(self, label: str, error: DomainError) -> None:
        self.problems.append(error.code)
        print(f"! {label}: {error}", flush=True)

    def warn(self, text: str) -> None:
        """Print something that may be meant, and so does not count as a problem."""
        print(f"? {_DOCTOR_WARNING()}: {text}", flush=True)

    def close(self) -> int:
        """Print the count of problems, and return the exit status."""
        print(
            "\n"
            + (
                say("{count} problem(s), marked with !", count=len(self.problems))
                if self.problems
                else say("No problems found.")
            )
        )
        return 1 if self.problems else 0


def doctor(arguments: Namespace, settings: Settings) -> int:
    report, unset = _Report(), _DOCTOR_UNSET()
    print(f"mini-tars {__version__}\n\n{_DOCTOR_SETTINGS()}")
    if not report.check(file_path().name, lambda: _settings_file(settings)):
        return report.close()  # no setting can be trusted
    path = settings.db
    report.check("MINI_TARS_DB", lambda: path)
    report.check("MINI_TARS_PROJECT", lambda: fields.project(default_project(settings)) or unset)
    _check_project(settings, report)
    report.check("MINI_TARS_TZ", lambda: settings.zone)
    report.check("MINI_TARS_LANG", language)
    report.check("MINI_TARS_HOST", lambda: settings.host)
    report.check("MINI_TARS_PORT", lambda: settings.port)
    report.check("MINI_TARS_TOKEN", lambda: say("(set)") if settings.token else unset)
    report.check("MINI_TARS_ALLOW_SECRETS", lambda: int(settings.allow_secrets))
    keeps_backups = (
        report.check("MINI_TARS_BACKUPS", lambda: int(settings.backups)) and settings.backups
    )
    report.check("MINI_TARS_BRIEF_SIZE", lambda: settings.brief_size)
    report.check("MINI_TARS_GUARDS", lambda: int(settings.guards))
    can_start = not report.problems

    print(f"\n{_DOCTOR_DATABASE()}")
    readable = report.check(say("facts"), lambda: _counts(path))
    if readable and path.exists():
        report.check(say("version"), lambda: _version_in_words(path))
        readable = report.check(say("integrity"), lambda: _integrity(path))
        if readable:
            _warn_of_shared_names(path, report)
    if readable:
        _check_followed_files(path, report)
    known_faults = set(report.problems)  # those so far stop a hook too
    report.check(say("backups"), lambda: _backups(settings, is_readable=readable))
    if keeps_backups and readable and _is_backup_overdue(settings):
        report.warn(
            say(
                "The newest backup lacks the latest writes. Take one, or see why that fails: "
                "mini-tars backup"
            )
        )
    report.check(say("permissions"), lambda: _permissions(path))

    if root := settings.vault:
        print("\nVault")
        _check_vault(root, settings, report)

    if can_start and readable:
        print(f"\n{_DOCTOR_SERVER()}")
        report.check("search", lambda: _search(path))
        report.check("hooks", lambda: _who_answers_hooks(path))
    print(f"\n{_DOCTOR_CLIENTS()}")
    trials = Trials(known_faults)
    for name in CLIENTS:
        installed = Installed(name)
        _check_client(installed, trials, report)
        for warning in overrides(installed, settings):
            report.warn(warning)
    return report.close()


def _settings_file(settings: Settings) -> object:
    if settings.file_refusal:
        raise settings.file_refusal
    return file_path() if file_path().exists() else _DOCTOR_UNSET()


def _check_project(settings: Settings, report: _Report) -> None:
    """Print the project of the working folder, and any other that may be its own."""
    try:
        with opened(_at(settings.db), "read", AUTO) as service:
            print(f"  --project auto: {escape(service.default_project or _DOCTOR_UNSET())}")
            hints = join_hints(service, settings)
    except RepositoryRefusedError as error:
        report.problem("--project auto", error)
        return
    except DomainError:  # a database that cannot be read is reported below
        return
    for hint in hints:
        report.warn(hint)


def _check_followed_files(path: Path, report: _Report) -> None:
    try:
        with opened(_at(path), "read", AUTO) as service:
            skipped = service.transfers.skipped_files()
    except RepositoryRefusedError:  # which is reported above
        return
    for name, cause in skipped:
        report.problem(
            say("followed files"),
            refused("invalid_argument", "{name} is skipped. {cause}", name=name, cause=cause),
        )


def _is_backup_overdue(settings: Settings) -> bool:
    with opened(_at(settings.db), "read") as service:
        is_behind = not service.backups.are_up_to_date()
    return is_behind and time.time() - settings.db.stat().st_mtime > _LONGEST_BACKUP_LAG


def _backups(settings: Settings, *, is_readable: bool) -> str:
    path = settings.db
    if is_readable:
        with opened(_at(path), "read") as service:
            if count := service.backups.count_lost(thorough=True):
                raise loss_of(count, settings)
    if not (newest := backups.newest(path)):
        return _DOCTOR_UNSET()
    return say(
        "{total}; the newest good one is {name}, with {count} fact(s)",
        total=len(backups.beside(path)),
        name=newest.path.name,
        count=newest.facts,
    )


def _warn_of_shared_names(path: Path, report: _Report) -> None:
    with opened(_at(path), "read") as service:
        for name, remotes in service.projects.shared_names().items():
            report.warn(
                say(
                    'The project "{name}" is shared by {remotes}. To part them, run `git config '
                    "mini-tars.project NAME` in one.",
                    name=name,
                    remotes=", ".join(remotes),
                )
            )
    for warning in split_warnings(_at(path)):
        report.warn(warning)


def _check_client(installed: Installed, trials: Trials, report: _Report) -> None:
    name = installed.name
    has = {
        _DOCTOR_HAS_SERVER(): installed.servers,
        "hooks": installed.hook_commands,
        "plugin": installed.has_plugin,
    }
    summary = (
        ", ".join(part for part in has if has[part]) if installed.is_set_up else say("not set up")
    )
    print(f"  {name}: {summary}")
    if installed.is_set_up:
        for lack in installed.lacks:
            error = refused(
                "client_error",
                "It lacks {part}. Run `mini-tars setup {client} --write`.",
                part=phrases.SETUP_PARTS[lack](),
                client=name,
            )
            if "server" in lack:
                report.problem(name, error)
            else:  # a user may do without hooks
                report.warn(f"{name}: {error}")
        for error in installed.switched_off():
            report.problem(name, error)
        for server in installed.servers:
            report.check(
                f"{name} {_DOCTOR_HAS_SERVER()}", partial(trials.server, installed, server)
            )
        _check_hooks(installed, trials, report)
    for error in installed.unread:
        report.warn(f"{name}: {error}")


def _check_hooks(installed: Installed, trials: Trials, report: _Report) -> None:
    if installed.has_plugin and installed.own_hooks:
        report.warn(phrases.PLUGIN_TOO())
    for command in installed.hook_commands:
        report.check(f"{installed.name} hook", partial(trials.hook, installed, command))
    for line in installed.wrapping_lines:
        print(f"  {phrases.SETUP_WRAPPED(client=installed.name, command=escape(line))}")
        report.check(f"{installed.name} hook", partial(trials.hook, installed, {"command": line}))
    if installed.hook_commands and "newer hooks" not in installed.lacks:
        print(
            f"  {installed.name} {_DOCTOR_LAST_HOOK()}: {_in_words(runs.last(installed.hook_name))}"
        )


def _in_words(run: runs.Run | None) -> str:
    if not run:
        return say("never. If you have used it since the set-up, its hooks are not running.")
    when = time.strftime("%Y-%m-%d %H:%M %z", time.localtime(run.at))
    return say("{when}, answered by a server", when=when) if run.by_server else when


def _who_answers_hooks(path: Path) -> str:
    is_served = hook.from_a_server(["--db", str(path)], b"{}", abandoned=[]) is not None
    return (
        say("a running server answers them")
        if is_served
        else say("no server is running, so each answers by itself, more slowly")
    )


def _check_vault(root: Path, settings: Settings, report: _Report) -> None:
    from mini_tars.vault.reading.catalog import Catalog
    from mini_tars.vault.writing.vault_git import VaultGit

    catalog = Catalog(root)

    def count() -> int:
        with catalog.current():
            return len(catalog.notes)

    def sound() -> int:
        if problems := catalog.problems():
            raise refused(
                "vault_error",
                "Search misses some or all of these files. Mend or move them: {files}",
                files=", ".join(f"{path} ({problem()})" for path, problem in problems[:20]),
            )
        return 0

    report.check("VAULT_PATH", lambda: root)
    report.check("VAULT_READ_ONLY", lambda: int(settings.vault_read_only))
    report.check("VAULT_AUTO_PUSH", lambda: int(settings.vault_auto_push))
    if report.check(say("notes"), count):
        roles = [f"{role}={folder or '/'}" for role, folder in catalog.layout.folders.items()]
        report.check(say("folders"), lambda: ", ".join(roles) or _DOCTOR_UNSET())
        report.check(say("with an indexing problem"), sound)
        report.check(
            "git",
            lambda: (
                Message("changes are committed")
                if VaultGit(root).exists()
                else Message("none; deleted notes go to .trash")
            )(),
        )


def _at(path: Path) -> Settings:
    """Return the default settings with this database, so that a bad one is reported once."""
    return Settings({"db": Choice(str(path), "--db")})


def _counts(path: Path) -> str:
    with opened(_at(path), "read", wait_seconds=5) as service:
        counts = service.projects.counts()
    if not path.exists():
        return say("none; the file is created on first use")
    active, superseded = (
        sum(each.active for each in counts),
        sum(each.superseded for each in counts),
    )
    others = {
        phrases.COUNT_SUPERSEDED: superseded,
        Message("in {count} project(s)"): sum(bool(each.name) for each in counts),
    }
    return say("{active} current{others}", active=active, others=further_counts(others))


def _version_in_words(path: Path) -> str:
    version = integrity.version_on_disk(path)
    return (
        str(version)
        if version == schema.VERSION
        else say("{version}; it will be backed up and upgraded on first use", version=version)
    )


def _integrity(path: Path) -> str:
    integrity.refuse_if_damaged(path)
    return "ok"


def _permissions(path: Path) -> str:
    folder = next(parent for parent in path.parents if os.path.exists(parent))
    files = [path, *backups.beside(path)] if os.path.isfile(path) else []
    if not folder.is_dir() or not all(os.access(each, os.W_OK) for each in (folder, *files[:1])):
        raise phrases.STORAGE_READ_ONLY(path=path)
    if os.name == "posix" and (
        shared := [str(file) for file in files if file.stat().st_mode & 0o077]
    ):
        raise refused(
            "storage_error",
            "Other users can read your facts. Run: chmod 600 {files}",
            files=shlex.join(shared),
        )
    return "ok"


def _search(path: Path) -> str:
    with opened(_at(path), "read") as service:
        newest = service.reads.timeline(1)
    try:
        reply = anyio.run(try_search, own_server(path), newest[0].text if newest else "mini-tars")
    except Exception as error:
        raise _SERVER_SILENT(reason=type(error).__name__) from error
    if "error" in reply:
        raise _SERVER_SILENT(reason=reply["error"])
    return say("answered with {count} result(s)", count=len(reply["results"]))
