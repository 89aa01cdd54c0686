"""What checking cited files adds to a search."""

import subprocess
from pathlib import Path
from statistics import median

from evals.benchmark import timing
from evals.benchmark.timing import Row, milliseconds, ratio
from evals.pipe import COMMAND, Pipe

CITING, PLAIN = "quokka", "wombat"  # each is the subject of three facts, and the query that finds them


def measure(export: Path, folder: Path) -> Row:
    repository, database = folder / "citing", folder / "citing.db"
    timing.run("git", "init", repository)
    timing.run(COMMAND, "import", export, "--db", database)
    code = Path(__file__).read_text("utf-8") * 10
    serve = [COMMAND, "serve", "--db", database, "--project", "auto"]
    with Pipe(serve, cwd=repository, stderr=subprocess.DEVNULL) as server:
        server.handshake()
        for name, value in (("TIMEOUT", 30), ("RETRIES", 5), ("WORKERS", 8)):
            file = repository / f"{name.lower()}.py"
            file.write_text(f"{code}\n{name} = {value}\n", "utf-8")
            server.call("remember", text=f"The {CITING} has {name} at {value}.", files=[file.name])
            server.call("remember", text=f"The {PLAIN} has {name} at {value}.")

        times = {CITING: [], PLAIN: []}
        for _ in range(600):
            for query, taken in times.items():
                taken.append(milliseconds(server.call, "search", query=query))

        for file in repository.glob("*.py"):
            file.unlink()
        flags = {
            query: [each.get("stale") for each in server.call("search", query=query)["results"]] for query in times
        }
        if flags != {CITING: ["missing"] * 3, PLAIN: [None] * 3}:
            raise RuntimeError(f"the searches timed were not of three checked and three plain facts: {flags}")
    name = "Search whose three results cite files, over one whose results cite none"
    return name, ratio(median(times[CITING]), median(times[PLAIN]))
