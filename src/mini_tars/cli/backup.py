"""`mini-tars backup`."""

from argparse import Namespace

from mini_tars.cli.opening import opened
from mini_tars.cli.terminal import remark
from mini_tars.common import dates
from mini_tars.common.text import escape, to_json
from mini_tars.config import Settings
from mini_tars.messages import commands
from mini_tars.storage import backups
from mini_tars.storage.backups import Backup


def backup(arguments: Namespace, settings: Settings) -> None:
    if arguments.list:
        _list(settings, as_json=arguments.json)
        return
    with opened(settings, "write") as service:
        taken = service.back_up()
    print(to_json(_record(taken)) if arguments.json else commands.BACKUP_DONE(count=taken.facts, path=taken.path))


def _list(settings: Settings, *, as_json: bool) -> None:
    """The database is not opened, since this is most needed when it is damaged."""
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
