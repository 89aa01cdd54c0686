"""Telling by its content whether a file is an export or another program's memory, and reading it as
that.
"""

import sys
from collections.abc import Callable
from functools import cached_property
from typing import Any

from mini_tars.common.paths import expand
from mini_tars.common.text import decode, to_json
from mini_tars.facts.draft import Batch
from mini_tars.messages import phrases, refused
from mini_tars.models import Snapshot
from mini_tars.transfer import export_format, input_files, knowledge_graph, mindflow
from mini_tars.transfer.collector import Collector


class Source:
    """A file, or `-` for standard input. It is read only as far as a format asks."""

    def __init__(self, name: str) -> None:
        self.name, self.path, self.is_piped = name, expand(name), name == "-"

    @cached_property
    def data(self) -> bytes:
        if self.is_piped:
            return input_files.read_limited(sys.stdin.buffer, input_files.MAX_IMPORT_BYTES)
        # /dev/fd/N resolves to no real path
        with open(self.path if self.path.exists() else self.name, "rb") as file:
            return input_files.read_limited(file, input_files.MAX_IMPORT_BYTES)

    @cached_property
    def start(self) -> str:
        """Enough of the text to tell its format by."""
        return decode(self.data[: 2**20], "replace")

    @cached_property
    def document(self) -> Any:
        return input_files.parse_export(self.data)


def _mindflow(source: Source, collector: Collector) -> Batch | None:
    if not source.data.startswith(input_files.SQLITE_HEADER):
        return None
    if source.is_piped or not source.path.is_file():
        raise refused(
            "invalid_export_file", "A database cannot be read from a pipe. Give its path."
        )
    input_files.refuse_past(input_files.MAX_OTHER_BYTES, len(source.data))
    return mindflow.read(source.path, collector)


def _graph_lines(source: Source, collector: Collector) -> Batch | None:
    if not knowledge_graph.recognises(source.start):
        return None
    input_files.refuse_past(input_files.MAX_OTHER_BYTES, len(source.data))
    return knowledge_graph.read(decode(source.data, "replace"), collector)


def _graph_document(source: Source, collector: Collector) -> Batch | None:
    """Read the same records from an array, or from one object as `entities` and `relations`."""
    if source.start.lstrip().startswith(("```", "~~~")):
        raise refused(
            "invalid_export_file",
            "The file is wrapped in a Markdown code fence. Delete its first and last lines (```), "
            "and import it again.",
        )
    if not source.start.lstrip().startswith(("{", "[")) and source.start.strip():
        raise refused(
            "invalid_export_file",
            "This is no format that mini-tars imports. It takes its own exports, rule files "
            "(CLAUDE.md, AGENTS.md, GEMINI.md, .mdc, .cursorrules, Copilot's and Cline's), other "
            "Markdown files, server-memory's JSON and mindflow's database.",
        )
    records = source.document
    if isinstance(records, dict):
        records = [
            record
            for key in ("entities", "relations")
            if isinstance(records.get(key), list)
            for record in records[key]
        ]
    lines = "\n".join(map(to_json, records)) if isinstance(records, list) else ""
    return knowledge_graph.read(lines, collector) if knowledge_graph.recognises(lines) else None


# In order. Each gives None for what is not its own, and what none of them takes must be an export.
_FORMATS: tuple[Callable[[Source, Collector], Batch | None], ...] = (
    _mindflow,
    _graph_lines,
    _graph_document,
)


def read(name: str, collector: Collector) -> Snapshot | Batch:
    """Read a file, or with `-` standard input: an export gives a snapshot, and another program's
    memory a batch.
    """
    source = Source(name)
    try:
        batches = (read_as(source, collector) for read_as in _FORMATS)
        return next(filter(None, batches), None) or export_format.load(
            source.document, collector.zone
        )
    except OSError as error:
        raise phrases.FILE_UNREADABLE(path=name, reason=error.strerror) from error
