"""The server on a generated vault: 3 kB a note, with frontmatter, links, lists and code."""

import os
import random
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from evals.benchmark import corpus, timing
from evals.benchmark.timing import Row, milliseconds, ratio
from evals.pipe import COMMAND

NOTE_BYTES = 3_000


def generate(root: Path, count: int) -> list[str]:
    chance, sentences = random.Random(4), iter(corpus.sentences(count * 40, seed=4))
    paths = []
    for number in range(count):
        parts = [
            f"---\ntipo: wiki\ntags: [topic{number % 40}, area{number % 7}]\ncriado: 2026-01-01\n---\n# Note {number}"
        ]
        while sum(map(len, parts)) < NOTE_BYTES - 300:
            parts.append("## " + " ".join(next(sentences).split()[:4]))
            parts.append(" ".join(next(sentences) for _ in range(3)) + f" See [[note-{chance.randrange(count)}]].")
            parts.append(f"- {next(sentences)}\n- `value_{number}` in [[note-{chance.randrange(count)}|another]]")
            if chance.random() < 0.25:
                parts.append(chance.choice(["{0}\nrun()\n{0}"] * 5 + ["> {0}\n> run()\n> {0}"]).format("```"))
        path = root / "02-wiki" / f"area{number // 100}" / f"note-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n\n".join(parts) + "\n", "utf-8")
        paths.append(str(path))
    return paths


def measure(size: int, folder: Path) -> Iterator[Row]:
    paths, questions = generate(folder / "vault", size), corpus.questions(200)
    serve = [COMMAND, "serve", "--db", folder / "memory.db", "--vault", folder / "vault"]
    yield "Size of the vault", f"{sum(map(os.path.getsize, paths)) / 1e6:.1f} MB"
    empty, handshake, answer = timing.against_empty_start(
        lambda: timing.start_up(serve, "vault_search", questions[1]), 5
    )
    yield "Floor: the empty server's start-up", f"{empty:.0f} ms"
    yield "Spawn to handshake", ratio(handshake, empty)
    yield "Spawn to the first answer", ratio(answer, empty)
    yield "Of that, after the handshake", f"{(answer - handshake) / size:.2f} ms a note"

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
        yield "Memory above the empty server", f"{timing.megabytes(server) - timing.megabytes(floor):.0f} MB"
