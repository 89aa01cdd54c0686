"""The commands `backup` and `restore`."""

from argparse import Namespace
from contextlib import suppress
from datetime import datetime

from mini_tars.cli.context import opened
from mini_tars.cli.output import remark, some_ids
from mini_tars.common import dates
from mini_tars.common.paths import expand
from mini_tars.common.text import escape, to_json
from mini_tars.config import Settings
from mini_tars.errors import DomainError
from mini_tars.messages import commands
from mini_tars.messages import restoring as words
from mini_tars.storage import backups
from mini_tars.storage.backups import Backup
from mini_tars.storage.restore import rehearse_restore, restore_database


def backup(arguments: Namespace, settings: Settings) -> None:
    if arguments.list:
        _list(settings, as_json=arguments.json)
        return
    with opened(settings, "write") as service:
        taken = service.back_up()
    print(to_json(_record(taken)) if arguments.json else commands.BACKUP_DONE(count=taken.facts, path=taken.path))


def _list(settings: Settings, *, as_json: bool) -> None:
    """List the backups without opening the database, since this is most needed when that is damaged."""
    found = backups.listed(settings.db)
    if as_json:
        print(to_json({"backups": list(map(_record, found))}))
        return
    for each in found:
        count = commands.BACKUP_DAMAGED() if each.facts is None else commands.BACKUP_COUNT(count=each.facts)
        print(f"{each.taken.astimezone(settings.zone):%Y-%m-%d %H:%M}", count, escape(str(each.path)), sep="\t")
    if not found:
        remark(commands.BACKUP_NONE())


def _record(backup: Backup) -> dict[str, object]:
    return {"path": str(backup.path), "taken": dates.timestamp(backup.taken), "facts": backup.facts}


def restore(arguments: Namespace, settings: Settings) -> None:
    today = datetime.now(settings.zone).date()
    act = rehearse_restore if arguments.dry_run else restore_database
    outcome = act(expand(settings.db), None if arguments.file is None else expand(arguments.file), today)
    if outcome.carried_over and not arguments.dry_run and settings.backups:
        with suppress(DomainError), opened(settings, "write") as service:
            service.back_up()  # or a second restore would undo what this one has rescued
    if arguments.json:
        paths = {"source": str(outcome.source), "aside": outcome.aside and str(outcome.aside)}
        print(to_json({**outcome._asdict(), **paths, "dry_run": arguments.dry_run}))
        return
    print((words.WOULD_RESTORE if arguments.dry_run else words.RESTORED)(count=outcome.facts, path=outcome.source))
    if outcome.was_damaged:
        print(words.DAMAGED())
    for message, ids in (
        (words.BROUGHT_BACK, outcome.brought_back),
        (words.CARRIED_OVER, outcome.carried_over),
        (words.ROLLED_BACK, outcome.rolled_back),
        (words.UNREAD, outcome.unread),
    ):
        if ids:
            print(message(count=len(ids), ids=some_ids(ids, most=20)))
    if outcome.left_forgotten:
        print(words.LEFT_FORGOTTEN(count=outcome.left_forgotten))
    if outcome.aside:
        print(words.SET_ASIDE(path=outcome.aside))
