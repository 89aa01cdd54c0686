"""The check of cited files, on this repository's own history: facts saved at an early commit, read at later ones."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from evals.tables import table
from mini_tars.common import folders, git, repositories
from mini_tars.config import Choice, Settings
from mini_tars.facts.repository import CurrentRepository
from mini_tars.service import Service
from mini_tars.store import Store

ROOT = Path(__file__).parents[1]
SETS = [
    json.loads((ROOT / "evals/data" / name).read_text("utf-8")) for name in ("citations.json", "citations-moved.json")
]
SKIPPED = "Skipped, since this clone lacks their commits or is shallow: stale facts"


class Outcome(NamedTuple):
    """The texts of the facts, by their label and by whether they were served as `stale`."""

    right_flags: list[str]
    misses: list[str]
    false_flags: list[str]
    left_alone: list[str]
    moved: list[str]  # those that still hold, flagged or not, in a file with a new path


def at_hand() -> bool:
    """Tell whether this clone has the sets' commits, and the whole history without which no rename is followed."""
    commits = [commit for each in SETS for commit in (each["saved_at"], *each["read_at"])]
    is_whole = git.run(ROOT, "rev-parse", "--is-shallow-repository").output.strip() == "false"
    return is_whole and all(git.run(ROOT, "cat-file", "-e", commit).status == 0 for commit in commits)


def outcomes() -> dict[tuple[str, str], Outcome]:
    """Return the outcome of each reading, by the commits at which its facts were saved and read."""
    return {(each["saved_at"][:7], commit[:7]): outcome for each in SETS for commit, outcome in _readings(each)}


def report() -> str:
    if not at_hand():
        return SKIPPED + "\n"
    rows = []
    for commits, outcome in outcomes().items():
        right, missed, false, alone, moved = map(len, outcome)
        rows.append([*commits, right + missed, right, missed, false + alone, moved, false])
    counts = ["No longer hold", "Right flags", "Misses", "Still hold", "Of which moved", "False flags"]
    return table(["Saved at", "Read at", *counts], rows)


def _readings(collection: dict) -> list[tuple[str, Outcome]]:
    """Save a set's facts in a temporary clone, and read them at each later commit."""
    readings = []
    with tempfile.TemporaryDirectory() as name, mock.patch.object(folders, "cache", lambda: Path(name, "cache")):
        clone = Path(name).resolve() / "clone"
        _git(clone.parent, "clone", "--shared", "--no-checkout", str(ROOT), clone.name)
        with _service_at(clone, collection["saved_at"]) as service:
            ids = [service.remember(fact["text"]) for fact in collection["facts"]]
        for at, commit in enumerate(collection["read_at"]):
            with _service_at(clone, commit) as service:
                stale = {fact.id: fact.stale for fact in service.reads.timeline(None)}
            outcome = Outcome([], [], [], [], [])
            for fact_id, fact in zip(ids, collection["facts"], strict=True):
                if fact["holds"][at]:
                    (outcome.false_flags if stale[fact_id] else outcome.left_alone).append(fact["text"])
                else:
                    (outcome.right_flags if stale[fact_id] else outcome.misses).append(fact["text"])
                if fact["holds"][at] == "moved":
                    outcome.moved.append(fact["text"])
            readings.append((commit, outcome))
    return readings


@contextmanager
def _service_at(clone: Path, commit: str) -> Iterator[Service]:
    """Check out a commit, and open the memory beside the clone as a new session there would."""
    _git(clone, "checkout", "--detach", commit)
    with Store(clone.with_name("memory.db")) as store:
        repository = CurrentRepository(store, lambda: repositories.around(clone), gives_project=True)
        yield Service(store, settings=Settings({"backups": Choice("off", "--backups")}), repository=repository)


def _git(folder: Path, *arguments: str) -> None:
    if (result := git.run(folder, *arguments, seconds=120)).status != 0:
        raise RuntimeError(f"git {arguments[0]} failed: {result.complaint}")
