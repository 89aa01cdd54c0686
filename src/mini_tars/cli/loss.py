"""The warning, after a command, that the database lacks facts which a backup holds."""

import sys

from mini_tars.cli.undo import restore_command
from mini_tars.config import Settings
from mini_tars.errors import DomainError
from mini_tars.messages import refused
from mini_tars.opening import opened
from mini_tars.storage import side_files

_WAIT_SECONDS = 1.0  # for a lock, when only a warning depends on it


def warn_of_loss(settings: Settings) -> None:
    """Say on standard error if the database lacks facts that a backup holds. It never fails."""
    try:
        if not side_files.backup_names(settings.db):
            return
        with opened(settings, "read", wait_seconds=_WAIT_SECONDS) as service:
            count = service.backups.count_lost()
            if count:
                print(loss_error(count, settings).message, file=sys.stderr)
    except (DomainError, OSError):  # the command has done its work, and only a warning is missed
        return


def loss_error(count: int, settings: Settings) -> DomainError:
    """Return the error that tells of `count` lost facts, and of the two ways to settle that."""
    return refused(
        "storage_error",
        "The database has lost {count} fact(s) that a backup holds. Bring them back, and keep "
        "what is here, with `{restore}`, or accept the loss with `{skip}`.",
        count=count,
        restore=restore_command(settings),
        skip=restore_command(settings, "--skip"),
    )
