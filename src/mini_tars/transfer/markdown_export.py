"""Reading the Markdown export of releases 0.2.0 and 0.3.0.

It has a list item for each fact, with the fact's details in a comment.
"""

import re
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from mini_tars import fields
from mini_tars.common import dates, identity
from mini_tars.common.markdown_marks import BULLET, conflict_line
from mini_tars.errors import DomainError
from mini_tars.facts.draft import Batch, Draft, checked
from mini_tars.facts.imported_files import mark_of
from mini_tars.messages import Refusal, phrases, refused, say
from mini_tars.models import Fact, default_importance
from mini_tars.transfer import input_files
from mini_tars.transfer.collector import Collector

VERSION = 1

_SOURCE = "markdown"
_HEADER = re.compile(r"(?m)^<!-- mini-tars (\{.*\}) -->[ \t]*$")
_DETAILS = re.compile(r"\s*<!-- (\{.*\}) -->\s*")
_PART_OF_DETAILS = re.compile(r"<!--\s*\{")
_ITEM = re.compile(rf"{BULLET}(?:\s|$)")
_INDENTATION = re.compile(r"^(?:[ \xa0]{1,2}|\t)")
_CHARACTER_REFERENCE = re.compile(r"&#([0-9]{1,7});")

_STRAY_DETAILS = Refusal(
    "invalid_export_file",
    "an item starts with `- `, and may end with one comment of details on a line of its own. Mend "
    "it, and try again.",
)


class _Block(NamedTuple):
    """A list item without its mark and indentation, or else one other line."""

    number: int  # of its first line
    lines: list[str]
    is_item: bool


class _Item(NamedTuple):
    fact: Fact
    replaces: tuple[str, ...]  # the identities of the facts that it will correct on its day


def header(text: str) -> dict[str, Any] | None:
    """Return the format and project that a Markdown export states, or None for any other text."""
    comment = _HEADER.search(text[:10_000])
    if not comment:
        return None
    values: dict[str, Any] = input_files.parse_json(comment[1])
    version = values.get("format")
    if version != VERSION:
        raise phrases.UNKNOWN_EXPORT_VERSION(found=str(version)[:20], known=VERSION)
    return values


def read(file: Path, text: str, project: str | None, collector: Collector) -> Batch:
    """Read the items as ordinary facts, by date. One that cannot be read refuses the file."""
    conflict = conflict_line(text, in_code=True)
    if conflict:
        raise phrases.CONFLICT_MARKERS(path=file.name, line=conflict)
    items = []
    for block in _blocks(text):
        try:
            if block.is_item and any(block.lines):
                items.append(_item(block.lines, project, collector))
            elif _PART_OF_DETAILS.search(block.lines[0]):
                raise _STRAY_DETAILS()
        except DomainError as error:
            raise refused(
                "invalid_export_file",
                "{path}, the item at line {line}: {problem}",
                path=file.name,
                line=block.number,
                problem=error.message,
            ) from None
        if _is_stray_text(block):
            reason = say("it is not a list item. Start it with `- ` to make it a fact.")
            collector.skip(f"{file.name}:{block.number}", reason)
    items.sort(key=lambda item: item.fact.date)
    return Batch(_linked_facts(items), collector.skipped, dated=False)


def _is_stray_text(block: _Block) -> bool:
    line = block.lines[0]
    if block.is_item or not line.strip():
        return False
    return not line.startswith(("#", "<!--"))


def _linked_facts(items: list[_Item]) -> list[Fact]:
    """Number the items' facts, and link each to the one that replaces it."""
    successors = {}
    for number, item in enumerate(items, 1):
        for uid in item.replaces:
            successors[uid] = number
    facts = []
    for number, item in enumerate(items, 1):
        successor = successors.get(item.fact.uid)
        # A link must lead forward, so that an edit by hand cannot make a loop.
        if successor and successor <= number:
            successor = None
        facts.append(item.fact._replace(id=number, superseded_by=successor))
    return facts


def _blocks(text: str) -> Iterator[_Block]:
    item = None
    for number, written in enumerate(text.split("\n"), 1):
        line = written.rstrip(" \t")
        if item and _continues(item, line):
            item.lines.append(_INDENTATION.sub("", line))
            continue
        if item:
            yield item
        if _ITEM.match(line):
            item = _Block(number, [line[2:].lstrip()], is_item=True)
        else:
            item = None
            yield _Block(number, [line], is_item=False)
    if item:
        yield item


def _continues(item: _Block, line: str) -> bool:
    """Tell whether a line belongs to the item above it: it is indented, empty or wrapped."""
    if not line[:1].strip():
        return True
    above = item.lines[-1]
    if not above or _DETAILS.fullmatch(above):
        return False
    return not line.startswith("#") and not _ITEM.match(line)


def _item(lines: list[str], project: str | None, collector: Collector) -> _Item:
    written, details = _text_and_details(lines)
    text = fields.text(_with_references_read(written))
    uid, _, mark = str(details.get("id", "")).partition(".")
    is_as_exported = mark == mark_of(text)[:4]  # or else it was edited by hand
    if not is_as_exported or not identity.is_valid(uid):
        uid = ""

    names = (*fields.ARGUMENTS, "seen") if is_as_exported else fields.ARGUMENTS
    stated = {name: details[name] for name in names if details.get(name)}
    given = fields.clean(stated, fields.Surroundings(collector.zone))
    # It is checked with no date, since any expiry may be stored.
    checked(Draft(text, given=given | {"date": ""}), allow_secrets=collector.allow_secrets)

    now = datetime.now(UTC)
    today = str(dates.read_day(now, collector.zone))
    blank = Fact(0, text, today, project, dates.timestamp(now))
    defaults = {"importance": default_importance(given.get("kind", ""))}
    fact = fields.with_values(blank, defaults | given, _SOURCE)
    fact = fact._replace(meta=fact.labels.record(_SOURCE), uid=uid)
    return _Item(fact, fields.uids("replaces", details.get("replaces")))


def _text_and_details(lines: list[str]) -> tuple[str, dict[str, Any]]:
    comments = []
    text_lines = []
    for line in lines:
        comment = _DETAILS.fullmatch(line)
        if comment:
            comments.append(comment[1])
        else:
            text_lines.append(line)
    text = "\n".join(text_lines).strip()
    if len(comments) > 1 or _PART_OF_DETAILS.search(text):
        raise _STRAY_DETAILS()
    details = input_files.parse_json(comments[0]) if comments else {}
    return text, details


def _with_references_read(written: str) -> str:
    """Read character references, also an emoji that is written as its two UTF-16 halves."""
    text = _CHARACTER_REFERENCE.sub(_character_of, written)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _character_of(reference: re.Match[str]) -> str:
    return chr(min(int(reference[1]), sys.maxunicode))
