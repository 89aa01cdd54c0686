"""Reading notes: a file of lessons, or a file of Claude Code's memory folder.

That folder has a file for each memory, and MEMORY.md as their index.
"""

import re
from datetime import datetime
from pathlib import Path
from typing import Any

from mini_tars import fields
from mini_tars.common import dates
from mini_tars.common.markdown_marks import BULLET
from mini_tars.common.text import escape
from mini_tars.errors import DomainError
from mini_tars.facts import secrets
from mini_tars.facts.draft import Draft
from mini_tars.facts.imported_files import ImportedFile, Rule, digest_of
from mini_tars.messages import phrases, say
from mini_tars.models import MEMORIES, NOTES
from mini_tars.transfer.collector import Collector
from mini_tars.transfer.rules import locations, rule_file, splitting
from mini_tars.transfer.rules.splitting import Piece

_POINTER = re.compile(rf"(?m)^[ \t]*{BULLET} \[[^\]\n]*\]\([^:)\n]*\.md\).*\n?")
_HEADING = re.compile(r"(?m)^#+ .*")
_LONGEST_TITLE = 200


def read(
    file: Path, text: str, root: Path | None, project: str | None, collector: Collector
) -> ImportedFile:
    values, body = rule_file.parse(file, text)
    body = body.strip()
    described = _name_and_description(values)
    description = described.get("description", "")
    if file.name.upper() == "MEMORY.MD":  # an index, which may also hold notes of its own
        body = _POINTER.sub("", body).strip()
        if not _HEADING.sub("", body).strip():
            collector.skip(file.name, say("it is only the index of the other files."))
            body = description = ""
    elif not body and not description:
        collector.skip(file.name, phrases.EMPTY_ITEM())
    if description in body:
        description = ""

    modified = _modified(file, values, collector)
    kind = rule_file.text_value(values, "type") or "note"
    given = {"kind": kind[: fields.MAX_KIND], "date": str(dates.read_day(modified, collector.zone))}
    meta = {"file": escape(file.name), **described}
    is_a_memory = bool(described or "type" in values or locations.client_folder_of(file))
    rules = []
    for piece in _pieces(body, description, collector, is_a_memory=is_a_memory):
        draft = Draft(piece.text, given=given | piece.dated, meta=meta)
        rules.append(Rule(draft, piece.body, modified, titled=piece.titled))
    return ImportedFile(
        name=rule_file.name_of(file, root),
        location=str(file),
        project=project,
        source=MEMORIES if is_a_memory else NOTES,
        rules=collector.screened(file.name, rules),
        digests={file.name: digest_of(file)},
    )


def _name_and_description(values: dict[str, Any]) -> dict[str, str]:
    described = {}
    for key in ("name", "description"):
        value = rule_file.text_value(values, key)
        if value:
            described[key] = value
    return described


def _modified(file: Path, values: dict[str, Any], collector: Collector) -> datetime:
    """Return when a file was last changed, by its frontmatter or else by the disk."""
    try:
        return collector.moment(values.get("modified"))
    except DomainError:
        return collector.moment(file.stat().st_mtime)


def _pieces(body: str, description: str, collector: Collector, *, is_a_memory: bool) -> list[Piece]:
    """Split a file into rules. A memory stays one, unless it is too long or holds a secret.

    Its description is often the rule.
    """
    whole = f"{description}\n\n{body}".strip()
    if is_a_memory and _can_be_one_fact(whole, collector):
        return [Piece("", whole)] if whole else []
    if len(description) > _LONGEST_TITLE:
        return splitting.split(whole)
    return splitting.split(body, title=description)


def _can_be_one_fact(text: str, collector: Collector) -> bool:
    if len(text) > fields.MAX_TEXT:
        return False
    return collector.allow_secrets or not secrets.has_secret(text)
