"""`remember` at the shell and in a server, against an earlier release, in a repository with a month of backups."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from evals.benchmark import corpus, timing
from evals.benchmark.timing import Row, milliseconds, ratio
from evals.pipe import COMMAND, Pipe

FACTS, COMMANDS, CALLS = 5_000, 15, 300


def measure(folder: Path, earlier: str) -> Iterator[Row]:
    repository = folder / "shop"
    timing.run("git", "init", repository)
    timing.run("git", "-C", repository, "remote", "add", "origin", "https://example.com/acme/shop.git")
    export = corpus.with_keywords(corpus.export(FACTS))
    for fact in export["facts"]:
        fact["project"] = repository.name
    (folder / "facts.json").write_text(json.dumps(export), "utf-8")
    flags = {
        command: ["--project", "auto", "--db", _database(command, folder / name, folder / "facts.json")]
        for name, command in (("earlier", earlier), ("this", COMMAND))
    }
    texts = iter(corpus.sentences(COMMANDS + CALLS, seed=5))

    rounds = []
    for _ in range(COMMANDS):
        text = next(texts)
        rounds.append([timing.run(each, "remember", *flags[each], "--", text, cwd=repository) for each in flags])
    before, now = map(median, zip(*rounds, strict=True))
    yield "At the shell, over the earlier release", f"{ratio(now, before)}, {now - before:+.0f} ms"

    with ExitStack() as stack:
        servers = [stack.enter_context(Pipe([each, "serve", *flags[each]], cwd=repository)) for each in flags]
        for server in servers:
            server.handshake()
            server.call("search", query="warm")
        rounds = [[milliseconds(server.call, "remember", text=text) for server in servers] for text in texts]
    before, now = map(median, zip(*rounds, strict=True))
    yield "In a server, over the earlier release", ratio(now, before)


def _database(command: str, folder: Path, export: Path) -> Path:
    database = folder / "memory.db"
    timing.run(command, "import", export, "--db", database)
    [backup] = folder.glob("*.bak-*")
    for days_ago in [*range(1, 7), *range(7, 35, 7)]:
        (folder / f"memory.db.bak-{date.today() - timedelta(days_ago + 1)}").write_bytes(backup.read_bytes())
    return database
