"""Planning `vault_write_note` and `vault_edit_note`."""

import json
import re
from bisect import bisect_left
from contextlib import suppress
from typing import Any, NamedTuple

from mini_tars.common import coerce
from mini_tars.messages import refusals, vault_writing
from mini_tars.vault.notes import properties
from mini_tars.vault.notes.note import stem, tags_from
from mini_tars.vault.reading import disk
from mini_tars.vault.writing.draft import Draft


def write_note(draft: Draft, path: object, content: object, frontmatter: object) -> None:
    text, encoding = disk.as_utf8(coerce.whole("content", coerce.string("content", content)))
    plan, given = draft.plan, _frontmatter(frontmatter)
    plan.path = draft.writable("path", path)
    old = plan.read(plan.path)
    values: dict[str, Any] = {"tipo": "nota", "tags": [], "criado": draft.date} if draft.layout.structured else {}
    if isinstance(created := (properties.read(old or "") or {}).get("criado"), str) and created:
        values["criado"] = created
    if (filled := properties.with_defaults(text, values | given)) is None:
        plan.warnings.append(vault_writing.FRONTMATTER_KEPT())
    draft.resolver_with(plan.path)
    plan.write(plan.path, text if filled is None else filled, encoding=encoding)
    plan.commit_if_unchanged, plan.may_plan_again = True, False
    plan.headline, plan.subject = vault_writing.CREATED if old is None else vault_writing.REPLACED, _name(plan.path)


class Edit(NamedTuple):
    """As the client sent it."""

    old_text: object
    new_text: object
    append: object
    heading: object
    properties: object


def edit_note(draft: Draft, path: object, edit: Edit) -> None:
    plan, old = draft.plan, coerce.string("old_text", edit.old_text)
    new = coerce.whole("new_text", coerce.string("new_text", edit.new_text))
    if not old:
        raise refusals.MISSING(name="old_text")
    plan.path = draft.writable("path", path)
    text = draft.existing(plan.path)
    start, end = _place(text, old, plan.path)
    if "\r\n" in text and text.count("\r\n") == text.count("\n"):
        new = re.sub(r"\r?\n", "\r\n", new)
        start -= text[start - 1 : start + 1] == "\r\n"  # never half a line break
    plan.write(plan.path, text[:start] + new + text[end:])
    plan.headline, plan.subject = vault_writing.EDITED, f"atualizar {_name(plan.path)}"


def _place(text: str, old: str, path: str) -> tuple[int, int]:
    """The one occurrence of `old`, exact or else with CRLF taken as LF. Overlapping ones count as two."""
    exact = old in text
    searched, wanted = (text, old) if exact else (text.replace("\r\n", "\n"), old.replace("\r\n", "\n"))
    if (start := searched.find(wanted)) < 0:
        raise vault_writing.NO_MATCH(path=path)
    if searched.find(wanted, start + 1) >= 0:
        raise vault_writing.SEVERAL_MATCHES(path=path)
    breaks = [] if exact else [found.start() - count for count, found in enumerate(re.finditer("\r\n", text))]
    end = start + len(wanted)
    return start + bisect_left(breaks, start), end + bisect_left(breaks, end)


def _frontmatter(value: object) -> dict[str, Any]:
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if not isinstance(value, dict | None):
        raise refusals.NOT_OBJECT(name="frontmatter")
    values = {key: item for key, item in (value or {}).items() if item is not None}
    return values | ({"tags": tags_from(values["tags"])} if "tags" in values else {})


def _name(path: str) -> str:
    return " ".join(word[:1].upper() + word[1:] for word in re.split(r"[-_\s]+", stem(path)) if word)
