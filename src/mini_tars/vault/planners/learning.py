"""Planning `vault_learn`: choosing the note for an insight.

The insight is never lost, and no note is overwritten.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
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
SHARED_WORDS = 3
_SCANNED = 8_192
_MAX_DOMAIN = 64
_SPARE_NAMES = 100
_ADDRESS = re.compile(r"(?i)\w://|\bwww\.")

_WHY_CLEAR = Message("{path} matches strongly, is in this domain, and has no close rival.")
_SOLUTION = Message("Solution")
_EXAMPLE = Message("Example")


def learn(
    planning: Planning,
    lesson: Lesson,
    dominio: object,
    confirm_novo_dominio: object,
    force_new: object,
) -> None:
    plan, layout = planning.plan, planning.layout
    domain = nfc(coerce.required("dominio", dominio))
    folder, forced = _folder(planning, domain), coerce.boolean("force_new", force_new)
    is_new = not os.path.isdir(plan.root / folder)
    if is_new and not coerce.boolean("confirm_novo_dominio", confirm_novo_dominio):
        raise phrases.CONFIRM_DOMAIN(domain=domain, domains=listed(planning.domains()))
    plan.subject, maps = lesson.title, planning.maps(Message("Propagated to: {paths}"))
    if known := _already_in(planning, lesson, folder, forced=forced):
        plan.path, plan.headline, plan.reason = (
            known,
            Message("Learning already recorded: {path}"),
            say("that note already has this very text."),
        )
        return

    if forced:
        plan.reason = say("`force_new` was given.")
        _create(planning, lesson, folder, _named_by_title(planning, lesson, folder))
    created = forced or _place(planning, lesson, folder)
    plan.headline = (
        Message("Learning recorded in a NEW note: {path}")
        if created
        else Message("Learning APPENDED to the existing note: {path}")
    )
    resolver = planning.resolver_with(plan.path)
    if layout.structured:
        link = relinking.link_to(plan.path, layout.map_path(domain), resolver, layout)
        maps.list_in(domain, f"- {link} — {lesson.summary}" if created else None)
        if is_new:
            maps.announce(domain, f" — {lesson.summary}", create=True)
    if "daily" in layout.folders:
        about = ", ".join(filter(None, (lesson.kind, lesson.project)))
        maps.capture(
            lambda daily: f"{relinking.link_to(plan.path, daily, resolver, layout)} ({about})"
        )
    lacking = [] if layout.structured else [Message("MOC"), phrases.ROLE_INDEX]
    if "daily" not in layout.folders:
        lacking.append(Message("daily note"))
    if lacking:
        plan.warnings.append(
            LastingWarning(phrases.SKIPPED(roles=", ".join(role() for role in lacking)))
        )


def _folder(planning: Planning, domain: str) -> str:
    """Return the domain's folder, or refuse its name.

    In a vault with no wiki folder, a domain is any folder.
    """
    structured = planning.layout.structured
    forbidden = rf'^\.|[\\*?\[\]:"<>|{INVISIBLE}]' + (r"|[\s/#^]" if structured else "")
    if re.search(forbidden, domain) or (structured and len(domain) > _MAX_DOMAIN):
        raise refused(
            "invalid_argument",
            '"{domain}" cannot be a `dominio`. Give a plain folder name of up to {limit} '
            'characters, such as "docker".',
            domain=shorten(domain, 80),
            limit=_MAX_DOMAIN,
        )
    folder = f"{planning.layout.folders['wiki']}/{domain}" if structured else domain.rstrip("/")
    return planning.writable("dominio", f"{folder}/note.md").rpartition("/")[0]


def _already_in(planning: Planning, lesson: Lesson, folder: str, *, forced: bool) -> str | None:
    """Return the path of a note in `folder` that already holds the lesson, if there is one.

    If a new note is `forced`, having been appended somewhere does not count: that may be what went
    wrong.
    """
    title = re.escape(lesson.title)
    for path, note in planning.catalog.notes.items():
        text = note.text.replace("\r\n", "\n") if path.startswith(f"{folder}/") else ""
        if lesson.insight in text and f"\n{_body(planning, lesson, text)}" in f"\n{text}\n":
            if re.search(rf"(?m)^## \S+ — {title}$", text):
                if not forced:
                    return path
            elif re.search(rf"(?m)^# {title}$", text) or stem(path) == lesson.slug:
                return path
    return None


def _body(planning: Planning, lesson: Lesson, text: str) -> str:
    """Return the lesson as it is written into a note that has this text."""
    return lesson.body(
        planning.layout.section("context", text), planning.layout.section("links", text)
    )


def _place(planning: Planning, lesson: Lesson, folder: str) -> bool:
    """Put the insight in the best note, else the one that its title names, else a spare.

    Tell whether that is new.
    """
    plan = planning.plan
    chosen = _choose(planning, lesson, folder)
    if chosen and _append(planning, lesson, chosen):
        return False
    named = _named_by_title(planning, lesson, folder)
    if _append(planning, lesson, named):
        plan.warnings.append(say("only the title matched; the text went to {path}.", path=named))
        return False
    _create(planning, lesson, folder, named)
    if chosen or plan.path != named:
        plan.warnings.append(
            say(
                "{wanted} could not take the text, which went to {path}.",
                wanted=chosen or named,
                path=plan.path,
            )
        )
    return True


def _named_by_title(planning: Planning, lesson: Lesson, folder: str) -> str:
    """Return the path of the note that is named as the lesson's title, else as its slug.

    If that note may not get the lesson, prefer a note with the same title that took a spare name.
    """
    notes, wanted = planning.catalog.notes, fold(f"{folder}/{lesson.title}.md")
    namesake = min((path for path in notes if fold(path) == wanted), default=None)
    named = namesake or planning.plan.locate(f"{folder}/{lesson.slug}.md")
    if named not in notes or not _objection(lesson, notes[named]):
        return named
    spares = (path for path in notes if path.startswith(f"{folder}/{lesson.slug}-"))
    return min(
        (path for path in spares if fold(notes[path].title) == fold(lesson.title)), default=named
    )


def _objection(lesson: Lesson, note: Note) -> Message | None:
    """Return why a note should not get the lesson, however well it matches, or None if it may."""
    sources = (
        text
        for key, value in note.properties.items()
        if key.lower() == "source"
        for text in texts_in(value)
    )
    if any(_ADDRESS.search(source) for source in sources):
        # the lesson would pass for the author's words
        return Message("the best match, {path}, is a clipped article.")
    return (
        Message("the best match, {path}, has a similar title for another subject.")
        if lesson.only_looks_like(note.title)
        else None
    )


def _create(planning: Planning, lesson: Lesson, folder: str, preferred: str) -> None:
    """Plan a new note for the lesson at `preferred`, or else under the first spare name that is
    free.
    """
    plan = planning.plan
    spares = (
        plan.locate(f"{folder}/{name}.md") for name in _spare_names(lesson.slug, planning.date)
    )
    for path in chain([preferred], spares):
        with suppress(DomainError):  # a folder, a link, a read-only file: the next name
            if not _is_structural(planning, path) and is_blank(plan.read(path) or ""):
                plan.write(path, _new_note(planning, lesson))
                plan.path = path
                return
    raise refused(
        "vault_error",
        "No note could be written in {folder}, and the insight was not saved. Shorten it, or use "
        "another title.",
        folder=folder,
    )


def _is_structural(planning: Planning, path: str) -> bool:
    return planning.layout.is_structural(planning.catalog.notes.get(path) or Note(path))


def _choose(planning: Planning, lesson: Lesson, folder: str) -> str | None:
    """Return the note to append to, or None if there is any doubt, and set the plan's reason."""
    plan, text = planning.plan, f"{lesson.title}\n{lesson.insight}"
    if len(text) > _SCANNED:
        plan.warnings.append(
            say(
                "only the first {limit} characters were compared with other notes; all were "
                "written.",
                limit=_SCANNED,
            )
        )
    query = text[:_SCANNED]
    results, _ = planning.finder.search(query, 6, wanted=_is_no_copy)
    if not results:
        plan.reason = say("no note matches.")
        return None
    top = results[0]
    rival = next((result for result in results if result.note is not top.note), None)
    if (
        top.via_graph
        or not top.note.path.startswith(f"{folder}/")
        or planning.layout.is_structural(top.note)
    ):
        why = Message("the best match, {path}, is not a knowledge note of this domain.")
    elif objection := _objection(lesson, top.note):
        why = objection
    elif rival and top.score < LEAD * rival.score:
        why = Message("the best match, {path}, is not {lead} times ahead of the next.")
    elif not _is_about(planning, lesson, query, top):
        why = Message("the best match, {path}, is weak.")
    else:
        why = _WHY_CLEAR
    plan.reason = why(path=nfc(top.note.path), lead=LEAD)
    return top.note.path if why is _WHY_CLEAR else None


def _is_no_copy(note: Note) -> bool:
    return not original_of(note.path)


def _is_about(planning: Planning, lesson: Lesson, query: str, top: Result) -> bool:
    """Tell whether the top note shares enough words with the lesson, and matches it or its title
    strongly.

    The title is tried too because an insight brings new words, so the right note may match it
    weakly.
    """
    by_title = (
        not result.weak
        for result in planning.finder.search(lesson.title, 6)[0]
        if result.note is top.note
    )
    return planning.finder.words_shared(query, top.note) >= SHARED_WORDS and (
        not top.weak or any(by_title)
    )


def _spare_names(slug: str, date: str) -> Iterator[str]:
    for number in range(1, _SPARE_NAMES + 1):
        suffix = f"-{date}" + (f"-{number}" if number > 1 else "")
        yield slug[: MAX_SLUG - len(suffix)].rstrip("-") + suffix


def _append(planning: Planning, lesson: Lesson, path: str) -> bool:
    note = planning.catalog.notes.get(path)
    if _is_structural(planning, path) or (note and _objection(lesson, note)):
        return False
    with suppress(DomainError):
        text = planning.plan.read(path) or ""
        if not is_blank(text):
            added = f"\n\n## {planning.date} — {lesson.title}\n\n{_body(planning, lesson, text)}"
            planning.plan.write(
                path, text.rstrip() + added.replace("\n", properties.line_break(text))
            )
            planning.plan.path = path
            return True
    return False


def _new_note(planning: Planning, lesson: Lesson) -> str:
    layout = planning.layout
    values: dict[str, Any] = {"tags": lesson.tags} if lesson.tags else {}
    text = f"# {lesson.title}\n"
    if layout.structured:
        values = {"tipo": "wiki", "tags": lesson.tags, "criado": planning.date}
        text += f"\n## {layout.wording(_SOLUTION)}\n\n## {layout.wording(_EXAMPLE)}\n"
    text = (
        _from_template(planning, lesson, values) or properties.with_defaults(text, values) or text
    )
    body = _body(planning, lesson, text)
    markdown, context = sections.find(text, layout.section("context", text))
    if context and not text[slice(*context)].strip():
        text = text[: text.rfind("\n", 0, context[0] - 1) + 1] + text[context[1] :]
        markdown = Markdown(text, body_start(text))
    at = next((heading.start for heading in markdown.headings() if heading.level == 2), len(text))
    rest = text[at:].rstrip()
    return f"{text[:at].rstrip()}\n\n{body}".lstrip("\n") + (rest and f"\n{rest}\n")


def _from_template(planning: Planning, lesson: Lesson, values: dict[str, Any]) -> str | None:
    if not (folder := planning.layout.folders.get("templates")):
        return None
    with suppress(DomainError):
        if (template := planning.plan.read(planning.plan.locate(f"{folder}/wiki.md"))) is None:
            return None
        rendered = templates.render(
            template.replace("\r\n", "\n"), lesson.title, planning.now, planning.layout.formats
        )
        if rendered and (filled := properties.with_defaults(rendered, values)):
            return filled
    planning.plan.warnings.append(
        say(
            "{path} has an unknown token or is not a usable note, so the built-in template was "
            "used.",
            path=f"{folder}/wiki.md",
        )
    )
    return None
