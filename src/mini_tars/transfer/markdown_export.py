"""Writing and reading a project's Markdown export: a list item for each fact, with its details in a comment.

Every line of a text is indented, and whatever in it could open a comment, or be changed by an editor, is written as a
character reference. So no text can pass for the file's structure.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mini_tars import fields
from mini_tars.common import identity
from mini_tars.common.markdown_marks import BULLET
from mini_tars.common.text import to_json, wording
from mini_tars.errors import DomainError
from mini_tars.facts.draft import Draft
from mini_tars.facts.imported_files import ImportedFile, Rule, dated_mark_of, digest_of, mark_of
from mini_tars.messages import transfer as say
from mini_tars.models import SHARED, Fact, Facts, Labels, Snapshot
from mini_tars.transfer import input_files
from mini_tars.transfer.collector import Collector

VERSION = 1

_HEADER = re.compile(r"(?m)^<!-- mini-tars (\{.*\}) -->[ \t]*$")
_DETAILS = re.compile(r"[ \t]*<!-- (\{.*\}) -->")
_ITEM = re.compile(rf"{BULLET}(?:[ \t]|$)")
_FRAGILE = re.compile(
    r"&(?=#\d+;)|<(?=!--)|[^\S\n](?=\n|\Z)|[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff]"
)


def dump(project: str | None, facts: Facts) -> bytes:
    """Write the file, by date, so that a new fact is a few lines at the end and the same facts give the same bytes."""
    title = _protected(" ".join((project or "mini-tars").split()))
    lines = [f"# {title}", "", _comment({"format": VERSION, "project": project}, "mini-tars ")]
    replaced = defaultdict(list)
    for fact in facts:
        replaced[fact.superseded_by].append(fact.uid)
    for fact in sorted(facts, key=lambda fact: (fact.date, fact.text, fact.uid)):
        first, *rest = _protected(fact.text).split("\n")
        details = _comment(_details(fact, sorted(replaced[fact.id])))
        lines += ["", f"- {first}", *(f"  {line}" if line else "" for line in rest), f"  {details}"]
    return ("\n".join(lines) + "\n").encode()


def _protected(text: str) -> str:
    return _FRAGILE.sub(lambda found: f"&#{ord(found[0])};", text)


def _comment(values: dict[str, Any], start: str = "") -> str:
    return "<!-- " + start + to_json(values).replace(">", "\\u003e").replace("<", "\\u003c") + " -->"


def _details(fact: Fact, replaces: list[str]) -> dict[str, Any]:
    """Return what an item's comment holds. `replaces` are the identities of the items that it will correct."""
    labels = {} if fact.labels == Labels() else fact.labels._asdict()
    others = {name: getattr(fact, name) for name in fields.ARGUMENTS if name not in Labels._fields}
    values = {"date": fact.date, **labels, **others, "replaces": replaces}
    return {key: value for key, value in values.items() if value} | {"id": f"{fact.uid}.{_short_mark(fact.text)}"}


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
    rules = collector.screened(file.name, rules_in(file, text, collector))
    return ImportedFile(name, file, project, SHARED, rules, {file.name: digest_of(file)})


def rules_in(file: Path, text: str, collector: Collector) -> list[Rule]:
    """Read the items. One that cannot be read refuses the file, since leaving it out would retire its fact."""
    rules = []
    for number, lines in _items(text, collector, file.name):
        try:
            rules.append(_rule(lines, collector))
        except DomainError as error:
            raise say.BAD_ITEM(path=file.name, line=number, problem=error.message) from None
    return rules


def unknown_to(memory: Snapshot, rules: list[Rule]) -> list[Rule]:
    """Return the items that the memory has never held or imported."""
    wordings = {wording(fact.text) for fact in memory.facts}
    imported = {entry.mark for record in memory.side_tables.imports for entry in record.entries}
    # Only these can have had a wording here that they no longer have.
    edited = (uid for fact in memory.facts if "text" in fact.edits for uid in fact.identities)
    overtaken = {*edited, *memory.side_tables.forgotten}

    def is_known(rule: Rule) -> bool:
        is_overtaken = rule.is_as_exported and rule.uid in overtaken
        return is_overtaken or wording(rule.draft.text) in wordings or dated_mark_of(rule.draft) in imported

    return [rule for rule in rules if rule.draft.text and not is_known(rule)]


def _items(text: str, collector: Collector, name: str) -> Iterator[tuple[int, list[str]]]:
    start, item = 0, list[str]()
    for number, line in enumerate((line.rstrip(" \t") for line in text.split("\n")), 1):
        continues = line[:1] in ("", " ", "\t") or (item and item[-1] and not re.match(rf"#|{BULLET}(?:\s|$)", line))
        if item and continues:
            item.append(re.sub(r"^(?: {1,2}|\t)", "", line))
            continue
        if item:
            yield start, item
        start, item = number, [line[2:].lstrip(" \t")] if _ITEM.match(line) else []
        if not item and line.strip() and not line.startswith(("#", "<!--")):
            collector.skip(f"{name}:{number}", say.NOT_AN_ITEM())
    if item:
        yield start, item


def _rule(lines: list[str], collector: Collector) -> Rule:
    comments = [found for found in map(_DETAILS.fullmatch, lines) if found]
    details = input_files.parse_json(comments[-1][1]) if comments else {}
    written = "\n".join(line for line in lines if not _DETAILS.fullmatch(line)).strip()
    text = re.sub(r"&#(\d{1,5});", lambda found: chr(int(found[1])), written)
    uid, _, mark = str(details.get("id", "")).partition(".")
    written_details = {name: details[name] for name in fields.ARGUMENTS if details.get(name)}
    given = fields.clean(
        {"kind": "note", "tags": [], "files": []} | written_details, fields.Surroundings(collector.zone)
    )
    return Rule(
        Draft(text, given=given),
        text,
        uid=uid if identity.is_valid(uid) else "",
        is_as_exported=mark == _short_mark(text),
        replaces=fields.uids("replaces", details.get("replaces")),
    )
