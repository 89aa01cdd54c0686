"""Reading a file as what its content shows it to be: an export, or another program's memory."""

import sys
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
        self.name = name
        self.path = expand(name)
        self.is_piped = name == "-"

    @cached_property
    def data(self) -> bytes:
        if self.is_piped:
            return input_files.read_limited(sys.stdin.buffer, input_files.MAX_IMPORT_BYTES)
        path = self.path if self.path.exists() else self.name  # /dev/fd/N resolves to no real path
        with open(path, "rb") as file:
            return input_files.read_limited(file, input_files.MAX_IMPORT_BYTES)

    @cached_property
    def start(self) -> str:
        """Enough of the text to tell its format by."""
        return decode(self.data[: 2**20], "replace")

    @cached_property
    def document(self) -> Any:
        return input_files.parse_export(self.data)


def read(name: str, collector: Collector) -> Snapshot | Batch:
    """Read a file, or with `-` standard input.

    An export gives a snapshot, and another program's memory a batch.
    """
    source = Source(name)
    try:
        return _read_by_content(source, collector)
    except OSError as error:
        raise phrases.FILE_UNREADABLE(path=name, reason=error.strerror) from error


def _read_by_content(source: Source, collector: Collector) -> Snapshot | Batch:
    if source.data.startswith(input_files.SQLITE_HEADER):
        return _read_mindflow(source, collector)
    if knowledge_graph.recognises(source.start):
        input_files.refuse_past(input_files.MAX_OTHER_BYTES, len(source.data))
        return knowledge_graph.read(decode(source.data, "replace"), collector)

    _refuse_unless_json(source.start.strip())
    lines = _as_graph_lines(source.document)
    if knowledge_graph.recognises(lines):
        return knowledge_graph.read(lines, collector)
    return export_format.load(source.document, collector.zone)


def _read_mindflow(source: Source, collector: Collector) -> Batch:
    if source.is_piped or not source.path.is_file():
        raise refused(
            "invalid_export_file", "A database cannot be read from a pipe. Give its path."
        )
    input_files.refuse_past(input_files.MAX_OTHER_BYTES, len(source.data))
    return mindflow.read(source.path, collector)


def _refuse_unless_json(start: str) -> None:
    """Refuse a text that starts as no JSON object or array does. An empty one is refused later."""
    if start.startswith(("```", "~~~")):
        raise refused(
            "invalid_export_file",
            "The file is wrapped in a Markdown code fence. Delete its first and last lines (```), "
            "and import it again.",
        )
    if start and not start.startswith(("{", "[")):
        raise refused(
            "invalid_export_file",
            "This is no format that mini-tars imports. It takes its own exports, rule files "
            "(CLAUDE.md, AGENTS.md, GEMINI.md, .mdc, .cursorrules, Copilot's and Cline's), other "
            "Markdown files, server-memory's JSON and mindflow's database.",
        )


def _as_graph_lines(document: object) -> str:
    """Write an array, or an object's `entities` and `relations`, with a record on each line."""
    records = []
    if isinstance(document, list):
        records = document
    elif isinstance(document, dict):
        for key in ("entities", "relations"):
            if isinstance(document.get(key), list):
                records += document[key]
    return "\n".join(to_json(record) for record in records)
