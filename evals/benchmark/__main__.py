"""Drive the installed server over stdio, and print the tables of docs/benchmark.md."""

import argparse
import os
import platform
import sqlite3
import tempfile
from pathlib import Path

from evals.benchmark import facts, hooks, learning, review, vault, writes
from evals.tables import table


def columns(unit: str, sizes: list[int], measure) -> str:
    results = []
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            results.append(dict(measure(size, Path(folder))))
    rows = [[name, *(result.get(name, "–") for result in results)] for name in results[0]]
    return table(["Measure", *(f"{size:,} {unit}" for size in sizes)], rows)


def measure_facts(size: int, folder: Path):
    yield from facts.measure(size, folder, arguments.old)
    yield from review.measure(size, folder)


parser = argparse.ArgumentParser(prog="python -m evals.benchmark", description=__doc__)
parser.add_argument("--facts", nargs="*", type=int, default=[5_000, 50_000], help="sizes to measure")
parser.add_argument("--notes", nargs="*", type=int, default=[650, 6_500], help="vault sizes to measure")
parser.add_argument("--no-hooks", action="store_true", help="leave the hooks out")
parser.add_argument("--no-learn", action="store_true", help="leave out `learn`, which needs 1 GB of disk")
parser.add_argument("--old", metavar="COMMAND", help="mini-tars 0.0.1, installed in an environment of its own")
parser.add_argument("--earlier", metavar="COMMAND", help="mini-tars 0.3.0, likewise, to compare `remember` with")
arguments = parser.parse_args()
for variable in [name for name in os.environ if name.startswith(("MINI_TARS_", "VAULT_", "CLAUDE_"))]:
    del os.environ[variable]
print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores", end=", ")
print(f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}\n")
if arguments.facts:
    print(columns("facts", arguments.facts, measure_facts))
if not arguments.no_hooks:
    with tempfile.TemporaryDirectory() as folder:
        print(table(["At 5,000 facts", "With a server", "With none"], list(hooks.measure(Path(folder)))))
if not arguments.no_learn:
    with tempfile.TemporaryDirectory() as folder:
        print(table(["`learn`", "1 GB of transcripts"], list(learning.measure(Path(folder)))))
if arguments.earlier:
    with tempfile.TemporaryDirectory() as folder:
        print(table(["`remember`", "5,000 facts"], list(map(list, writes.measure(Path(folder), arguments.earlier)))))
if arguments.notes:
    print(columns("notes", arguments.notes, vault.measure))
