"""Finding a loss: facts that a sound backup holds, and the database neither holds nor let go."""

import sqlite3
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from mini_tars.common.files import Signature, signature_of
from mini_tars.storage import backups, holdings, side_files, side_tables
from mini_tars.storage.connections import peek
from mini_tars.storage.holdings import Identities


class Loss(NamedTuple):
    """The lost facts, and the backups that it takes to bring them all back, newest first."""

    facts: list[Identities]
    backups: list[Path]

    @property
    def identities(self) -> set[str]:
        return {uid for fact in self.facts for uid in fact}


def find(database: Path, accounted_for: set[str]) -> Loss:
    """Compare every backup with what the database accounts for.

    What a backup let go, no older one can claim.
    """
    loss = Loss([], [])
    known = set(accounted_for)
    for path in backups.paths_newest_first(database):
        held = peek(path, holdings.of)
        if not held:
            continue
        lost = held.beyond(known)
        if lost:
            if not backups.is_sound(path):
                continue
            loss.facts.extend(lost.values())
            loss.backups.append(path)
        known |= held.accounted_for()
    return loss


def dismissed_in_backups(database: Path, lost: Loss) -> set[str]:
    """Return what the backups record as dismissed, except facts that came back and are `lost`."""
    return (
        side_tables.in_any(backups.paths_newest_first(database), side_tables.dismissed)
        - lost.identities
    )


def is_suspected(connection: sqlite3.Connection, database: Path) -> bool:
    """Tell whether the first or last fact of some backup is missing.

    It is cheap enough for every call.
    """
    samples = set()
    for name in side_files.backup_names(database):
        samples.update(_sample_of(name.path))
    return not all(holdings.accounts_for(connection, fact) for fact in samples)


def _sample_of(backup: Path) -> list[Identities]:
    signature = signature_of(backup)
    if signature and signature.has_settled():
        return _remembered_sample(backup, signature)
    return peek(backup, holdings.first_and_last) or []


@lru_cache(maxsize=200)
def _remembered_sample(backup: Path, _signature: Signature) -> list[Identities]:
    """Read a backup's sample once for each state of the file.

    A server asks about every backup at every write.
    """
    return peek(backup, holdings.first_and_last) or []
