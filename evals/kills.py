"""Kill processes that write, back up and restore, then count the acknowledged writes that were lost.

python -m evals.kills [--kills 1000] [--writers 16]. Linux only: the processes are forks of this one.
"""

import argparse
import itertools
import json
import os
import random
import signal
import sqlite3
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from datetime import date
from pathlib import Path

from mini_tars.errors import DomainError
from mini_tars.service import Service
from mini_tars.storage import backups, restore
from mini_tars.store import Store

Tell = Callable[[str], None]
_MOST_SECONDS_BETWEEN_KILLS = 0.1
_SHARE_OF_WRITERS = 0.8  # of the kills; the rest hit the processes that back up and restore


def _write(database: Path, tell: Tell) -> None:
    while True:
        with Store(database) as store:
            service = Service(store)
            for _ in range(3):
                text = f"Marker {random.getrandbits(60)}"
                tell(f"wrote {service.remember(text)} {text}")
                time.sleep(random.uniform(0, 0.3))
            tell("began backup")  # the one that follows its writes, as it closes
        tell("ended backup")


def _back_up(database: Path, tell: Tell) -> None:
    with Store(database) as store:
        while True:
            tell("began backup")
            store.backups.take(date.today())
            tell("ended backup")
            time.sleep(random.uniform(0, 0.2))


def _restore(database: Path, tell: Tell) -> None:
    while True:
        with Store(database) as store:
            backup = store.backups.take(date.today(), rotate=False).path
        tell("began restore")
        try:
            outcome = restore.restore_database(database, backup, date.today())
        except DomainError:
            if backup.exists():
                raise
            outcome = None  # another process has rotated it out
        tell("ended restore")
        if outcome and outcome.was_damaged:
            tell("failed on a damaged database")
        time.sleep(random.uniform(0, 0.5))


def _start(job: Callable[[Path, Tell], None], database: Path, log: int) -> int:
    if child := os.fork():
        return child

    def tell(line: str) -> None:
        os.write(log, f"{os.getpid()} {line}\n".encode())

    try:
        job(database, tell)
    except BaseException:
        traceback.print_exc()
        tell("failed with an error")
    os._exit(1)


def _kill(child: int) -> None:
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)


def _storm(database: Path, log: int, kills: int, writers: int) -> list[int]:
    """Returns the processes that were killed at random."""
    chance, killed = random.Random(1), []
    jobs = [*[_write] * writers, _back_up, _restore]
    running: dict[int, int] = {}
    try:
        for place, job in enumerate(jobs):
            running[place] = _start(job, database, log)
        for _ in range(kills):
            time.sleep(chance.uniform(0, _MOST_SECONDS_BETWEEN_KILLS))
            place = chance.randrange(writers) if chance.random() < _SHARE_OF_WRITERS else writers + chance.randrange(2)
            killed.append(running.pop(place))
            _kill(killed[-1])
            running[place] = _start(jobs[place], database, log)
    finally:
        for child in running.values():
            _kill(child)
    return killed


def _held(path: Path) -> set[str]:
    with closing(sqlite3.connect(path)) as connection:
        return {f"{fact_id} {text}" for fact_id, text in connection.execute("SELECT id, text FROM facts")}


def _is_healthy(path: Path) -> bool:
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def count(database: Path, lines: list[str], killed: list[int]) -> dict[str, int]:
    """`lines` are what the processes told: each is a process id, a verb and its object."""
    events = [line.split(" ", 2) for line in lines]
    written = {what for _, verb, what in events if verb == "wrote"}
    last_words = {int(process): f"{verb} {what}" for process, verb, what in events}
    interrupted = Counter(last_words.get(process) for process in killed)
    ended = Counter(what for _, verb, what in events if verb == "ended")
    asides = list(database.parent.glob(f"{database.name}.aside-*[0-9]"))
    missing = written - _held(database)
    lost = missing.difference(itertools.chain.from_iterable(map(_held, asides)))
    copies = [backup.path for backup in backups.check_all(database)]
    return {
        "kills": len(killed),
        "kills_in_a_backup": interrupted["began backup"],
        "kills_in_a_restore": interrupted["began restore"],
        "backups": ended["backup"],
        "restores": ended["restore"],
        "acknowledged": len(written),
        "rolled_back_and_set_aside": len(missing - lost),
        "lost": len(lost),
        "ids_reused": len(written) - len({each.split()[0] for each in written}),
        "damaged_files": sum(not _is_healthy(path) for path in [database, *copies, *asides]),
        "errors": sum(verb == "failed" for _, verb, _ in events),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--writers", type=int, default=16)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        database, log = Path(folder, "memory.db"), Path(folder, "log")
        with Store(database) as store:
            Service(store).remember("The first fact")
            store.backups.take(date.today())
        with log.open("ab") as file:
            killed = _storm(database, file.fileno(), arguments.kills, arguments.writers)
        print(json.dumps(count(database, log.read_text().splitlines(), killed), indent=2))


if __name__ == "__main__":
    main()
