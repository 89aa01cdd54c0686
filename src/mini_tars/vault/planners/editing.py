"""Planning `vault_write_note` and `vault_edit_note`."""

import re
from datetime import datetime
from typing import Any, NamedTuple

from mini_tars.common import coerce
from mini_tars.common.text import fold, shorten
from mini_tars.errors import DomainError
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.vault.display import listed
from mini_tars.vault.notes import properties, sections, templates, text_match
from mini_tars.vault.notes.markdown import Span
from mini_tars.vault.notes.note import body_start, is_blank, stem
from mini_tars.vault.planners import checking
from mini_tars.vault.reading import disk, naming
from mini_tars.vault.writing import maps
from mini_tars.vault.writing.plan import Plan
from mini_tars.vault.writing.planning import Planning

MAX_HEADING = 1000  # characters

_CREATED = Message("Note created: {path}")
_REPLACED = Message("Note replaced: {path}")


class Edit(NamedTuple):
    """The arguments of `vault_edit_note` as the client sent them, unchecked."""

    old_text: object
    new_text: object
    append: object
    heading: object
    properties: object


class _Change(NamedTuple):
    """An edit whose arguments are clean and go together. What was left out is empty, or None."""

    old_text: str
    new_text: str | None  # None unless it replaces `old_text` or the section's body
    append: str
    heading: str
    properties: dict[str, Any]

    @property
    def sets_only_properties(self) -> bool:
        return bool(self.properties) and not self.append


def write_note(
    planning: Planning, path: object, content: object, frontmatter: object, template: object
) -> None:
    """Plan to create a note, or to replace all of it."""
    plan = planning.plan
    has_template = not coerce.is_absent(template)
    if content is None and not has_template:
        raise phrases.MISSING(name="content")
    text = "" if content is None else checking.text_from("content", content)
    text, encoding = disk.as_utf8(text)
    given = checking.properties_from("frontmatter", frontmatter)
    plan.path = planning.writable_path("path", path)

    on_disk = plan.read(plan.path)
    old = on_disk or ""
    checking.refuse_partial_page("content", text, replacing=old)
    if has_template:
        if not is_blank(old):
            raise phrases.PATH_TAKEN(path=plan.path)
        template_name = coerce.string("template", template).strip()
        text = _from_template(planning, template_name, text, given)
    checking.refuse_one_section(planning, old, text)

    if _has_frontmatter(old) and not _has_frontmatter(text):
        text = _under_frontmatter_of(old, text)
        text = properties.with_changes(text, given, plan.path)
    else:
        text = _with_missing_properties(planning, text, given, old)
    planning.announce_note(plan.path)
    checking.warn_of_damage(planning, old, text)

    plan.write(plan.path, text, encoding=encoding)
    plan.headline = _CREATED if on_disk is None else _REPLACED
    plan.subject = _title_of(plan.path)
    plan.commit_if_unchanged = True
    plan.rewrites = True
    plan.may_plan_again = False


def _from_template(planning: Planning, name: str, content: str, given: dict[str, Any]) -> str:
    """Return a template filled in, with the content below it.

    The call's properties beat the template's.
    """
    path = planning.plan.path
    template_path = _template_named(planning, name)
    template = planning.plan.read_template(template_path) or ""
    text = templates.render(template, stem(path), planning.now, planning.layout.formats)
    if text is None:
        raise refused(
            "invalid_argument",
            "The template {path} needs Templater. Create the note in Obsidian, or give `content` "
            "alone.",
            path=template_path,
        )
    body = content[body_start(content) :]
    if not is_blank(body):
        text = sections.with_appended(text, body, len(text))
    in_content = properties.read(content)
    if in_content is None:
        raise phrases.PROPERTIES_BROKEN(path="`content`", reason=properties.why_invalid(content))
    return properties.with_changes(text, given | in_content, path)


def _template_named(planning: Planning, name: str) -> str:
    """Return the path of a note in the templates' folder, or else of any note."""
    folder = planning.layout.folders.get("templates", "")
    in_folder = _templates_in(planning.plan, folder)
    bare_name = name.strip("[]").removeprefix(f"{folder}/").removesuffix(".md")
    wanted = fold(f"{folder}/{bare_name}.md")
    for path in in_folder:
        if fold(path) == wanted:
            return path

    try:
        path = naming.find(planning.catalog, name, planning.now).path
    except DomainError as error:
        shown = [path for path in in_folder if not planning.catalog.is_hidden(path)]
        if shown and error.code == "unknown_note":
            raise refused(
                "unknown_note",
                "No template is named {name}. There are: {paths}",
                name=shorten(name, naming.LONGEST_SHOWN),
                paths=listed(shown, most=naming.MOST_CANDIDATES),
            ) from None
        raise
    if path not in in_folder:
        planning.plan.warnings.append(
            say("the text was copied from {path}, which is not in the templates folder.", path=path)
        )
    return path


def _templates_in(plan: Plan, folder: str) -> list[str]:
    """List the templates from the disk, since the catalog may leave their folder out."""
    if not folder:
        return []
    files = (plan.root / plan.locate(folder)).rglob("*.md")
    return sorted(file.relative_to(plan.root).as_posix() for file in files)


def _has_frontmatter(text: str) -> bool:
    return body_start(text) > 0


def _under_frontmatter_of(old: str, body: str) -> str:
    block = old[: body_start(old)]
    if body and not block.endswith("\n"):
        block += properties.line_break(old)
    return block + _in_line_endings_of(old, body)


def _with_missing_properties(planning: Planning, text: str, given: dict[str, Any], old: str) -> str:
    """Add the given properties, and the vault's usual ones, where `text` does not set them."""
    values: dict[str, Any] = {}
    if planning.layout.structured:
        values = {"tipo": "nota", "tags": [], "criado": planning.date}
    old_values = properties.read(old) or {}
    created = old_values.get("criado")
    if created and isinstance(created, str):
        values["criado"] = created
    values |= {key: value for key, value in given.items() if value is not None}

    filled = properties.with_defaults(text, values)
    if filled is not None:
        return filled
    if values:
        planning.plan.warnings.append(
            say("the content's own frontmatter is not plain YAML, so no key was added to it.")
        )
    return text


def edit_note(planning: Planning, path: object, edit: Edit) -> None:
    """Plan to change a part of a note. Appending to a day starts its daily note if need be."""
    plan = planning.plan
    name = coerce.required("path", path)
    change = _checked(edit, naming.heading_in(name))
    day = _day_appended_to(planning, name, change)
    if day:
        plan.path = _daily_path(planning, day)
    else:
        plan.path = planning.editable_path(name)

    if day and plan.read(plan.path) is None:
        before = _new_daily_note(planning, day)
        plan.headline = _CREATED
    else:
        before = planning.existing_text(plan.path)
        plan.headline = phrases.EDITED

    text = before
    if day and change.heading and not sections.span_if_any(text, change.heading, plan.path):
        text = sections.with_heading(text, change.heading, plan.path)
        plan.warnings.append(
            say("the note had no heading {heading}, so it was added.", heading=change.heading)
        )
    text = _with_text_changed(plan, text, change)
    text = properties.with_changes(text, change.properties, plan.path)
    checking.warn_of_damage(planning, before, text)
    plan.write(plan.path, text)
    plan.subject = planning.layout.wording(Message("update {title}"), title=_title_of(plan.path))


def _checked(edit: Edit, linked_heading: str) -> _Change:
    """Check and clean an edit. `linked_heading` is the heading that came with the note's name.

    A blank `old_text` or `new_text` is text, but a blank `append` counts as left out.
    """
    old_text = "" if edit.old_text is None else coerce.string("old_text", edit.old_text)
    new_text = None if edit.new_text is None else checking.text_from("new_text", edit.new_text)
    append = "" if coerce.is_absent(edit.append) else checking.text_from("append", edit.append)
    heading = "" if coerce.is_absent(edit.heading) else coerce.string("heading", edit.heading)
    values = checking.properties_from("properties", edit.properties)

    change = _Change(old_text, new_text, append, heading, values)
    if append or values:
        _check_addition(change)
        new_text = None
    else:
        _check_replacement(change, edit, linked_heading)
    checking.refuse_partial_page("new_text", new_text or "", replacing=old_text)
    checking.refuse_partial_page("append", append)

    if not heading and not change.sets_only_properties:
        heading = linked_heading
    heading = coerce.at_most("heading", " ".join(heading.split()), MAX_HEADING)
    return change._replace(new_text=new_text, heading=heading)


def _check_addition(change: _Change) -> None:
    """Refuse what does not go with `append` or `properties`."""
    if change.old_text or change.new_text:
        raise refused(
            "invalid_argument",
            "`old_text` and `new_text` do not go with `append` or `properties`. Make two calls.",
        )
    if change.heading and change.sets_only_properties:
        raise refused(
            "invalid_argument",
            "`properties` belong to the whole note. Add `append`, or leave `heading` out.",
        )


def _check_replacement(change: _Change, as_sent: Edit, linked_heading: str) -> None:
    """Refuse a replacement that lacks its new text, or what that replaces."""
    # Some models send every argument, the unused ones blank. That must not be taken for a wish to
    # empty the section.
    omits_the_unused = as_sent.old_text is None and as_sent.append is None
    empties_section = change.heading and change.new_text is not None and omits_the_unused
    if not (change.old_text or change.new_text or empties_section):
        raise refused(
            "invalid_argument",
            "An edit is required. Give `new_text` with `old_text` or `heading`, or `append`, or "
            "`properties`.",
        )
    if change.new_text is None:
        raise phrases.MISSING(name="new_text")
    if not (change.old_text or change.heading or linked_heading):
        raise phrases.MISSING(name="old_text")


def _day_appended_to(planning: Planning, name: str, change: _Change) -> datetime | None:
    """Return the day that `name` stands for, if this edit may start its daily note."""
    if not change.append:
        return None
    return naming.daily_note_named(planning.catalog, name, planning.now)


def _daily_path(planning: Planning, day: datetime) -> str:
    if not planning.layout.can_name_days:
        raise refused(
            "unknown_note",
            "This vault's daily notes are named in a language other than English or Portuguese. "
            "Give the note's path.",
        )
    path = planning.layout.daily_path(day)
    if path is None and planning.layout.problems:
        raise refused(
            "unknown_note",
            "There is no telling where daily notes go, since these cannot be read: {files}. Mend "
            "them, or give the note's path.",
            files=listed(planning.layout.problems),
        )
    if path is None:
        raise refused(
            "unknown_note",
            "This vault keeps no daily notes. Name another note, or turn on Daily notes in "
            "Obsidian.",
        )
    return planning.writable_path("path", path)


def _new_daily_note(planning: Planning, day: datetime) -> str:
    plan = planning.plan
    text = maps.new_daily_note(plan, planning.layout, plan.path, day)
    if text is None:
        raise refused(
            "unknown_note",
            "{path} does not exist, and its template needs Templater. Open that day's note in "
            "Obsidian, then repeat.",
            path=plan.path,
        )
    return text


def _with_text_changed(plan: Plan, text: str, change: _Change) -> str:
    """Append or replace, in the section that the change names or else in the whole note."""
    span = (0, len(text))
    place = plan.path
    if change.heading:
        span = sections.span_of(text, change.heading, plan.path)
        place = f"{plan.path} > {change.heading}"

    if change.append:
        end = sections.end_of_text(text, span) if change.heading else len(text)
        return sections.with_appended(text, change.append, end)
    if change.old_text:
        return _with_replacement(text, span, change.old_text, change.new_text or "", place)
    if change.new_text is not None:
        plan.rewrites = True
        plan.may_plan_again = False
        return sections.with_body(text, span, change.new_text)
    return text


def _with_replacement(text: str, within: Span, old: str, new: str, place: str) -> str:
    """Replace the one occurrence of `old` in a span. A refusal calls that span `place`."""
    offset, limit = within
    matches = text_match.places(text[offset:limit], old)
    if not matches:
        raise refused(
            "invalid_argument",
            "`old_text` is not in {path}. Read the note again and copy the passage exactly.",
            path=place,
        )
    if len(matches) > 1:
        raise refused(
            "invalid_argument",
            "`old_text` occurs more than once in {path}. Include more of the text around it.",
            path=place,
        )
    start, end = matches[0]
    start += offset
    end += offset
    if _is_all_crlf(text) and text[start - 1 : start + 1] == "\r\n":
        start -= 1  # never half a line break
    return text[:start] + _in_line_endings_of(text, new) + text[end:]


def _is_all_crlf(text: str) -> bool:
    return "\r\n" in text and text.count("\r\n") == text.count("\n")


def _in_line_endings_of(note: str, text: str) -> str:
    return re.sub(r"\r?\n", "\r\n", text) if _is_all_crlf(note) else text


def _title_of(path: str) -> str:
    """Return a note's file name as a commit names it: `my-note.md` is "My Note"."""
    words = re.split(r"[-_\s]+", stem(path))
    return " ".join(word[:1].upper() + word[1:] for word in words if word)
