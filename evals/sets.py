"""Finding and reading evaluation sets. docs/scoreboard.md gives the format."""

import json
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent / "data"
SHARED = Path(__file__).parents[2] / "shared"
OWN = ("devnotes", "devteams", "fieldteams")
PUBLIC = ("vetagenda", "faquad", "locomo-facts", "locomo-turns")

Json = dict[str, Any]


def read(path: Path) -> Json:
    return json.loads(path.read_bytes(), object_hook=_as_called)


def _as_called(item: Json) -> Json:
    """An item that has a `call` takes its words from there, since those are what the product is given."""
    names = {"text": "text", "query": "q", "keywords": "keywords"}
    return item | {names[key]: value for key, value in item.get("call", {}).items() if key in names}


def standard_paths() -> dict[str, Path]:
    """The project's own sets, and where the public ones are looked for."""
    return {name: DATA / f"{name}.json" for name in OWN} | {name: SHARED / "evals" / f"{name}.json" for name in PUBLIC}
