"""Writing and reading a project's Markdown export: a list item for each fact, with its details in a comment.

Every line of a text is indented, and whatever in it could open a comment, be changed by an editor, or be rendered as
more than text, is written as a character reference. So no text can pass for the file's structure.
"""

import re
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mini_tars import fields, lifecycle
from mini_tars.common import dates, identity
from mini_tars.common.markdown_marks import BULLET, LIST_MARK, conflict_line
from mini_tars.common.text import to_json
from mini_tars.errors import DomainError
from mini_tars.facts.draft import Draft, checked
from mini_tars.facts.imported_files import ImportedFile, Rule, SharedItem, digest_of, mark_of
from mini_tars.messages import transfer as say
from mini_tars.models import SHARED, Labels
from mini_tars.transfer import input_files
from mini_tars.transfer.collector import Collector

VERSION = 1

_SECTIONS = 16
_HEADER = re.compile(r"(?m)^<!-- mini-tars (\{.*\}) -->[ \t]*$")
_DETAILS = re.compile(r"\s*<!-- (\{.*\}) -->\s*")
_PART_OF_DETAILS = re.compile(r"<!--\s*\{")
_ITEM = re.compile(rf"{BULLET}(?:\s|$)")
_FRAGILE = r"&(?=#\d+;)|<(?=!--)|[^\S\n](?=\n|\Z)|[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff]"
_TO_PROTECT = re.compile(
    rf"""(?P<code> ^```\w*\n (?:(?![ ]*```).*\n)* ```$ | (?<!`)`[^`\n]+`(?!`) )  # rendered as it is written
       | (?P<lead> ^[ ]*(?:{LIST_MARK}[ ]+)*? ) (?P<mark> [>~] | \#(?=\#*(?:\s|$)) | [-=_*](?=[-=_*\s]*?$) )
       | [<`] | &(?=\#?\w+;) | \](?=[(:]) | \\(?!\w) | {_FRAGILE.replace("#", "[#]")}""",
    re.MULTILINE | re.VERBOSE,
)


def dump(project: str | None, items: Sequence[SharedItem]) -> bytes:
    """Write the file. Items are spread over fixed sections by id, so that git can merge two people's additions."""
    title = _protected(" ".join((project or "mini-tars").split()))
    lines = [f"# {title}", "", _comment({"format": VERSION, "project": project}, "mini-tars ")]
    replaced, sections = defaultdict(list), defaultdict(list)
    for item in sorted(items, key=lambda item: item.id):
        replaced[item.fact.superseded_by].append(item.id)
        sections[zlib.crc32(item.id.encode()) % _SECTIONS].append(item)
    for section in range(_SECTIONS):
        lines += ["", f"<!-- {section + 1} -->"]
        for item in sections[section]:
            first, *rest = _protected(item.fact.text).split("\n")
            details = _comment(_details(item, replaced[item.fact.id]))
            lines += ["", f"- {first}", *(f"  {line}" if line else "" for line in rest), f"  {details}"]
    return ("\n".join(lines) + "\n").encode()


def _protected(text: str) -> str:
    def reference(character: str) -> str:
        return f"&#{ord(character)};"

    def protect(found: re.Match[str]) -> str:
        if found["code"]:
            return re.sub(_FRAGILE, lambda fragile: reference(fragile[0]), found["code"])
        return (found["lead"] or "") + reference(found["mark"] or found[0])

    return _TO_PROTECT.sub(protect, text)


def _unprotected(written: str) -> str:
    """Read character references, also an emoji that is written as its two UTF-16 halves."""
    text = re.sub(r"&#([0-9]{1,7});", lambda found: chr(min(int(found[1]), sys.maxunicode)), written)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _comment(values: dict[str, Any], start: str = "") -> str:
    return "<!-- " + start + to_json(values).replace(">", "\\u003e").replace("<", "\\u003c") + " -->"


def _details(item: SharedItem, replaces: list[str]) -> dict[str, Any]:
    """Return what an item's comment holds. `replaces` are the ids of the items that it will correct."""
    fact = item.fact
    labels = {} if fact.labels == Labels() else fact.labels._asdict()
    others = {name: fields.plain(fact, name) for name in (*fields.ARGUMENTS, "seen") if name not in Labels._fields}
    history = {"replaces": replaces, "first": item.first, "revived": fact.edits.get(lifecycle.REVIVED_BY_HAND)}
    values = {"date": fact.date, **labels, **others, **history, "id": f"{item.id}.{_short_mark(fact.text)}"}
    return {key: value for key, value in values.items() if value}


def _short_mark(text: str) -> str:
    """Hash a text briefly, to tell later whether it was edited by hand."""
    return mark_of(text)[:4]


def header(text: str) -> dict[str, Any] | None:
    """Return the format and project that a Markdown export states, or None for any other text."""
    if not (found := _HEADER.search(text[:10_000])):
        return None
    values: dict[str, Any] = input_files.parse_json(found[1])
    if values.get("format") != VERSION:
        raise say.UNKNOWN_EXPORT_VERSION(found=str(values.get("format"))[:20], known=VERSION)
    return values


def read(file: Path, text: str, name: str, project: str | None, collector: Collector) -> ImportedFile:
    """Read the items, by date. One that cannot be read refuses the file, since leaving it out would retire its fact."""
    if conflict := conflict_line(text, in_code=True):
        raise say.CONFLICT_MARKERS(path=file.name, line=conflict)
    rules, unread = [], []
    for number, lines, is_item in _blocks(text):
        try:
            if is_item and any(lines):
                rules.append(_rule(lines, collector))
            elif _PART_OF_DETAILS.search(lines[0]):
                raise say.STRAY_DETAILS()
        except DomainError as error:
            raise say.BAD_ITEM(path=file.name, line=number, problem=error.message) from None
        if not is_item and lines[0].strip() and not lines[0].startswith(("#", "<!--")):
            collector.skip(f"{file.name}:{number}", say.NOT_AN_ITEM())
            unread.append(_unprotected(lines[0]))
    rules.sort(key=lambda rule: rule.draft.given.get("date", lifecycle.NEVER))
    return ImportedFile(name, file, project, SHARED, rules, {file.name: digest_of(file)}, "\n".join(unread))


def _blocks(text: str) -> Iterator[tuple[int, list[str], bool]]:
    """Yield each item without its mark and indentation, and each other line: its number, its lines, and which it is."""
    start, item = 0, list[str]()
    for number, line in enumerate((line.rstrip(" \t") for line in text.split("\n")), 1):
        is_wrapped = (
            item and item[-1] and not (_DETAILS.fullmatch(item[-1]) or line.startswith("#") or _ITEM.match(line))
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


def _rule(lines: list[str], collector: Collector) -> Rule:
    comments = [found for found in map(_DETAILS.fullmatch, lines) if found]
    written = "\n".join(line for line in lines if not _DETAILS.fullmatch(line)).strip()
    if len(comments) > 1 or _PART_OF_DETAILS.search(written):
        raise say.STRAY_DETAILS()
    details = input_files.parse_json(comments[0][1]) if comments else {}
    text = fields.text(_unprotected(written))
    uid, _, mark = str(details.get("id", "")).partition(".")
    is_as_exported = mark == _short_mark(text)
    names = (*fields.ARGUMENTS, "seen") if is_as_exported else fields.ARGUMENTS
    stated = {name: details[name] for name in names if details.get(name)}
    given = fields.clean(
        {"kind": "note", "tags": [], "files": [], "avoid": []} | stated, fields.Surroundings(collector.zone)
    )
    checked(Draft(text, given=given | {"date": ""}), allow_secrets=collector.allow_secrets)  # any expiry may be stored
    first, revived = str(details.get("first", "")), details.get("revived")
    return Rule(
        Draft(text, given=given),
        text,
        uid=uid if identity.is_valid(uid) else "",
        is_as_exported=is_as_exported,
        replaces=fields.uids("replaces", details.get("replaces")),
        first=first if identity.is_valid(first) else "",
        revived=dates.instant(fields.moment("revived", revived)) if revived else "",
    )
