"""Planning `vault_write_note` and `vault_edit_note`."""

import re
from typing import Any, NamedTuple

from mini_tars.common import coerce
from mini_tars.messages import common as say_common
from mini_tars.messages import vault as say
from mini_tars.vault.notes import properties, sections, text_match
from mini_tars.vault.notes.note import body_start, stem
from mini_tars.vault.planners import checking
from mini_tars.vault.reading import disk, naming
from mini_tars.vault.writing import maps
from mini_tars.vault.writing.planning import Planning

MAX_HEADING = 1000  # characters


class Edit(NamedTuple):
    """The arguments of `vault_edit_note` as the client sent them, unchecked."""

    old_text: object
    new_text: object
    append: object
    heading: object
    properties: object


class _Change(NamedTuple):
    """An edit whose arguments are clean and go together. What was left out is empty."""

    old_text: str
    new_text: str
    append: str
    heading: str
    properties: dict[str, Any]


def write_note(planning: Planning, path: object, content: object, frontmatter: object) -> None:
    text, encoding = disk.as_utf8(checking.text_from("content", content))
    plan, given = planning.plan, checking.properties_from("frontmatter", frontmatter)
    plan.path = planning.writable("path", path)
    old = plan.read(plan.path)
    checking.refuse_partial_page("content", text, replacing=old or "")
    if old and body_start(old) and not body_start(text):
        text = properties.with_changes(_under_frontmatter_of(old, text), given, plan.path)
    else:
        text = _with_gaps_filled(planning, text, given, old or "")
    planning.resolver_with(plan.path)
    checking.warn_of_damage(planning, old or "", text)
    plan.write(plan.path, text, encoding=encoding)
    plan.commit_if_unchanged, plan.may_plan_again = True, False
    plan.headline, plan.subject = say.CREATED if old is None else say.REPLACED, _name(plan.path)


def _under_frontmatter_of(old: str, body: str) -> str:
    block = old[: body_start(old)]
    line_break = "" if block.endswith("\n") or not body else properties.line_break(old)
    return block + line_break + _in_line_endings_of(old, body)


def _with_gaps_filled(planning: Planning, text: str, given: dict[str, Any], old: str) -> str:
    values: dict[str, Any] = {"tipo": "nota", "tags": [], "criado": planning.date} if planning.layout.structured else {}
    if isinstance(created := (properties.read(old) or {}).get("criado"), str) and created:
        values["criado"] = created
    values |= {key: value for key, value in given.items() if value is not None}
    if (filled := properties.with_defaults(text, values)) is None and values:
        planning.plan.warnings.append(say.FRONTMATTER_KEPT())
    return text if filled is None else filled


def edit_note(planning: Planning, path: object, edit: Edit) -> None:
    plan, change, name = planning.plan, _checked(edit), coerce.required("path", path)
    appends_to_today = bool(change.append) and naming.day_named(name, planning.now) == planning.now
    plan.path = _todays_path(planning) if appends_to_today else planning.editable(name)
    is_new = appends_to_today and plan.read(plan.path) is None
    text = before = _todays_opening(planning) if is_new else planning.existing(plan.path)
    if change.old_text:
        text = _with_replacement(text, change.old_text, change.new_text, plan.path)
    if change.heading and appends_to_today and not sections.named_if_any(text, change.heading, plan.path):
        text = sections.with_heading(text, change.heading, plan.path)
        plan.warnings.append(say.HEADING_ADDED(heading=change.heading))
    if change.append:
        end = sections.named(text, change.heading, plan.path)[1] if change.heading else len(text)
        text = sections.with_appended(text, change.append, end)
    text = properties.with_changes(text, change.properties, plan.path)
    checking.warn_of_damage(planning, before, text)
    plan.write(plan.path, text)
    plan.headline = say.CREATED if is_new else say.EDITED
    plan.subject = f"atualizar {_name(plan.path)}"


def _checked(edit: Edit) -> _Change:
    """Check and clean an edit. A blank `old_text` or `new_text` is text, but a blank `append` counts as left out."""
    change = _Change(
        "" if edit.old_text is None else coerce.string("old_text", edit.old_text),
        "" if edit.new_text is None else checking.text_from("new_text", edit.new_text),
        "" if coerce.absent(edit.append) else checking.text_from("append", edit.append),
        "" if coerce.absent(edit.heading) else " ".join(coerce.string("heading", edit.heading).split()),
        checking.properties_from("properties", edit.properties),
    )
    replaces, adds = bool(change.old_text or change.new_text), bool(change.append or change.properties)
    if replaces == adds:
        raise say.MIXED_EDITS() if replaces else say.NO_EDIT()
    if replaces and (not change.old_text or edit.new_text is None):
        raise say_common.MISSING(name="new_text" if change.old_text else "old_text")
    if change.heading and not change.append:
        raise say.HEADING_ALONE()
    coerce.at_most("heading", change.heading, MAX_HEADING)
    checking.refuse_partial_page("new_text", change.new_text, replacing=change.old_text)
    checking.refuse_partial_page("append", change.append)
    return change


def _todays_path(planning: Planning) -> str:
    if (path := planning.layout.daily_path(planning.now)) is None:
        raise say.NO_DAILY_NOTES()
    return planning.writable("path", path)


def _todays_opening(planning: Planning) -> str:
    if (text := maps.new_daily_note(planning.plan, planning.layout, planning.plan.path, planning.now)) is None:
        raise say.DAILY_NEEDS_TEMPLATER(path=planning.plan.path)
    return text


def _with_replacement(text: str, old: str, new: str, path: str) -> str:
    found = text_match.places(text, old)
    if len(found) != 1:
        raise (say.SEVERAL_MATCHES if found else say.NO_MATCH)(path=path)
    start, end = found[0]
    if _is_all_crlf(text) and text[start - 1 : start + 1] == "\r\n":
        start -= 1  # never half a line break
    return text[:start] + _in_line_endings_of(text, new) + text[end:]


def _is_all_crlf(text: str) -> bool:
    return "\r\n" in text and text.count("\r\n") == text.count("\n")


def _in_line_endings_of(note: str, text: str) -> str:
    return re.sub(r"\r?\n", "\r\n", text) if _is_all_crlf(note) else text


def _name(path: str) -> str:
    return " ".join(word[:1].upper() + word[1:] for word in re.split(r"[-_\s]+", stem(path)) if word)
