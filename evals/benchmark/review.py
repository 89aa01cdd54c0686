"""`mini-tars review` of every project, from inside the repository of one."""

import json
from collections.abc import Iterator
from pathlib import Path

from evals.benchmark import corpus, timing
from evals.benchmark.timing import Row, ratio
from evals.pipe import COMMAND


def measure(size: int, folder: Path) -> Iterator[Row]:
    source, database, here = folder / "review.json", folder / "review.db", folder / "review" / corpus.PROJECTS[0]
    source.write_text(json.dumps(corpus.with_keywords(corpus.export(size))), "utf-8")
    timing.run(COMMAND, "import", source, "--db", database)
    timing.run("git", "init", here)
    empty, taken = timing.against_empty_start(
        lambda: (timing.run(COMMAND, "review", "--db", database, "--project", "*", cwd=here),), 3
    )
    yield "`review`, whole command", ratio(taken, empty)
