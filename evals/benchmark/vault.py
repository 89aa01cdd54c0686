"""The server on a generated vault that costs what a real one does: small notes, dense with links and badges."""

import os
import random
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from evals.benchmark import corpus, timing
from evals.benchmark.timing import Row, milliseconds, ratio
from evals.pipe import COMMAND, Pipe

BADGES = ("downloads", "v/release", "last-commit")


def generate(root: Path, count: int) -> list[str]:
    chance, sentences = random.Random(4), iter(corpus.sentences(count * 12, seed=4))
    words = sorted({word.lower() for text in corpus.sentences(5_000) for word in text.split() if word.isalpha()})
    names = [f"{'-'.join(chance.sample(words, 2))}-{number}" for number in range(count)]

    def link() -> str:
        name = names[int(count * chance.random() ** 3)]  # a few notes are linked from everywhere
        return chance.choice([f"[[{name}]]", f"[[{name}|{chance.choice(words)}]]", f"[[{name}#Links]]"])

    paths = []
    for number, name in enumerate(names):
        author = f"{chance.choice(words)}{chance.randrange(1000)}"
        site = f"https://example.com/{author}/{name}"
        parts = [
            f"---\nid: {chance.getrandbits(48):x}\naliases:\n- {name.replace('-', ' ').title()}\n"
            f"tags:\n- topic{number % 40}\n- area/{number % 7}\nauthor: {author}\npublish: true\n---",
            f"# {chance.choice('📦🔌🎨')} {name}",
            "\n".join(
                f"![{kind}](https://example.org/{kind}/{author}/{name}?style=flat)" for kind in BADGES[: number % 4]
            ),
            "%% Written by a script. Edit below this line. %%",
            f"Source: [{author}/{name}]({site})\nBy: {link()}\n\n> [!info]\n> {next(sentences)}",
        ]
        for _ in range(chance.randint(1, 3)):
            parts.append("## " + " ".join(next(sentences).split()[:3]))
            parts.append(f"{next(sentences)} See {link()}. <!-- `value_{number}` -->")
            parts.append("\n".join(f"- {link()}: {' '.join(chance.sample(words, 3))}" for _ in range(7)))
        if chance.random() < 0.25:
            parts.append(chance.choice(["{0}\nrun()\n{0}"] * 5 + ["> {0}\n> run()\n> {0}"]).format("```"))
        parts.append(f'<a href="{site}/blob/main/{name}.md" title="Edit">Edit</a>')
        path = root / f"Area {number % 7}" / f"Shelf {number // 200}" / f"{name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n\n".join(parts) + "\n", "utf-8")
        paths.append(str(path))
    return paths


def measure(size: int, folder: Path) -> Iterator[Row]:
    paths, questions = generate(folder / "vault", size), corpus.questions(200)
    serve = [COMMAND, "serve", "--db", folder / "memory.db", "--vault", folder / "vault"]
    yield "Size of the vault", f"{sum(map(os.path.getsize, paths)) / 1e6:.1f} MB"
    os.environ["XDG_CACHE_HOME"] = str(cache := folder / "cache")

    def three_starts() -> tuple[float, ...]:
        shutil.rmtree(cache, ignore_errors=True)
        handshake, first = timing.start_up(serve, "vault_search", questions[1])
        second = timing.start_up(serve, "vault_search", questions[1])[1]
        with open(paths[-1], "a", encoding="utf-8") as file:
            file.write("One more line.\n")
        return handshake, first, second, timing.start_up(serve, "vault_search", questions[1])[1]

    empty, handshake, first, second, edited_start = timing.against_empty_start(three_starts, 5)
    yield "Floor: the empty server's start-up", f"{empty:.0f} ms"
    yield "Spawn to handshake", ratio(handshake, empty)
    yield "Spawn to the first answer, on the very first start", ratio(first, empty)
    yield "The same, on a second start", ratio(second, empty)
    yield "The same, after a note has changed", ratio(edited_start, empty)
    yield "Size of the cache", f"{sum(file.stat().st_size for file in cache.rglob('*') if file.is_file()) / 1e6:.1f} MB"
    shutil.rmtree(cache, ignore_errors=True)
    yield from _first_load(serve, questions)

    def stat_every_note() -> None:
        for path in paths:
            os.stat(path)

    with timing.start(timing.EMPTY_SERVER) as floor, timing.start(serve) as server:
        floor.handshake()
        server.handshake()
        server.call("vault_search", query=questions[0])
        rounds = [
            (milliseconds(stat_every_note), milliseconds(server.call, "vault_search", query=each)) for each in questions
        ]
        stats, searches = map(median, zip(*rounds, strict=True))
        yield "Floor: a bare `stat` of every note", f"{stats:.2f} ms"
        yield "Search with nothing changed, median", ratio(searches, stats)
        edited = []
        for path, question in zip(paths[:20], questions, strict=False):
            with open(path, "a", encoding="utf-8") as file:
                file.write("One more line.\n")
            edited.append(milliseconds(server.call, "vault_search", query=question))
        yield "Search after one note has changed, median", ratio(median(edited), stats)
        yield "Memory above the empty server, on a second start", _memory(server, floor)


def _first_load(serve: list[object], questions: list[str]) -> Iterator[Row]:
    with timing.start(timing.EMPTY_SERVER) as floor, timing.start(serve) as server:
        floor.handshake()
        server.handshake()
        server.call("remember", text="The kiln is fired on Mondays.")

        def fact_searches() -> float:
            times = []
            for _ in range(40):
                time.sleep(0.02)
                times.append(milliseconds(server.call, "search", query="kiln"))
            return median(times)

        loading = fact_searches()
        server.call("vault_search", query=questions[0])
        yield "A search of facts while the vault loads, over one after it has", ratio(loading, fact_searches())
        yield "Memory above the empty server, on the very first start", _memory(server, floor)


def _memory(server: Pipe, floor: Pipe) -> str:
    return f"{timing.megabytes(server) - timing.megabytes(floor):.0f} MB"
