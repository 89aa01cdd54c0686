"""The check of cited files, on this repository's own history: facts saved at an early commit, read at later ones."""

import io
import json
import subprocess
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

from evals.tables import table
from mini_tars.facts.staleness import Checkout

ROOT = Path(__file__).parents[1]
DATA = json.loads((ROOT / "evals/data/citations.json").read_text("utf-8"))
SKIPPED = "Skipped, since their commits are not in this clone: stale facts"


class Outcome(NamedTuple):
    """The texts of the facts, by their label and by what the check said."""

    right_flags: list[str]
    misses: list[str]
    false_flags: list[str]
    left_alone: list[str]


def at_hand() -> bool:
    try:
        for commit in (DATA["saved_at"], *DATA["read_at"]):
            _git("cat-file", "-e", commit)
    except (OSError, subprocess.CalledProcessError):
        return False
    return True


def outcomes() -> dict[str, Outcome]:
    with tempfile.TemporaryDirectory() as folder:
        early = _checkout(DATA["saved_at"], folder)
        texts = [fact["text"] for fact in DATA["facts"]]
        seen = {text: {path: early.held(text, path) for path in early.paths_in(text)} for text in texts}
        measured = {}
        for at, commit in enumerate(DATA["read_at"]):
            late, outcome = _checkout(commit, folder), Outcome([], [], [], [])
            for fact in DATA["facts"]:
                flagged = late.check(seen[fact["text"]])
                if fact["holds"][at]:
                    (outcome.false_flags if flagged else outcome.left_alone).append(fact["text"])
                else:
                    (outcome.right_flags if flagged else outcome.misses).append(fact["text"])
            measured[commit[:7]] = outcome
        return measured


def report() -> str:
    if not at_hand():
        return SKIPPED + "\n"
    rows = []
    for commit, outcome in outcomes().items():
        right, missed, false, alone = map(len, outcome)
        rows.append([commit, right + missed, right, missed, false + alone, false])
    return table(["Read at", "No longer hold", "Right flags", "Misses", "Still hold", "False flags"], rows)


def _git(*arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], cwd=ROOT, check=True, capture_output=True).stdout


def _checkout(commit: str, folder: str) -> Checkout:
    with zipfile.ZipFile(io.BytesIO(_git("archive", "--format=zip", "-0", commit))) as archive:
        archive.extractall(Path(folder, commit))
    return Checkout(Path(folder, commit))
