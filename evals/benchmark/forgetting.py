"""`forget` with a full set of backups, each of which it must clean."""

import shutil
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from evals.benchmark.timing import Row, milliseconds, ratio
from mini_tars.config import Choice, Settings
from mini_tars.service import Service
from mini_tars.storage import backups
from mini_tars.store import Store


def measure(database: Path, folder: Path) -> Iterator[Row]:
    copy = folder / "forgetting" / "memory.db"
    copy.parent.mkdir()
    shutil.copyfile(database, copy)
    with Store(copy) as store:
        service = Service(store, settings=Settings({"backups": Choice("0", "benchmark")}))
        alone = milliseconds(service.forget, 1)
        yield "`forget`, with no backups", f"{alone:.0f} ms"
        days = [date(2026, 1, 4) + timedelta(7 * week) for week in range(backups.KEPT_WEEKS + backups.KEPT_DAYS)]
        taken = [milliseconds(store.backups.take, day) for day in days]
        yield "Taking a backup, median", f"{median(taken):.0f} ms"
        yield (
            f"`forget`, with {len(backups.paths_newest_first(copy))} backups",
            ratio(milliseconds(service.forget, 2), alone),
        )
