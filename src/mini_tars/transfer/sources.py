"""Telling, by its content, what kind of memory a path holds."""

import sys

from mini_tars import config
from mini_tars.common.text import to_json
from mini_tars.messages import refusals
from mini_tars.transfer import exports, knowledge_graph, memory_files, mindflow, reading
from mini_tars.transfer.collector import Collector, Incoming


def read(name: str, collector: Collector) -> exports.Export | Incoming:
    """`name` is a file, a folder, or `-` for standard input."""
    path = config.expand(name)
    try:
        if name == "-":
            data = reading.read_limited(sys.stdin.buffer)
        elif path.is_dir() or memory_files.is_markdown(path):
            memory_files.read(path, collector)
            return collector.incoming
        else:
            with open(path if path.exists() else name, "rb") as file:  # /dev/fd/N resolves to no real path
                data = reading.read_limited(file)
        if data.startswith(reading.SQLITE_HEADER):
            if name == "-" or not path.is_file():
                raise refusals.FILE_PIPED_DATABASE()
            mindflow.read(path, collector)
            return collector.incoming
    except OSError as error:
        raise refusals.FILE_UNREADABLE(path=name, reason=error.strerror) from error
    text = reading.decode(data)
    if knowledge_graph.recognises(text):
        knowledge_graph.read(text, collector)
        return collector.incoming
    document = reading.parse_json(text)
    if isinstance(document, list) and knowledge_graph.recognises(lines := "\n".join(map(to_json, document))):
        knowledge_graph.read(lines, collector)  # the same lines, gathered into an array by a JSON tool
        return collector.incoming
    return exports.load(document, collector.zone)
