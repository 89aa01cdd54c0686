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
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.opening import opened
from mini_tars.storage import backups
from mini_tars.storage.backups import Backup
from mini_tars.storage.restore import rehearse_restore, restore_database


def backup(arguments: Namespace, settings: Settings) -> None:
    if arguments.list:
        _list(settings, as_json=arguments.json)
        return
    with opened(settings, "write") as service:
        taken = service.backups.take(service.today())
    print(
        to_json(_record(taken))
        if arguments.json
        else say("Backed up {count} fact(s) to {path}.", count=taken.facts, path=taken.path)
    )


def _list(settings: Settings, *, as_json: bool) -> None:
    """List the backups without opening the database, since this is most needed when that is
    damaged.
    """
    found = backups.listed(settings.db)
    if as_json:
        print(to_json({"backups": list(map(_record, found))}))
        return
    for each in found:
        count = say("damaged") if each.facts is None else say("{count} fact(s)", count=each.facts)
        print(
            f"{each.taken.astimezone(settings.zone):%Y-%m-%d %H:%M}",
            count,
            escape(str(each.path)),
            sep="\t",
        )
    if not found:
        remark(say("There is no backup yet. `mini-tars backup` takes one."))


def _record(backup: Backup) -> dict[str, object]:
    return {"path": str(backup.path), "taken": dates.timestamp(backup.taken), "facts": backup.facts}


def restore(arguments: Namespace, settings: Settings) -> None:
    if arguments.skip:
        _skip(arguments, settings)
        return
    today = datetime.now(settings.zone).date()
    act = rehearse_restore if arguments.dry_run else restore_database
    outcome = act(
        expand(settings.db), None if arguments.file is None else expand(arguments.file), today
    )
    if not outcome:
        _say_nothing_to_restore(settings, as_json=arguments.json)
        return
    if not arguments.dry_run:
        _back_up_the_result(settings)
    if arguments.json:
        paths = {"source": str(outcome.source), "aside": outcome.aside and str(outcome.aside)}
        print(to_json({**outcome._asdict(), **paths, "dry_run": arguments.dry_run}))
        return
    print(
        (
            Message(
                "Nothing was changed. Restoring from {path} would give this. Facts in the "
                "database: {count}."
            )
            if arguments.dry_run
            else Message("Restored from {path}. Facts in the database: {count}.")
        )(count=outcome.facts, path=outcome.source)
    )
    if outcome.was_damaged:
        print(
            say(
                "The old file is damaged. A fact that cannot be read there is as the backup has it."
            )
        )
    for message, ids in (
        (Message("Brought back: {count} ({ids})"), outcome.brought_back),
        (Message("Newer than the backup, and kept: {count} ({ids})"), outcome.carried_over),
        (
            Message("Saved or changed since the backup, and undone: {count} ({ids})"),
            outcome.rolled_back,
        ),
        (
            Message(
                "Unreadable and not in the backup, so lost unless you had forgotten them: {count} "
                "({ids})"
            ),
            outcome.unread,
        ),
    ):
        if ids:
            print(message(count=len(ids), ids=some_ids(ids, most=20)))
    if outcome.left_forgotten:
        print(say("Forgotten since, and left out: {count}", count=outcome.left_forgotten))
    if outcome.aside:
        print(
            say(
                "The old file is now {path}. Delete it when you no longer need it.",
                path=outcome.aside,
            )
        )
    if outcome.aside and outcome.aside.stat().st_size and not outcome.was_damaged:
        print(phrases.UNDO(command=restore_command(settings, outcome.aside)))


def _say_nothing_to_restore(settings: Settings, *, as_json: bool) -> None:
    if not as_json:
        print(
            say(
                "The database is healthy and has lost nothing, so it was not changed. To go back "
                "to one of these backups: {command}",
                command=restore_command(settings, "FILE"),
            )
        )
    _list(settings, as_json=as_json)


def _skip(arguments: Namespace, settings: Settings) -> None:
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
    elif count:
        print(
            (
                Message("Nothing was changed. This would accept the loss of {count} fact(s).")
                if arguments.dry_run
                else Message(
                    "Accepted the loss of {count} fact(s). Their backups will be rotated out like "
                    "any other."
                )
            )(count=count)
        )
    else:
        print(say("The database has lost no fact that a backup holds."))


def _back_up_the_result(settings: Settings) -> None:
    """Take a backup, since the newest is from before the restore.

    It deletes none: the user may yet want another.
    """
    if settings.backups:
        with suppress(DomainError), opened(settings, "write") as service:
            service.backups.take(service.today(), rotate=False)
