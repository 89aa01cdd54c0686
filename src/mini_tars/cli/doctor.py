"""The command `doctor`: the settings in force, and whether the database, server and hooks work.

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
from mini_tars.assistants import last_runs
from mini_tars.assistants.setup.clients import CLIENTS
from mini_tars.assistants.setup.installed import Installed
from mini_tars.cli.doctor_clients import Trials, override_warnings
from mini_tars.cli.loss import loss_error
from mini_tars.cli.mcp_client import own_server, try_search
from mini_tars.cli.output import further_counts, print_heading
from mini_tars.cli.projects import join_hints, split_warnings
from mini_tars.common.text import escape
from mini_tars.config import Choice, Settings, settings_file
from mini_tars.errors import DomainError, RepositoryRefusedError
from mini_tars.messages import Message, Refusal, language, phrases, refused, say
from mini_tars.opening import AUTO, default_project, opened
from mini_tars.storage import backups, integrity, schema

_LONGEST_BACKUP_LAG_SECONDS = 60
_MOST_NOTES_NAMED = 20

_BACKUP_OVERDUE = Message(
    "The newest backup lacks the latest writes. Take one, or see why that fails: mini-tars backup"
)
_SHARED_NAME = Message(
    'The project "{name}" is shared by {remotes}. To part them, run `git config mini-tars.project '
    "NAME` in one."
)
_SERVER_SILENT = Refusal(
    "internal_error",
    "The server did not answer ({reason}). Run `mini-tars serve` to see why, or install mini-tars "
    "again.",
)


class _Report:
    """Prints each check as it is made, and counts the problems."""

    def __init__(self) -> None:
        self.problem_codes: list[str] = []

    def check(self, label: str, find: Callable[[], object]) -> bool:
        """Print what `find` returns, or the refusal that it raises. Tell whether it passed."""
        try:
            finding = find()
        except DomainError as error:
            self.problem(label, error)
            return False
        print(f"  {label}: {escape(str(finding))}", flush=True)
        return True

    def problem(self, label: str, error: DomainError) -> None:
        """Print a refusal, which names its remedy."""
        self.problem_codes.append(error.code)
        print(f"! {label}: {error}", flush=True)

    def warn(self, text: str) -> None:
        """Print something that may be meant, and so does not count as a problem."""
        label = say("warning")
        print(f"? {label}: {text}", flush=True)

    def close(self) -> int:
        """Print the count of problems, and return the exit status."""
        print()
        if self.problem_codes:
            print(say("{count} problem(s), marked with !", count=len(self.problem_codes)))
            return 1
        print(say("No problems found."))
        return 0


def doctor(_arguments: Namespace, settings: Settings) -> int:
    report = _Report()
    print(f"mini-tars {__version__}")

    print_heading(say("Settings"))
    if not report.check(settings_file().name, lambda: _settings_file(settings)):
        return report.close()  # no setting can be trusted
    path = settings.db
    _check_settings(settings, report)
    are_settings_sound = not report.problem_codes

    print_heading(say("Database"))
    is_readable = _check_database(path, report)
    known_faults = set(report.problem_codes)  # those so far stop a hook too
    report.check(say("backups"), lambda: _backups(settings, is_readable=is_readable))
    if is_readable and _is_backup_overdue(settings):
        report.warn(_BACKUP_OVERDUE())
    report.check(say("permissions"), lambda: _permissions(path))

    vault = settings.vault
    if vault:
        print_heading("Vault")
        _check_vault(vault, settings, report)

    if are_settings_sound and is_readable:
        print_heading(say("Server"))
        report.check("search", lambda: _search(path))
        report.check("hooks", lambda: _who_answers_hooks(path))

    print_heading(say("Clients"))
    trials = Trials(known_faults)
    for name in CLIENTS:
        _check_client(Installed(name), settings, trials, report)
    return report.close()


def _defaults_with(database: Path) -> Settings:
    """Return the default settings with this database, so that a bad setting is reported once."""
    return Settings({"db": Choice(str(database), "--db")})


# Settings


def _settings_file(settings: Settings) -> object:
    if settings.file_refusal:
        raise settings.file_refusal
    return settings_file() if settings_file().exists() else phrases.NONE()


def _check_settings(settings: Settings, report: _Report) -> None:
    unset = phrases.NONE()
    report.check("MINI_TARS_DB", lambda: settings.db)
    report.check("MINI_TARS_PROJECT", lambda: fields.project(default_project(settings)) or unset)
    _check_project(settings, report)
    report.check("MINI_TARS_TZ", lambda: settings.zone)
    report.check("MINI_TARS_LANG", language)
    report.check("MINI_TARS_HOST", lambda: settings.host)
    report.check("MINI_TARS_PORT", lambda: settings.port)
    report.check("MINI_TARS_TOKEN", lambda: say("(set)") if settings.token else unset)
    report.check("MINI_TARS_ALLOW_SECRETS", lambda: int(settings.allow_secrets))
    report.check("MINI_TARS_BACKUPS", lambda: int(settings.backups))
    report.check("MINI_TARS_BRIEF_SIZE", lambda: settings.brief_size)
    report.check("MINI_TARS_GUARDS", lambda: int(settings.guards))


def _check_project(settings: Settings, report: _Report) -> None:
    """Print the project of the working folder, and any other that may be its own."""
    try:
        with opened(_defaults_with(settings.db), "read", AUTO) as service:
            print(f"  --project auto: {escape(service.default_project or phrases.NONE())}")
            hints = join_hints(service, settings)
    except RepositoryRefusedError as error:
        report.problem("--project auto", error)
        return
    except DomainError:  # a database that cannot be read is reported under its own heading
        return
    for hint in hints:
        report.warn(hint)


# The database


def _check_database(path: Path, report: _Report) -> bool:
    """Check the database and the files that it follows, and tell whether it can be read."""
    if not report.check(say("facts"), lambda: _counts(path)):
        return False
    if path.exists():
        report.check(say("version"), lambda: _version(path))
        if not report.check(say("integrity"), lambda: _integrity(path)):
            return False
        _warn_of_mixed_projects(path, report)
    _check_followed_files(path, report)
    return True


def _counts(path: Path) -> str:
    with opened(_defaults_with(path), "read", wait_seconds=5) as service:
        projects = service.projects.counts()
    if not path.exists():
        return say("none; the file is created on first use")
    active = sum(project.active for project in projects)
    others = {
        phrases.COUNT_SUPERSEDED: sum(project.superseded for project in projects),
        Message("in {count} project(s)"): sum(1 for project in projects if project.name),
    }
    return say("{active} current{others}", active=active, others=further_counts(others))


def _version(path: Path) -> str:
    version = integrity.version_on_disk(path)
    if version == schema.VERSION:
        return str(version)
    return say("{version}; it will be backed up and upgraded on first use", version=version)


def _integrity(path: Path) -> str:
    integrity.refuse_if_damaged(path)
    return "ok"


def _warn_of_mixed_projects(path: Path, report: _Report) -> None:
    """Warn of one project for several repositories, and of two projects for one."""
    with opened(_defaults_with(path), "read") as service:
        for name, remotes in service.projects.shared_names().items():
            report.warn(_SHARED_NAME(name=name, remotes=", ".join(remotes)))
    for warning in split_warnings(_defaults_with(path)):
        report.warn(warning)


def _check_followed_files(path: Path, report: _Report) -> None:
    try:
        with opened(_defaults_with(path), "read", AUTO) as service:
            skipped = service.transfers.skipped_files()
    except RepositoryRefusedError:  # which is reported with the settings
        return
    for name, cause in skipped:
        error = refused("invalid_argument", "{name} is skipped. {cause}", name=name, cause=cause)
        report.problem(say("followed files"), error)


def _backups(settings: Settings, *, is_readable: bool) -> str:
    path = settings.db
    if is_readable:
        with opened(_defaults_with(path), "read") as service:
            lost_count = service.backups.count_lost(thorough=True)
        if lost_count:
            raise loss_error(lost_count, settings)
    newest = backups.newest(path)
    if not newest:
        return phrases.NONE()
    return say(
        "{total}; the newest good one is {name}, with {count} fact(s)",
        total=len(backups.paths_newest_first(path)),
        name=newest.path.name,
        count=newest.facts,
    )


def _is_backup_overdue(settings: Settings) -> bool:
    try:
        keeps_backups = settings.backups
    except DomainError:  # a bad value, which is reported with the settings
        return False
    if not keeps_backups:
        return False
    with opened(_defaults_with(settings.db), "read") as service:
        if service.backups.are_up_to_date():
            return False
    seconds_since_write = time.time() - settings.db.stat().st_mtime
    return seconds_since_write > _LONGEST_BACKUP_LAG_SECONDS


def _permissions(path: Path) -> str:
    nearest_folder = next(parent for parent in path.parents if os.path.exists(parent))
    has_file = os.path.isfile(path)
    files = [path, *backups.paths_newest_first(path)] if has_file else []
    is_folder_writable = nearest_folder.is_dir() and os.access(nearest_folder, os.W_OK)
    is_file_writable = not has_file or os.access(path, os.W_OK)
    if not (is_folder_writable and is_file_writable):
        raise phrases.STORAGE_READ_ONLY(path=path)
    if os.name != "posix":
        return "ok"
    open_to_others = [str(file) for file in files if file.stat().st_mode & 0o077]
    if open_to_others:
        raise refused(
            "storage_error",
            "Other users can read your facts. Run: chmod 600 {files}",
            files=shlex.join(open_to_others),
        )
    return "ok"


# The vault


def _check_vault(root: Path, settings: Settings, report: _Report) -> None:
    from mini_tars.vault.reading.catalog import Catalog
    from mini_tars.vault.writing.vault_git import VaultGit

    catalog = Catalog(root)

    def count_notes() -> int:
        with catalog.current():
            return len(catalog.notes)

    def count_problems() -> int:
        problems = catalog.problems()
        if not problems:
            return 0
        named = [f"{path} ({problem()})" for path, problem in problems[:_MOST_NOTES_NAMED]]
        raise refused(
            "vault_error",
            "Search misses some or all of these files. Mend or move them: {files}",
            files=", ".join(named),
        )

    def use_of_git() -> str:
        if VaultGit(root).exists():
            return say("changes are committed")
        return say("none; deleted notes go to .trash")

    report.check("VAULT_PATH", lambda: root)
    report.check("VAULT_READ_ONLY", lambda: int(settings.vault_read_only))
    report.check("VAULT_AUTO_PUSH", lambda: int(settings.vault_auto_push))
    if not report.check(say("notes"), count_notes):
        return
    roles = [f"{role}={folder or '/'}" for role, folder in catalog.layout.folders.items()]
    report.check(say("folders"), lambda: ", ".join(roles) or phrases.NONE())
    report.check(say("with an indexing problem"), count_problems)
    report.check("git", use_of_git)


# The server


def _search(path: Path) -> str:
    with opened(_defaults_with(path), "read") as service:
        newest = service.reads.timeline(1)
    query = newest[0].text if newest else "mini-tars"
    try:
        reply = anyio.run(try_search, own_server(path), query)
    except Exception as error:
        raise _SERVER_SILENT(reason=type(error).__name__) from error
    if "error" in reply:
        raise _SERVER_SILENT(reason=reply["error"])
    return say("answered with {count} result(s)", count=len(reply["results"]))


def _who_answers_hooks(path: Path) -> str:
    answer = hook.answer_from_a_server(["--db", str(path)], b"{}", abandoned=[])
    if answer is None:
        return say("no server is running, so each answers by itself, more slowly")
    return say("a running server answers them")


# Clients


def _check_client(
    installed: Installed, settings: Settings, trials: Trials, report: _Report
) -> None:
    name = installed.name
    print(f"  {name}: {_parts_set_up(installed)}")
    if installed.is_set_up:
        _report_lacks(installed, report)
        for error in installed.switched_off():
            report.problem(name, error)
        server_label = f"{name} " + say("server")
        for server in installed.servers:
            report.check(server_label, partial(trials.server, installed, server))
        _check_hooks(installed, trials, report)
    for error in installed.unread:
        report.warn(f"{name}: {error}")
    for warning in override_warnings(installed, settings):
        report.warn(warning)


def _parts_set_up(installed: Installed) -> str:
    # These are read even for a client that is not set up, so that its `unread` files are known.
    parts = []
    if installed.servers:
        parts.append(say("server"))
    if installed.hook_commands:
        parts.append("hooks")
    if installed.has_plugin:
        parts.append("plugin")
    return ", ".join(parts) if installed.is_set_up else say("not set up")


def _report_lacks(installed: Installed, report: _Report) -> None:
    for lack in installed.lacks:
        error = refused(
            "client_error",
            "It lacks {part}. Run `mini-tars setup {client} --write`.",
            part=phrases.SETUP_PARTS[lack](),
            client=installed.name,
        )
        if "server" in lack:
            report.problem(installed.name, error)
        else:  # a user may do without hooks
            report.warn(f"{installed.name}: {error}")


def _check_hooks(installed: Installed, trials: Trials, report: _Report) -> None:
    name = installed.name
    if installed.has_plugin and installed.own_hooks:
        report.warn(phrases.PLUGIN_TOO())
    for command in installed.hook_commands:
        report.check(f"{name} hook", partial(trials.hook, installed, command))
    for line in installed.wrapping_lines:
        print(f"  {phrases.SETUP_WRAPPED(client=name, command=escape(line))}")
        report.check(f"{name} hook", partial(trials.hook, installed, {"command": line}))
    if installed.hook_commands and "newer hooks" not in installed.lacks:
        label = say("last hook")
        print(f"  {name} {label}: {_last_run(installed)}")


def _last_run(installed: Installed) -> str:
    run = last_runs.last(installed.hook_name)
    if not run:
        return say("never. If you have used it since the set-up, its hooks are not running.")
    when = time.strftime("%Y-%m-%d %H:%M %z", time.localtime(run.at))
    return say("{when}, answered by a server", when=when) if run.by_server else when
