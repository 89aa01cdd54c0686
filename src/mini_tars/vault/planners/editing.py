"""Planning `vault_write_note` and `vault_edit_note`."""

import re
from datetime import datetime
from typing import Any, NamedTuple

from mini_tars.common import coerce
from mini_tars.common.text import fold, shorten
from mini_tars.errors import DomainError
from mini_tars.messages import Message, Refusal, phrases, refused, say
from mini_tars.vault.display import listed
from mini_tars.vault.notes import properties, sections, templates, text_match
from mini_tars.vault.notes.markdown import Span
from mini_tars.vault.notes.note import body_start, is_blank, stem
from mini_tars.vault.planners import checking
from mini_tars.vault.reading import disk, naming
from mini_tars.vault.writing import maps
from mini_tars.vault.writing.planning import Planning

MAX_HEADING = 1000  # characters

_CREATED = Message("Note created: {path}")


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


def write_note(
    planning: Planning, path: object, content: object, frontmatter: object, template: object
) -> None:
    if content is None and coerce.absent(template):
        raise phrases.MISSING(name="content")
    text, encoding = disk.as_utf8("" if content is None else checking.text_from("content", content))
    plan, given = planning.plan, checking.properties_from("frontmatter", frontmatter)
    plan.path = planning.writable("path", path)
    old = plan.read(plan.path)
    checking.refuse_partial_page("content", text, replacing=old or "")
    if not coerce.absent(template):
        if old and not is_blank(old):
            raise phrases.PATH_TAKEN(path=plan.path)
        text = _from_template(planning, coerce.string("template", template).strip(), text, given)
    checking.refuse_one_section(planning, old or "", text)
    if old and body_start(old) and not body_start(text):
        text = properties.with_changes(_under_frontmatter_of(old, text), given, plan.path)
    else:
        text = _with_gaps_filled(planning, text, given, old or "")
    planning.resolver_with(plan.path)
    checking.warn_of_damage(planning, old or "", text)
    plan.write(plan.path, text, encoding=encoding)
    plan.commit_if_unchanged, plan.rewrites, plan.may_plan_again = True, True, False
    plan.headline, plan.subject = (
        _CREATED if old is None else Message("Note replaced: {path}"),
        _name(plan.path),
    )


def _from_template(planning: Planning, name: str, content: str, given: dict[str, Any]) -> str:
    """Return a template filled in, with the content below it.

    The call's properties beat the template's.
    """
    plan, source = planning.plan, _template_named(planning, name)
    text = templates.render(
        planning.existing(source), stem(plan.path), planning.now, planning.layout.formats
    )
    if text is None:
        raise refused(
            "invalid_argument",
            "The template {path} needs Templater. Create the note in Obsidian, or give `content` "
            "alone.",
            path=source,
        )
    if not is_blank(body := content[body_start(content) :]):
        text = sections.with_appended(text, body, len(text))
    if (in_content := properties.read(content)) is None:
        raise phrases.PROPERTIES_BROKEN(path="`content`", reason=properties.problem(content))
    return properties.with_changes(text, given | in_content, plan.path)


def _template_named(planning: Planning, name: str) -> str:
    """Return the path of a note in the templates' folder, which the catalogue may leave out, or
    else of any note.
    """
    plan, folder = planning.plan, planning.layout.folders.get("templates", "")
    files = (plan.root / plan.locate(folder)).rglob("*.md") if folder else ()
    own = sorted(file.relative_to(plan.root).as_posix() for file in files)
    bare_name = name.strip("[]").removeprefix(f"{folder}/").removesuffix(".md")
    for path in own:
        if fold(path) == fold(f"{folder}/{bare_name}.md"):
            return path
    try:
        path = naming.find(planning.catalog, name, planning.now).path
    except DomainError as error:
        if own and error.code == "unknown_note":
            choices = listed(own, most=naming.MOST_CANDIDATES)
            raise refused(
                "unknown_note",
                "No template is named {name}. There are: {paths}",
                name=shorten(name, naming.LONGEST_SHOWN),
                paths=choices,
            ) from None
        raise
    if path not in own:
        plan.warnings.append(
            say("the text was copied from {path}, which is not in the templates folder.", path=path)
        )
    return path


def _under_frontmatter_of(old: str, body: str) -> str:
    block = old[: body_start(old)]
    line_break = "" if block.endswith("\n") or not body else properties.line_break(old)
    return block + line_break + _in_line_endings_of(old, body)


def _with_gaps_filled(planning: Planning, text: str, given: dict[str, Any], old: str) -> str:
    values: dict[str, Any] = (
        {"tipo": "nota", "tags": [], "criado": planning.date} if planning.layout.structured else {}
    )
    if isinstance(created := (properties.read(old) or {}).get("criado"), str) and created:
        values["criado"] = created
    values |= {key: value for key, value in given.items() if value is not None}
    if (filled := properties.with_defaults(text, values)) is None and values:
        planning.plan.warnings.append(
            say("the content's own frontmatter is not plain YAML, so no key was added to it.")
        )
    return text if filled is None else filled


def edit_note(planning: Planning, path: object, edit: Edit) -> None:
    plan, name = planning.plan, coerce.required("path", path)
    change = _checked(edit, naming.heading_in(name))
    # a missing one is likelier a mistake
    may_create = change.append and fold(name.strip()) not in naming.YESTERDAY
    day = naming.daily_note_named(planning.catalog, name, planning.now) if may_create else None
    plan.path = _daily_path(planning, day) if day else planning.editable(name)
    opening = _daily_opening(planning, day) if day and plan.read(plan.path) is None else None
    text = before = planning.existing(plan.path) if opening is None else opening
    if change.heading and day and not sections.named_if_any(text, change.heading, plan.path):
        text = sections.with_heading(text, change.heading, plan.path)
        plan.warnings.append(
            say("the note had no heading {heading}, so it was added.", heading=change.heading)
        )
    span = sections.named(text, change.heading, plan.path) if change.heading else (0, len(text))
    if change.append:
        text = sections.with_appended(text, change.append, span[1])
    elif change.old_text:
        place = f"{plan.path} > {change.heading}" if change.heading else plan.path
        text = _with_replacement(text, span, change.old_text, change.new_text or "", place)
    elif change.new_text is not None:
        text = sections.with_body(text, span, change.new_text)
        plan.rewrites, plan.may_plan_again = True, False
    text = properties.with_changes(text, change.properties, plan.path)
    checking.warn_of_damage(planning, before, text)
    plan.write(plan.path, text)
    plan.headline = phrases.EDITED if opening is None else _CREATED
    plan.subject = f"atualizar {_name(plan.path)}"


def _checked(edit: Edit, linked_heading: str) -> _Change:
    """Check and clean an edit.

    A blank `old_text` or `new_text` is text, but a blank `append` counts as left out.
    """
    old_text = "" if edit.old_text is None else coerce.string("old_text", edit.old_text)
    new_text = None if edit.new_text is None else checking.text_from("new_text", edit.new_text)
    append = "" if coerce.absent(edit.append) else checking.text_from("append", edit.append)
    heading = "" if coerce.absent(edit.heading) else coerce.string("heading", edit.heading)
    values = checking.properties_from("properties", edit.properties)
    # Some models send every argument, the unused ones blank. That must not be taken for a wish to
    # empty the section.
    empties_section = (
        heading and new_text is not None and edit.old_text is None and edit.append is None
    )
    if append or values:
        if old_text or new_text:
            raise refused(
                "invalid_argument",
                "`old_text` and `new_text` do not go with `append` or `properties`. Make two "
                "calls.",
            )
        if heading and not append:
            raise refused(
                "invalid_argument",
                "`properties` belong to the whole note. Add `append`, or leave `heading` out.",
            )
        new_text = None
    elif not (old_text or new_text or empties_section):
        raise refused(
            "invalid_argument",
            "An edit is required. Give `new_text` with `old_text` or `heading`, or `append`, or "
            "`properties`.",
        )
    elif new_text is None or not (old_text or heading or linked_heading):
        raise phrases.MISSING(name="new_text" if old_text else "old_text")
    heading = " ".join((heading or (linked_heading if append or not values else "")).split())
    checking.refuse_partial_page("new_text", new_text or "", replacing=old_text)
    checking.refuse_partial_page("append", append)
    return _Change(
        old_text, new_text, append, coerce.at_most("heading", heading, MAX_HEADING), values
    )


def _daily_path(planning: Planning, day: datetime) -> str:
    if (path := planning.layout.daily_path(day)) is None:
        raise refused(
            "unknown_note",
            "This vault keeps no daily notes. Name another note, or turn on Daily notes in "
            "Obsidian.",
        )
    return planning.writable("path", path)


def _daily_opening(planning: Planning, day: datetime) -> str:
    if (
        text := maps.new_daily_note(planning.plan, planning.layout, planning.plan.path, day)
    ) is None:
        raise refused(
            "unknown_note",
            "{path} does not exist, and its template needs Templater. Open that day's note in "
            "Obsidian, then repeat.",
            path=planning.plan.path,
        )
    return text


def _with_replacement(text: str, within: Span, old: str, new: str, place: str) -> str:
    found = text_match.places(text[slice(*within)], old)
    if len(found) != 1:
        raise (
            Refusal(
                "invalid_argument",
                "`old_text` occurs more than once in {path}. Include more of the text around it.",
            )
            if found
            else Refusal(
                "invalid_argument",
                "`old_text` is not in {path}. Read the note again and copy the passage exactly.",
            )
        )(path=place)
    start, end = (within[0] + at for at in found[0])
    if _is_all_crlf(text) and text[start - 1 : start + 1] == "\r\n":
        start -= 1  # never half a line break
    return text[:start] + _in_line_endings_of(text, new) + text[end:]


def _is_all_crlf(text: str) -> bool:
    return "\r\n" in text and text.count("\r\n") == text.count("\n")


def _in_line_endings_of(note: str, text: str) -> str:
    return re.sub(r"\r?\n", "\r\n", text) if _is_all_crlf(note) else text


def _name(path: str) -> str:
    return " ".join(
        word[:1].upper() + word[1:] for word in re.split(r"[-_\s]+", stem(path)) if word
    )
