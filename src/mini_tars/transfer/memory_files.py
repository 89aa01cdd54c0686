"""Reading notes: a file of lessons, or Claude Code's memory folder, with a file for each and
MEMORY.md.
"""

import re
from pathlib import Path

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
    described = {
        key: value
        for key in ("name", "description")
        if (value := rule_file.text_value(values, key))
    }
    description, body = described.get("description", ""), body.strip()
    if file.name.upper() == "MEMORY.MD":  # an index, which may also hold notes of its own
        body = _POINTER.sub("", body).strip()
        if not _HEADING.sub("", body).strip():
            collector.skip(file.name, say("it is only the index of the other files."))
            body = description = ""
    elif not (body or description):
        collector.skip(file.name, phrases.EMPTY_ITEM())
    try:
        modified = collector.moment(values.get("modified"))
    except DomainError:
        modified = collector.moment(file.stat().st_mtime)
    kind = (rule_file.text_value(values, "type") or "note")[: fields.MAX_KIND]
    given = {"kind": kind, "date": str(dates.read_day(modified, collector.zone))}
    draft = Draft("", given=given, meta={"file": escape(file.name), **described})
    is_a_memory = bool(described or "type" in values or locations.client_folder_of(file))
    pieces = _pieces(
        body, "" if description in body else description, collector, is_one=is_a_memory
    )
    rules = [
        Rule(
            draft._replace(text=piece.text, given=given | piece.dated),
            piece.body,
            modified,
            titled=piece.titled,
        )
        for piece in pieces
    ]
    name = file.relative_to(root).as_posix() if root and file.is_relative_to(root) else str(file)
    source = MEMORIES if is_a_memory else NOTES
    return ImportedFile(
        name,
        str(file),
        project,
        source,
        collector.screened(file.name, rules),
        {file.name: digest_of(file)},
    )


def _pieces(body: str, description: str, collector: Collector, *, is_one: bool) -> list[Piece]:
    """Return a memory as one piece, unless it is too long or holds a secret.

    Its description is often the rule.
    """
    whole = f"{description}\n\n{body}".strip()
    if (
        is_one
        and len(whole) <= fields.MAX_TEXT
        and (collector.allow_secrets or not secrets.has_secret(whole))
    ):
        return [Piece("", whole)] if whole else []
    return (
        splitting.split(body, title=description)
        if len(description) <= _LONGEST_TITLE
        else splitting.split(whole)
    )
