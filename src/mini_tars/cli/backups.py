"""The commands `backup` and `restore`."""

from argparse import Namespace
from contextlib import suppress
from datetime import datetime

from mini_tars.cli.output import remark, some_ids
from mini_tars.cli.undo import restore_command
from mini_tars.common import dates
from mini_tars.common.paths import expand
from mini_tars.common.text import escape, to_json
from mini_tars.config import Settings
from mini_tars.errors import DomainError
from mini_tars.messages import cli as say
from mini_tars.opening import opened
from mini_tars.storage import backups
from mini_tars.storage.backups import Backup
from mini_tars.storage.restore import rehearse_restore, restore_database


def backup(arguments: Namespace, settings: Settings) -> None:
    if arguments.list:
        _list(settings, as_json=arguments.json)
        return
    with opened(settings, "write") as service:
        taken = service.back_up()
    print(to_json(_record(taken)) if arguments.json else say.BACKUP_DONE(count=taken.facts, path=taken.path))


def _list(settings: Settings, *, as_json: bool) -> None:
    """List the backups without opening the database, since this is most needed when that is damaged."""
    found = backups.listed(settings.db)
    if as_json:
        print(to_json({"backups": list(map(_record, found))}))
        return
    for each in found:
        count = say.BACKUP_DAMAGED() if each.facts is None else say.BACKUP_COUNT(count=each.facts)
        print(f"{each.taken.astimezone(settings.zone):%Y-%m-%d %H:%M}", count, escape(str(each.path)), sep="\t")
    if not found:
        remark(say.BACKUP_NONE())


def _record(backup: Backup) -> dict[str, object]:
    return {"path": str(backup.path), "taken": dates.timestamp(backup.taken), "facts": backup.facts}


def restore(arguments: Namespace, settings: Settings) -> None:
    if arguments.skip:
        _skip(arguments, settings)
        return
    today = datetime.now(settings.zone).date()
    act = rehearse_restore if arguments.dry_run else restore_database
    outcome = act(expand(settings.db), None if arguments.file is None else expand(arguments.file), today)
    if not outcome:
        _say_nothing_to_restore(settings, as_json=arguments.json)
        return
    if not arguments.dry_run:
        _back_up_the_result(settings)
    if arguments.json:
        paths = {"source": str(outcome.source), "aside": outcome.aside and str(outcome.aside)}
        print(to_json({**outcome._asdict(), **paths, "dry_run": arguments.dry_run}))
        return
    print((say.WOULD_RESTORE if arguments.dry_run else say.RESTORED)(count=outcome.facts, path=outcome.source))
    if outcome.was_damaged:
        print(say.RESTORE_DAMAGED())
    for message, ids in (
        (say.RESTORE_BROUGHT_BACK, outcome.brought_back),
        (say.RESTORE_CARRIED_OVER, outcome.carried_over),
        (say.RESTORE_ROLLED_BACK, outcome.rolled_back),
        (say.RESTORE_UNREAD, outcome.unread),
    ):
        if ids:
            print(message(count=len(ids), ids=some_ids(ids, most=20)))
    if outcome.left_forgotten:
        print(say.RESTORE_LEFT_FORGOTTEN(count=outcome.left_forgotten))
    if outcome.aside:
        print(say.RESTORE_SET_ASIDE(path=outcome.aside))
    if outcome.aside and outcome.aside.stat().st_size and not outcome.was_damaged:
        print(say.UNDO(command=restore_command(settings, outcome.aside)))


def _say_nothing_to_restore(settings: Settings, *, as_json: bool) -> None:
    if not as_json:
        print(say.RESTORE_NOT_NEEDED(command=restore_command(settings, "FILE")))
    _list(settings, as_json=as_json)


def _skip(arguments: Namespace, settings: Settings) -> None:
    if arguments.file is not None:
        raise say.RESTORE_SKIP_FILE()
    with opened(settings, "read") as service:
        count = service.lost(thorough=True)
    if count and not arguments.dry_run:
        with opened(settings, "write", create=True) as service:
            count = service.accept_loss()
        _back_up_the_result(settings)
    if arguments.json:
        print(to_json({"skipped": count, "dry_run": arguments.dry_run}))
    elif count:
        print((say.RESTORE_WOULD_SKIP if arguments.dry_run else say.RESTORE_SKIPPED)(count=count))
    else:
        print(say.RESTORE_NOTHING_LOST())


def _back_up_the_result(settings: Settings) -> None:
    """Take a backup, since the newest is from before the restore. It deletes none: the user may yet want another."""
    if settings.backups:
        with suppress(DomainError), opened(settings, "write") as service:
            service.back_up(rotate=False)
