"""The commands `backup` and `restore`."""

from argparse import Namespace
from datetime import datetime

from mini_tars.cli.output import remark, some_ids
from mini_tars.cli.undo import restore_command
from mini_tars.common import dates
from mini_tars.common.paths import expand
from mini_tars.common.text import escape, to_json
from mini_tars.config import Settings
from mini_tars.errors import DomainError
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.opening import opened
from mini_tars.storage import backups
from mini_tars.storage.backups import Backup
from mini_tars.storage.restore import Restored, rehearse_restore, restore_database

_NOTHING_TO_RESTORE = Message(
    "The database is healthy and has lost nothing, so it was not changed. To go back to one of "
    "these backups: {command}"
)
_WOULD_RESTORE = Message(
    "Nothing was changed. Restoring from {path} would give this. Facts in the database: {count}."
)
_WAS_DAMAGED = Message(
    "The old file is damaged. A fact that cannot be read there is as the backup has it."
)
_BROUGHT_BACK = Message("Brought back: {count} ({ids})")
_CARRIED_OVER = Message("Newer than the backup, and kept: {count} ({ids})")
_ROLLED_BACK = Message("Saved or changed since the backup, and undone: {count} ({ids})")
_UNREAD = Message(
    "Unreadable and not in the backup, so lost unless you had forgotten them: {count} ({ids})"
)
_SET_ASIDE = Message("The old file is now {path}. Delete it when you no longer need it.")
_WOULD_ACCEPT_LOSS = Message("Nothing was changed. This would accept the loss of {count} fact(s).")
_ACCEPTED_LOSS = Message(
    "Accepted the loss of {count} fact(s). Their backups will be rotated out like any other."
)


def backup(arguments: Namespace, settings: Settings) -> None:
    if arguments.list:
        _list(settings, as_json=arguments.json)
        return
    with opened(settings, "write") as service:
        taken = service.backups.take(service.today())
    if arguments.json:
        print(to_json(_as_item(taken)))
    else:
        print(say("Backed up {count} fact(s) to {path}.", count=taken.facts, path=taken.path))


def _list(settings: Settings, *, as_json: bool) -> None:
    """List the backups.

    It does not open the database, since it is most needed when that is damaged.
    """
    listed = backups.check_all(settings.db)
    if as_json:
        print(to_json({"backups": [_as_item(backup) for backup in listed]}))
        return
    for backup in listed:
        taken = backup.taken.astimezone(settings.zone)
        print(f"{taken:%Y-%m-%d %H:%M}", _content_of(backup), escape(str(backup.path)), sep="\t")
    if not listed:
        remark(say("There is no backup yet. `mini-tars backup` takes one."))


def _content_of(backup: Backup) -> str:
    if backup.facts is None:
        return say("damaged")
    return say("{count} fact(s)", count=backup.facts)


def _as_item(backup: Backup) -> dict[str, object]:
    return {"path": str(backup.path), "taken": dates.timestamp(backup.taken), "facts": backup.facts}


def restore(arguments: Namespace, settings: Settings) -> None:
    if arguments.skip:
        _accept_loss(arguments, settings)
        return
    today = datetime.now(settings.zone).date()
    database = expand(settings.db)
    file = None if arguments.file is None else expand(arguments.file)
    if arguments.dry_run:
        outcome = rehearse_restore(database, file, today)
    else:
        outcome = restore_database(database, file, today)

    if not outcome:
        if not arguments.json:
            print(_NOTHING_TO_RESTORE(command=restore_command(settings, "FILE")))
        _list(settings, as_json=arguments.json)
        return
    if not arguments.dry_run:
        _back_up_the_result(settings)
    if arguments.json:
        print(to_json(_as_reply(outcome, dry_run=arguments.dry_run)))
    else:
        _print_outcome(outcome, settings, dry_run=arguments.dry_run)


def _as_reply(outcome: Restored, *, dry_run: bool) -> dict[str, object]:
    return outcome._asdict() | {
        "source": str(outcome.source),
        "aside": str(outcome.aside) if outcome.aside else None,
        "dry_run": dry_run,
    }


def _print_outcome(outcome: Restored, settings: Settings, *, dry_run: bool) -> None:
    count, path = outcome.facts, outcome.source
    if dry_run:
        print(_WOULD_RESTORE(count=count, path=path))
    else:
        print(say("Restored from {path}. Facts in the database: {count}.", count=count, path=path))
    if outcome.was_damaged:
        print(_WAS_DAMAGED())
    _print_ids(_BROUGHT_BACK, outcome.brought_back)
    _print_ids(_CARRIED_OVER, outcome.carried_over)
    _print_ids(_ROLLED_BACK, outcome.rolled_back)
    _print_ids(_UNREAD, outcome.unread)
    if outcome.left_forgotten:
        print(say("Forgotten since, and left out: {count}", count=outcome.left_forgotten))
    if not outcome.aside:
        return
    print(_SET_ASIDE(path=outcome.aside))
    can_go_back = outcome.aside.stat().st_size > 0 and not outcome.was_damaged
    if can_go_back:
        print(phrases.UNDO(command=restore_command(settings, outcome.aside)))


def _print_ids(message: Message, ids: list[int]) -> None:
    if ids:
        print(message(count=len(ids), ids=some_ids(ids, most=20)))


def _accept_loss(arguments: Namespace, settings: Settings) -> None:
    """Carry out `restore --skip`."""
    if arguments.file is not None:
        raise refused(
            "invalid_argument",
            "--skip restores nothing, so it takes no file. Leave out one or the other.",
        )
    with opened(settings, "read") as service:
        count = service.backups.count_lost(thorough=True)
    if count and not arguments.dry_run:
        with opened(settings, "write", create=True) as service:
            count = service.backups.accept_loss()
        _back_up_the_result(settings)

    if arguments.json:
        print(to_json({"skipped": count, "dry_run": arguments.dry_run}))
    elif not count:
        print(say("The database has lost no fact that a backup holds."))
    elif arguments.dry_run:
        print(_WOULD_ACCEPT_LOSS(count=count))
    else:
        print(_ACCEPTED_LOSS(count=count))


def _back_up_the_result(settings: Settings) -> None:
    """Take a backup, since the newest is from before the restore.

    It deletes none: the user may yet want another.
    """
    if not settings.backups:
        return
    try:
        with opened(settings, "write") as service:
            service.backups.take(service.today(), rotate=False)
    except DomainError:  # the restore is done, so the command has not failed
        return
