"""Reading the Markdown export of releases 0.2.0 and 0.3.0: a list item for each fact, with its
details in a comment.
"""

import re
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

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

_STRAY_DETAILS = Refusal(
    "invalid_export_file",
    "an item starts with `- `, and may end with one comment of details on a line of its own. Mend "
    "it, and try again.",
)


def _unprotected(written: str) -> str:
    """Read character references, also an emoji that is written as its two UTF-16 halves."""
    text = re.sub(
        r"&#([0-9]{1,7});", lambda found: chr(min(int(found[1]), sys.maxunicode)), written
    )
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _short_mark(text: str) -> str:
    """Hash a text briefly, to tell later whether it was edited by hand."""
    return mark_of(text)[:4]


def header(text: str) -> dict[str, Any] | None:
    """Return the format and project that a Markdown export states, or None for any other text."""
    if not (found := _HEADER.search(text[:10_000])):
        return None
    values: dict[str, Any] = input_files.parse_json(found[1])
    if values.get("format") != VERSION:
        raise phrases.UNKNOWN_EXPORT_VERSION(found=str(values.get("format"))[:20], known=VERSION)
    return values


def read(file: Path, text: str, project: str | None, collector: Collector) -> Batch:
    """Read the items as ordinary facts, by date. One that cannot be read refuses the file."""
    if conflict := conflict_line(text, in_code=True):
        raise phrases.CONFLICT_MARKERS(path=file.name, line=conflict)
    items = []
    for number, lines, is_item in _blocks(text):
        try:
            if is_item and any(lines):
                items.append(_item(lines, project, collector))
            elif _PART_OF_DETAILS.search(lines[0]):
                raise _STRAY_DETAILS()
        except DomainError as error:
            raise refused(
                "invalid_export_file",
                "{path}, the item at line {line}: {problem}",
                path=file.name,
                line=number,
                problem=error.message,
            ) from None
        if not is_item and lines[0].strip() and not lines[0].startswith(("#", "<!--")):
            collector.skip(
                f"{file.name}:{number}",
                say("it is not a list item. Start it with `- ` to make it a fact."),
            )
    items.sort(key=lambda item: item[0].date)
    successors = {uid: number for number, (_, replaced) in enumerate(items, 1) for uid in replaced}
    facts = [
        fact._replace(id=number, superseded_by=_later(successors.get(fact.uid), number))
        for number, (fact, _) in enumerate(items, 1)
    ]
    return Batch(facts, collector.skipped, dated=False)


def _later(successor: int | None, number: int) -> int | None:
    """Return a link only if it leads forward, so that an edit by hand cannot make a loop."""
    return successor if successor and successor > number else None


def _blocks(text: str) -> Iterator[tuple[int, list[str], bool]]:
    """Yield each item without its mark and indentation, and each other line: its number, its lines,
    and which it is.
    """
    start, item = 0, list[str]()
    for number, line in enumerate((line.rstrip(" \t") for line in text.split("\n")), 1):
        is_wrapped = (
            item
            and item[-1]
            and not (_DETAILS.fullmatch(item[-1]) or line.startswith("#") or _ITEM.match(line))
        )
        if item and (is_wrapped or not line[:1].strip()):
            item.append(re.sub(r"^(?:[ \xa0]{1,2}|\t)", "", line))
            continue
        if item:
            yield start, item, True
        start, item = number, [line[2:].lstrip()] if _ITEM.match(line) else []
        if not item:
            yield number, [line], False
    if item:
        yield start, item, True


def _item(
    lines: list[str], project: str | None, collector: Collector
) -> tuple[Fact, tuple[str, ...]]:
    """Return an item's fact, and the identities of those that it will correct on its day."""
    comments = [found for found in map(_DETAILS.fullmatch, lines) if found]
    written = "\n".join(line for line in lines if not _DETAILS.fullmatch(line)).strip()
    if len(comments) > 1 or _PART_OF_DETAILS.search(written):
        raise _STRAY_DETAILS()
    details = input_files.parse_json(comments[0][1]) if comments else {}
    text = fields.text(_unprotected(written))
    uid, _, mark = str(details.get("id", "")).partition(".")
    is_as_exported = mark == _short_mark(text)
    names = (*fields.ARGUMENTS, "seen") if is_as_exported else fields.ARGUMENTS
    given = fields.clean(
        {name: details[name] for name in names if details.get(name)},
        fields.Surroundings(collector.zone),
    )
    # any expiry may be stored
    checked(Draft(text, given=given | {"date": ""}), allow_secrets=collector.allow_secrets)
    now = datetime.now(UTC)
    blank = Fact(0, text, str(dates.read_day(now, collector.zone)), project, dates.timestamp(now))
    fact = fields.with_values(
        blank, {"importance": default_importance(given.get("kind", ""))} | given, _SOURCE
    )
    fact = fact._replace(
        meta=fact.labels.record(_SOURCE),
        uid=uid if is_as_exported and identity.is_valid(uid) else "",
    )
    return fact, fields.uids("replaces", details.get("replaces"))
