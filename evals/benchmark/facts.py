"""The fact server at one size, and the engines that it is compared with."""

import itertools
import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median

import tantivy

from evals.baseline import Fts5
from evals.benchmark import citations, corpus, forgetting, timing
from evals.benchmark.timing import Row, milliseconds, p95, ratio
from evals.pipe import COMMAND, Pipe
from mini_tars.service import Service
from mini_tars.store import Store

SEARCHES = 600
WRITES = 100


def measure(size: int, folder: Path, old_command: str | None) -> Iterator[Row]:
    export, source, database = corpus.export(size), folder / "facts.json", folder / "memory.db"
    source.write_text(json.dumps(corpus.with_keywords(export)), "utf-8")
    serve = [COMMAND, "serve", "--db", database, "--project", "*"]  # or it would see only this repository's
    questions = corpus.questions(SEARCHES)

    for name, file in (("import", source), ("export", folder / "out.json")):
        taken = timing.run(COMMAND, name, file, "--db", database)
        yield f"`{name}`, whole command", f"{taken:.0f} ms ({taken * 1000 / size:.0f} µs a fact)"
    empty, handshake, answer = timing.against_empty_start(lambda: timing.start_up(serve, query=questions[1]))
    yield "Floor: the empty server's start-up", f"{empty:.0f} ms"
    yield "Spawn to handshake", ratio(handshake, empty)
    yield "Spawn to the first search's answer", ratio(answer, empty)
    yield from _calls(serve, folder, questions)
    yield from forgetting.measure(database, folder)
    yield from _in_process(database, [fact["text"] for fact in export["facts"]], questions)
    yield citations.measure(source, folder)
    if old_command:
        source.write_text(json.dumps(export), "utf-8")
        yield from _old_release(old_command, source, folder / "old.db", questions)


def _calls(serve: list[object], folder: Path, questions: list[str]) -> Iterator[Row]:
    with timing.start(timing.EMPTY_SERVER) as empty, timing.start(serve) as server, timing.start(serve) as other:
        for each in (empty, server, other):
            each.handshake()
            each.call("search", query=questions[0])
        if not any(server.call("search", query=question)["results"] for question in questions[:10]):
            raise RuntimeError("the server timed sees no facts")
        projects = itertools.cycle(corpus.PROJECTS)
        keywords = itertools.cycle(list(itertools.islice(corpus.keywords(6), SEARCHES)))
        modes = {
            "Search": dict,
            "Search with keywords": lambda: {"keywords": next(keywords)[:8]},
            "Search in one project": lambda: {"project": next(projects)},
            "Search with history": lambda: {"include_superseded": True},
        }
        floors, times = [], {mode: [] for mode in modes}
        for mode, options in modes.items():
            # In alternating runs: both meet the same noise, and neither is timed with the other's work in its caches.
            for run in (questions[at : at + 50] for at in range(0, len(questions), 50)):
                floors += [milliseconds(empty.call, "search", query=question) for question in run]
                times[mode] += [milliseconds(server.call, "search", query=question, **options()) for question in run]
        floor = median(floors)
        yield "Floor: an empty tool call, median", f"{floor:.2f} ms"
        for mode, taken in times.items():
            yield f"{mode}, median", ratio(median(taken), floor)
            yield f"{mode}, p95", ratio(p95(taken), floor)

        texts, commits, writes = iter(corpus.sentences(2 * WRITES, seed=3)), [], []
        with closing(sqlite3.connect(folder / "bare.db", isolation_level=None)) as bare:
            bare.execute("PRAGMA synchronous = EXTRA")
            bare.execute("CREATE TABLE facts (text)")
            for writer, name in ((server, "this"), (other, "another")):
                after, idle, last = [], [], None
                for number, question in enumerate(questions[:WRITES]):
                    text, replaced = next(texts), {"supersedes": last} if number % 4 == 3 else {}
                    commits.append(milliseconds(bare.execute, "INSERT INTO facts VALUES (?)", (text,)))
                    writes.append(milliseconds(writer.call, "remember", text=text, keywords=next(keywords), **replaced))
                    after.append(milliseconds(server.call, "search", query=question))
                    last = writer.call("list_recent", limit=1)["results"][0]["id"]
                    idle += [milliseconds(empty.call, "search", query=question) for _ in range(5)]
                yield f"First search after a write by {name} process, median", ratio(median(after), median(idle))
        yield _after_an_edit(server, empty, folder / "memory.db", questions[:WRITES])
        yield "Floor: a bare durable commit, median", f"{median(commits):.2f} ms"
        yield "`remember`, median above both floors", f"{median(writes) - median(commits) - floor:+.2f} ms"
        yield "Memory above the empty server", f"{timing.megabytes(server) - timing.megabytes(empty):.0f} MB"


def _after_an_edit(server: Pipe, empty: Pipe, database: Path, questions: list[str]) -> Row:
    after, idle = [], []
    with closing(sqlite3.connect(database, isolation_level=None)) as editor:
        for number, (question, text) in enumerate(
            zip(questions, corpus.sentences(len(questions), seed=4), strict=True)
        ):
            editor.execute("UPDATE facts SET text = ? WHERE id = ?", (text, 1 + 37 * number))
            after.append(milliseconds(server.call, "search", query=question))
            idle += [milliseconds(empty.call, "search", query=question) for _ in range(5)]
    return "First search after an edit by another process, median", ratio(median(after), median(idle))


def _spread(times: list[float]) -> str:
    return f"{median(times):.2f} / {p95(times):.2f} ms"


def _in_process(database: Path, texts: list[str], questions: list[str]) -> Iterator[Row]:
    with Store(database) as store:
        service = Service(store)
        service.reads.warm_up()
        yield "In process, median / p95: mini-tars", _spread([milliseconds(service.search, each) for each in questions])
    with closing(Fts5(texts)) as fts5:
        yield "In process: SQLite FTS5", _spread([milliseconds(fts5.search, each, 3) for each in questions[:100]])

    index = tantivy.Index(tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="en_stem").build())
    writer = index.writer()
    for text in texts:
        writer.add_document(tantivy.Document(text=text))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()

    def search(question: str) -> None:
        searcher.search(index.parse_query(" ".join(re.findall(r"\w+", question.lower())), ["text"]), 3, count=False)

    yield "In process: tantivy", _spread([milliseconds(search, each) for each in questions])


def _old_release(command: str, source: Path, database: Path, questions: list[str]) -> Iterator[Row]:
    timing.run(command, "import", source, "--db", database)
    serve = [command, "serve", "--db", database]
    yield "0.0.1: spawn to the first search's answer", f"{timing.start_up(serve, query=questions[1])[1]:.0f} ms"
    with timing.start(serve) as server:
        server.handshake()
        server.call("search", query=questions[0])
        times = [milliseconds(server.call, "search", query=question) for question in questions[:100]]
        yield "0.0.1: search, median / p95", _spread(times)
        server.call("remember", text="One more fact.")
        yield "0.0.1: first search after a write", f"{milliseconds(server.call, 'search', query=questions[1]):.0f} ms"
