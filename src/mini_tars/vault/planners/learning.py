"""Planning `vault_learn`: choosing the note for an insight.

The insight is never lost, and no note is overwritten.
"""

import os
import re
from collections.abc import Iterator
from typing import Any

from mini_tars.common import coerce
from mini_tars.common.text import fold, nfc, shorten
from mini_tars.errors import DomainError
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.vault.display import listed
from mini_tars.vault.notes import properties, sections, templates
from mini_tars.vault.notes.markdown import Markdown
from mini_tars.vault.notes.note import Note, body_start, is_blank, original_of, stem, texts_in
from mini_tars.vault.planners.lesson import MAX_SLUG, Lesson
from mini_tars.vault.reading.finder import Result
from mini_tars.vault.writing import relinking
from mini_tars.vault.writing.paths import INVISIBLE
from mini_tars.vault.writing.plan import LastingWarning
from mini_tars.vault.writing.planning import Planning

LEAD = 1.8  # how far the best note must be ahead of any other
SHARED_WORDS = 3  # the fewest that it must have in common with the lesson
_MOST_CHARACTERS_COMPARED = 8_192
_MOST_RESULTS = 6
_MAX_DOMAIN = 64
_MOST_SPARE_NAMES = 100

_NOT_IN_A_FOLDER = re.compile(rf'^\.|[\\*?\[\]:"<>|{INVISIBLE}]')
_NOT_IN_A_WIKI_DOMAIN = re.compile(r"[\s/#^]")
_WEB_ADDRESS = re.compile(r"(?i)\w://|\bwww\.")

_ALREADY_RECORDED = Message("Learning already recorded: {path}")
_IN_NEW_NOTE = Message("Learning recorded in a NEW note: {path}")
_APPENDED = Message("Learning APPENDED to the existing note: {path}")
_PROPAGATED = Message("Propagated to: {paths}")
_SOLUTION = Message("Solution")
_EXAMPLE = Message("Example")


def learn(
    planning: Planning,
    lesson: Lesson,
    dominio: object,
    confirm_novo_dominio: object,
    force_new: object,
) -> None:
    """Plan to record a lesson in a note, and to point to it from the maps and the daily note."""
    plan = planning.plan
    layout = planning.layout
    domain = nfc(coerce.required("dominio", dominio))
    folder = _folder_of(planning, domain)
    is_forced = coerce.boolean("force_new", force_new)
    is_new_domain = not os.path.isdir(plan.root / folder)
    if is_new_domain and not coerce.boolean("confirm_novo_dominio", confirm_novo_dominio):
        raise phrases.CONFIRM_DOMAIN(domain=domain, domains=listed(planning.domains()))
    plan.subject = lesson.title
    maps = planning.maps(_PROPAGATED)

    recorded_in = _note_that_has(planning, lesson, folder, is_forced=is_forced)
    if recorded_in:
        plan.path = recorded_in
        plan.headline = _ALREADY_RECORDED
        plan.reason = say("that note already has this very text.")
        return

    if is_forced:
        plan.reason = say("`force_new` was given.")
        _create(planning, lesson, folder, _path_by_title(planning, lesson, folder))
        is_new_note = True
    else:
        is_new_note = _append_or_create(planning, lesson, folder)
    plan.headline = _IN_NEW_NOTE if is_new_note else _APPENDED
    resolver = planning.announce_note(plan.path)

    def link_from(source: str) -> str:
        return relinking.link_to(plan.path, source, resolver, layout)

    if layout.structured:
        entry = f"- {link_from(layout.map_path(domain))} — {lesson.summary}"
        maps.list_in(domain, entry if is_new_note else None)
        if is_new_domain:
            maps.add_to_index(domain, f" — {lesson.summary}", create=True)
    if "daily" in layout.folders:
        about = layout.wording(lesson.kind)
        if lesson.project:
            about += f", {lesson.project}"
        maps.capture(lambda daily_path: f"{link_from(daily_path)} ({about})")
    _warn_of_missing_roles(planning)


def _warn_of_missing_roles(planning: Planning) -> None:
    """Say which of the notes that point at knowledge this vault does not keep."""
    roles = []
    if not planning.layout.structured:
        roles += [say("MOC"), phrases.ROLE_INDEX()]
    if "daily" not in planning.layout.folders:
        roles.append(say("daily note"))
    if roles:
        skipped = phrases.SKIPPED(roles=", ".join(roles))
        planning.plan.warnings.append(LastingWarning(skipped))


def _folder_of(planning: Planning, domain: str) -> str:
    """Return the domain's folder, or refuse its name.

    In a vault with no wiki folder, a domain is any folder.
    """
    layout = planning.layout
    if not _is_valid_domain(domain, in_wiki=layout.structured):
        raise refused(
            "invalid_argument",
            '"{domain}" cannot be a `dominio`. Give a plain folder name of up to {limit} '
            'characters, such as "docker".',
            domain=shorten(domain, 80),
            limit=_MAX_DOMAIN,
        )
    folder = f"{layout.folders['wiki']}/{domain}" if layout.structured else domain.rstrip("/")
    any_note = planning.writable_path("dominio", f"{folder}/note.md")
    return any_note.rpartition("/")[0]


def _is_valid_domain(domain: str, *, in_wiki: bool) -> bool:
    if _NOT_IN_A_FOLDER.search(domain):
        return False
    if in_wiki:
        return len(domain) <= _MAX_DOMAIN and not _NOT_IN_A_WIKI_DOMAIN.search(domain)
    return True


def _note_that_has(
    planning: Planning, lesson: Lesson, folder: str, *, is_forced: bool
) -> str | None:
    """Return the path of a note in `folder` that already holds the lesson, if there is one.

    If a new note is forced, having been appended somewhere does not count: that may be what went
    wrong.
    """
    title = re.escape(lesson.title)
    for path, note in planning.catalog.notes.items():
        if not path.startswith(f"{folder}/"):
            continue
        text = note.text.replace("\r\n", "\n")
        if lesson.insight not in text:
            continue
        body = _body_for(planning, lesson, text)
        if f"\n{body}" not in f"\n{text}\n":
            continue
        was_appended = re.search(rf"(?m)^## \S+ — {title}$", text)
        if was_appended and is_forced:
            continue
        is_its_own_note = re.search(rf"(?m)^# {title}$", text) or stem(path) == lesson.slug
        if was_appended or is_its_own_note:
            return path
    return None


def _body_for(planning: Planning, lesson: Lesson, text: str) -> str:
    """Return the lesson as it is written into a note that has this text."""
    context_label = planning.layout.section("context", text)
    links_heading = planning.layout.section("links", text)
    return lesson.body(context_label, links_heading)


def _append_or_create(planning: Planning, lesson: Lesson, folder: str) -> bool:
    """Put the lesson in a note, and tell whether that note is new.

    The best match is tried first, then the note that the title names, and then a spare name.
    """
    plan = planning.plan
    best_match = _clear_match(planning, lesson, folder)
    if best_match and _try_to_append(planning, lesson, best_match):
        return False

    by_title = _path_by_title(planning, lesson, folder)
    if _try_to_append(planning, lesson, by_title):
        plan.warnings.append(say("only the title matched; the text went to {path}.", path=by_title))
        return False

    _create(planning, lesson, folder, by_title)
    if best_match or plan.path != by_title:
        plan.warnings.append(
            say(
                "{wanted} could not take the text, which went to {path}.",
                wanted=best_match or by_title,
                path=plan.path,
            )
        )
    return True


def _clear_match(planning: Planning, lesson: Lesson, folder: str) -> str | None:
    """Return the note to append to, or None if there is any doubt, and set the plan's reason."""
    plan = planning.plan
    query = f"{lesson.title}\n{lesson.insight}"
    if len(query) > _MOST_CHARACTERS_COMPARED:
        query = query[:_MOST_CHARACTERS_COMPARED]
        plan.warnings.append(
            say(
                "only the first {limit} characters were compared with other notes; all were "
                "written.",
                limit=_MOST_CHARACTERS_COMPARED,
            )
        )
    results, _ = planning.finder.search(query, _MOST_RESULTS, wanted=_is_no_copy)
    if not results:
        plan.reason = say("no note matches.")
        return None
    doubt = _doubt_about_best(planning, lesson, folder, query, results)
    if doubt:
        plan.reason = doubt
        return None
    path = results[0].note.path
    plan.reason = say(
        "{path} matches strongly, is in this domain, and has no close rival.", path=nfc(path)
    )
    return path


def _is_no_copy(note: Note) -> bool:
    return not original_of(note.path)


def _doubt_about_best(
    planning: Planning, lesson: Lesson, folder: str, query: str, results: list[Result]
) -> str | None:
    """Return why the first of the results should not get the lesson, or None if it should."""
    best = results[0]
    path = nfc(best.note.path)
    is_in_domain = best.note.path.startswith(f"{folder}/")
    if best.via_graph or not is_in_domain or planning.layout.is_structural(best.note):
        return say("the best match, {path}, is not a knowledge note of this domain.", path=path)
    objection = _objection(lesson, best.note)
    if objection:
        return objection
    rivals = [result for result in results if result.note is not best.note]
    if rivals and best.score < LEAD * rivals[0].score:
        return say(
            "the best match, {path}, is not {lead} times ahead of the next.", path=path, lead=LEAD
        )
    if not _is_about(planning, lesson, query, best):
        return say("the best match, {path}, is weak.", path=path)
    return None


def _objection(lesson: Lesson, note: Note) -> str | None:
    """Return why a note should not get the lesson, however well it matches, or None if it may."""
    path = nfc(note.path)
    if _is_clipped_article(note):  # the lesson would pass for the author's words
        return say("the best match, {path}, is a clipped article.", path=path)
    if lesson.only_looks_like(note.title):
        return say("the best match, {path}, has a similar title for another subject.", path=path)
    return None


def _is_clipped_article(note: Note) -> bool:
    for key, value in note.properties.items():
        if key.lower() == "source" and any(_WEB_ADDRESS.search(text) for text in texts_in(value)):
            return True
    return False


def _is_about(planning: Planning, lesson: Lesson, query: str, best: Result) -> bool:
    """Tell whether the best note shares enough words with the lesson, and matches it strongly.

    A strong match of the title alone will do, because an insight brings new words, so the right
    note may match it weakly.
    """
    by_title, _ = planning.finder.search(lesson.title, _MOST_RESULTS)
    if planning.finder.words_shared(query, best.note) < SHARED_WORDS:
        return False
    if not best.weak:
        return True
    return any(result.note is best.note and not result.weak for result in by_title)


def _path_by_title(planning: Planning, lesson: Lesson, folder: str) -> str:
    """Return the path of the note that is named as the lesson's title, else as its slug.

    If that note may not get the lesson, prefer a note with the same title that took a spare name.
    """
    notes = planning.catalog.notes
    wanted = fold(f"{folder}/{lesson.title}.md")
    namesakes = [path for path in notes if fold(path) == wanted]
    named = min(namesakes) if namesakes else planning.plan.locate(f"{folder}/{lesson.slug}.md")
    if named not in notes or not _objection(lesson, notes[named]):
        return named

    spare_prefix = f"{folder}/{lesson.slug}-"
    spares = [path for path in notes if path.startswith(spare_prefix)]
    same_title = [path for path in spares if fold(notes[path].title) == fold(lesson.title)]
    return min(same_title, default=named)


def _is_structural(planning: Planning, path: str) -> bool:
    note = planning.catalog.notes.get(path) or Note(path)
    return planning.layout.is_structural(note)


def _try_to_append(planning: Planning, lesson: Lesson, path: str) -> bool:
    """Plan to add the lesson at the end of a note, and tell whether that note could take it."""
    plan = planning.plan
    if _is_structural(planning, path):
        return False
    note = planning.catalog.notes.get(path)
    if note and _objection(lesson, note):
        return False
    try:
        text = plan.read(path) or ""
        if is_blank(text):
            return False
        section = f"\n\n## {planning.date} — {lesson.title}\n\n{_body_for(planning, lesson, text)}"
        plan.write(path, text.rstrip() + section.replace("\n", properties.line_break(text)))
    except DomainError:  # it cannot be read, is read-only, or would be too long
        return False
    plan.path = path
    return True


def _create(planning: Planning, lesson: Lesson, folder: str, preferred: str) -> None:
    """Plan a new note for the lesson at `preferred`, or else under the first free spare name."""
    if _try_to_create(planning, lesson, preferred):
        return
    for name in _spare_names(lesson.slug, planning.date):
        path = planning.plan.locate(f"{folder}/{name}.md")
        if _try_to_create(planning, lesson, path):
            return
    raise refused(
        "vault_error",
        "No note could be written in {folder}, and the insight was not saved. Shorten it, or use "
        "another title.",
        folder=folder,
    )


def _spare_names(slug: str, date: str) -> Iterator[str]:
    for number in range(1, _MOST_SPARE_NAMES + 1):
        suffix = f"-{date}" if number == 1 else f"-{date}-{number}"
        yield slug[: MAX_SLUG - len(suffix)].rstrip("-") + suffix


def _try_to_create(planning: Planning, lesson: Lesson, path: str) -> bool:
    """Plan a new note for the lesson, and tell whether `path` was free for it."""
    plan = planning.plan
    if _is_structural(planning, path):
        return False
    try:
        if not is_blank(plan.read(path) or ""):
            return False
        plan.write(path, _new_note(planning, lesson))
    except DomainError:  # a folder, a link or a read-only file has that name
        return False
    plan.path = path
    return True


def _new_note(planning: Planning, lesson: Lesson) -> str:
    """Return a new note's text: its outline, with the lesson ahead of the first section."""
    outline = _outline(planning, lesson)
    body = _body_for(planning, lesson, outline)
    # The lesson has its own line of context.
    outline = _without_empty_section(outline, planning.layout.section("context", outline))

    split_at = _first_section_start(outline)
    opening = outline[:split_at].rstrip()
    rest = outline[split_at:].rstrip()
    text = f"{opening}\n\n{body}".lstrip("\n")
    if rest:
        text += f"\n{rest}\n"
    return text


def _outline(planning: Planning, lesson: Lesson) -> str:
    """Return a new note without the lesson: from the vault's template, or else the built-in one."""
    layout = planning.layout
    text = f"# {lesson.title}\n"
    values: dict[str, Any] = {}
    if layout.structured:
        values = {"tipo": "wiki", "tags": lesson.tags, "criado": planning.date}
        text += f"\n## {layout.wording(_SOLUTION)}\n\n## {layout.wording(_EXAMPLE)}\n"
    elif lesson.tags:
        values = {"tags": lesson.tags}
    from_template = _from_template(planning, lesson, values)
    if from_template:
        return from_template
    return properties.with_defaults(text, values) or text


def _from_template(planning: Planning, lesson: Lesson, values: dict[str, Any]) -> str | None:
    """Return the vault's wiki template filled in. One that cannot be used gets a warning."""
    plan = planning.plan
    folder = planning.layout.folders.get("templates")
    if not folder:
        return None
    path = f"{folder}/wiki.md"
    try:
        template = plan.read_template(plan.locate(path))
        if template is None:
            return None
        template = template.replace("\r\n", "\n")
        text = templates.render(template, lesson.title, planning.now, planning.layout.formats)
        if text:
            text = properties.with_defaults(text, values)
    except DomainError:
        text = None
    if text:
        return text
    plan.warnings.append(
        say(
            "{path} has an unknown token or is not a usable note, so the built-in template was "
            "used.",
            path=path,
        )
    )
    return None


def _without_empty_section(text: str, heading: str) -> str:
    _, section = sections.under_h2(text, heading)
    if not section:
        return text
    start, end = section
    if not is_blank(text[start:end]):
        return text
    heading_start = text.rfind("\n", 0, start - 1) + 1
    return text[:heading_start] + text[end:]


def _first_section_start(text: str) -> int:
    """Return where the first heading of level 2 starts, or else the end of the text."""
    for heading in Markdown(text, body_start(text)).headings():
        if heading.level == 2:
            return heading.start
    return len(text)
