"""`mini-tars restore`."""

from argparse import Namespace
from contextlib import suppress

from mini_tars.cli.opening import opened
from mini_tars.cli.terminal import some_ids
from mini_tars.common.paths import expand
from mini_tars.common.text import to_json
from mini_tars.config import Settings
from mini_tars.errors import DomainError
from mini_tars.messages import restoring as words
from mini_tars.storage import restoring


def restore(arguments: Namespace, settings: Settings) -> None:
    act = restoring.rehearse if arguments.dry_run else restoring.restore
    outcome = act(expand(settings.db), None if arguments.file is None else expand(arguments.file))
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
