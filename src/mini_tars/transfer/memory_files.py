"""Claude Code's memory folder: a Markdown file for each memory, and MEMORY.md as their index."""

import re
from pathlib import Path
from typing import Any

from mini_tars.common import frontmatter
from mini_tars.common.text import escape
from mini_tars.errors import DomainError
from mini_tars.facts import fields
from mini_tars.facts.draft import Batch
from mini_tars.messages import commands, refusals
from mini_tars.models import Labels, default_importance
from mini_tars.transfer import reading
from mini_tars.transfer.collector import Collector

_POINTER = re.compile(r"(?m)^[ \t]*[-*+] \[[^\]]*\]\([^:)\n]*\.md\).*\n?")
_HEADING = re.compile(r"(?m)^#+ .*")


def read(path: Path, collector: Collector) -> Batch:
    """`path` is the folder, or one file of it."""
    files = sorted(each for each in path.iterdir() if not each.name.startswith(".")) if path.is_dir() else [path]
    if not any(map(is_markdown, files)):
        raise refusals.FILE_FOLDER(path=path)
    for file in files:
        try:
            if is_markdown(file):
                _read_file(file, collector)
            else:
                collector.skip(file.name, commands.SKIP_NOT_MARKDOWN())
        except DomainError as error:
            collector.skip(file.name, error)
        except OSError as error:
            collector.skip(file.name, refusals.FILE_UNREADABLE(path=file.name, reason=error.strerror))
    return collector.batch(dated=False)  # any edit or copy changes a file's date


def is_markdown(path: Path) -> bool:
    return path.suffix.lower() == ".md" and path.is_file()


def _read_file(file: Path, collector: Collector) -> None:
    with file.open("rb") as source:
        text = re.sub(r"\r\n?", "\n", reading.text_of(reading.read_limited(source))).lstrip()
    block = frontmatter.find(text)
    values, body = (_values(block[1]), text[block.end() :].strip()) if block else ({}, text)
    if file.name.upper() == "MEMORY.MD":  # an index, which may also hold notes of its own
        body = _POINTER.sub("", body).strip()
        if not _HEADING.sub("", body).strip():
            collector.skip(file.name, commands.SKIP_INDEX())
            return
    if (description := values.get("description", "")) not in body:  # often the rule itself, the body giving its reasons
        body = f"{description}\n\n{body}"
    try:
        modified = collector.moment(values.get("modified"))
    except DomainError:
        modified = collector.moment(file.stat().st_mtime)
    kind = values.get("type", "note")[: fields.MAX_KIND]
    described = {key: value for key, value in values.items() if key in ("name", "description")}
    meta = Labels(kind, default_importance(kind)).record("claude-code") | {"file": escape(file.name), **described}
    collector.add(file.name, body, meta, modified.isoformat())


def _values(source: str) -> dict[str, str]:
    """The block's plain values, those under `metadata:` included."""
    values: dict[str, Any] | None = frontmatter.load(source)
    if values is None:  # a description with a colon in it is not valid YAML, and is common
        values = {key: value.strip("\"' ") for key, value in re.findall(r"(?m)^[ \t]*(\w+):[ \t]+(.+)$", source)}
    nested = values.get("metadata")
    pairs = [*(nested.items() if isinstance(nested, dict) else ()), *values.items()]
    return {key.lower(): value.strip() for key, value in pairs if isinstance(value, str) and value.strip()}
