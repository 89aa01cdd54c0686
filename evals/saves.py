"""Edit a note while another process keeps saving it in place, then count the lines that were lost.

python -m evals.saves [--edits 1000]
"""

import argparse
import multiprocessing
import random
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from evals.pipe import COMMAND, Pipe
from evals.tables import table

ORIGINAL = [f"Line {number} of the plan." for number in range(200)]


class Outcome(NamedTuple):
    edits: int
    refused: int
    original_lost: int
    ours_lost: int  # the other program read the note before an edit, and saved it after
    saves: int
    theirs_lost: int  # it opened the note between our last check and our rename


def measure(folder: Path, edits: int, *, with_git: bool) -> Outcome:
    (note := folder / "vault" / "a.md").parent.mkdir()
    note.write_text("\n".join([*ORIGINAL, "theirs 0", ""]))
    if with_git:
        for command in ("init -q", "config user.name Test", "config user.email test@example.com"):
            subprocess.run(["git", *command.split()], cwd=note.parent, check=True)
    processes = multiprocessing.get_context("spawn")
    stop, counts = processes.Event(), processes.SimpleQueue()
    made = refused = 0
    with Pipe([COMMAND, "serve", "--vault", note.parent, "--db", folder / "memory.db"]) as server:
        server.handshake()
        (saver := processes.Process(target=_keep_saving, args=(note, stop, counts), daemon=True)).start()
        while saver.is_alive() and "theirs 0" in note.read_text():
            time.sleep(0.01)
        while made < edits and refused < edits:
            try:
                server.call("vault_edit_note", path="a.md", append=f"ours {made}")
                made += 1
            except RuntimeError:
                refused += 1
        stop.set()
        saver.join()
    if saver.exitcode:
        raise RuntimeError("the other program failed")
    lines = set(note.read_text().splitlines())
    ours_lost = sum(f"ours {number}" not in lines for number in range(made))
    return Outcome(made, refused, len(set(ORIGINAL) - lines), ours_lost, *counts.get())


def _keep_saving(note: Path, stop, counts) -> None:
    """Every 10 to 50 ms, renumber one line and write the whole note in two slow halves."""
    rng, saves, lost = random.Random(1), 0, 0
    while not stop.is_set():
        before, _, after = note.read_text().partition("theirs ")
        number, _, after = after.partition("\n")
        lost += number != str(saves)
        saves += 1
        text = f"{before}theirs {saves}\n{after}"
        with note.open("w") as file:
            for half in (text[:2000], text[2000:]):
                time.sleep(rng.uniform(0, 0.003))
                file.write(half)
                file.flush()
        time.sleep(rng.uniform(0.01, 0.05))
    counts.put((saves, lost))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=1000)
    edits, rows = parser.parse_args().edits, []
    for with_git in (False, True):
        with tempfile.TemporaryDirectory() as folder:
            rows.append(["yes" if with_git else "no", *measure(Path(folder), edits, with_git=with_git)])
    headings = ["Git", "Our edits", "Refused", "Original lines lost", "Ours overwritten", "Its saves", "Its lines lost"]
    print(table(headings, rows))


if __name__ == "__main__":
    main()
