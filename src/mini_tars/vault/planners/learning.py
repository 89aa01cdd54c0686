"""Planning `vault_learn`: where an insight goes. It is never lost, and no note is overwritten."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from mini_tars.common import coerce
from mini_tars.common.text import fold, nfc, shorten
from mini_tars.errors import DomainError
from mini_tars.messages import vault_learning, vault_writing
from mini_tars.vault.display import listed
from mini_tars.vault.notes import properties, sections, templates
from mini_tars.vault.notes.markdown import Markdown
from mini_tars.vault.notes.note import Note, body_start, is_blank, stem
from mini_tars.vault.planners.lesson import MAX_SLUG, Lesson
from mini_tars.vault.reading.finder import Result
from mini_tars.vault.writing import relinking
from mini_tars.vault.writing.draft import Draft
from mini_tars.vault.writing.paths import INVISIBLE

LEAD = 1.8  # how far the best note must be ahead of any other
SHARED_WORDS = 3
_SCANNED = 8_192
_MAX_DOMAIN = 64
_SPARE_NAMES = 100


def learn(draft: Draft, lesson: Lesson, dominio: object, confirm_novo_dominio: object, force_new: object) -> None:
    plan, layout = draft.plan, draft.layout
    domain = nfc(coerce.required("dominio", dominio))
    folder = _folder(draft, domain)
    is_new = not os.path.isdir(plan.root / folder)
    if is_new and not coerce.boolean("confirm_novo_dominio", confirm_novo_dominio):
        raise vault_writing.CONFIRM_DOMAIN(domain=domain, domains=listed(draft.domains()))
    plan.subject, maps = lesson.title, draft.maps(vault_learning.PROPAGATED)
    if known := _already_in(draft, lesson, folder):
        plan.path, plan.headline, plan.reason = known, vault_learning.KNOWN, vault_learning.WHY_KNOWN()
        return

    created = _place(draft, lesson, folder)
    plan.headline = vault_learning.LEARNED if created else vault_learning.APPENDED
    resolver = draft.resolver_with(plan.path)
    if layout.structured:
        link = relinking.link_to(plan.path, layout.map_path(domain), resolver, layout)
        maps.list_in(domain, f"- {link} — {lesson.summary}" if created else None)
        if is_new:
            maps.announce(domain, f" — {lesson.summary}", create=True)
    if "daily" in layout.folders:
        about = ", ".join(filter(None, (lesson.kind, lesson.project)))
        maps.capture(lambda daily: f"{relinking.link_to(plan.path, daily, resolver, layout)} ({about})")
    lacking = [vault_learning.ROLE_MAP, vault_learning.ROLE_INDEX] * (not layout.structured) + [
        vault_learning.ROLE_DAILY
    ] * ("daily" not in layout.folders)
    if lacking:
        plan.warnings.append(vault_learning.SKIPPED(roles=", ".join(role() for role in lacking)))


def _folder(draft: Draft, domain: str) -> str:
    """In a vault with no wiki folder, a domain is any folder."""
    structured = draft.layout.structured
    forbidden = rf'^\.|[\\*?\[\]:"<>|{INVISIBLE}]' + (r"|[\s/#^]" if structured else "")
    if re.search(forbidden, domain) or (structured and len(domain) > _MAX_DOMAIN):
        raise vault_learning.BAD_DOMAIN(domain=shorten(domain, 80), limit=_MAX_DOMAIN)
    folder = f"{draft.layout.folders['wiki']}/{domain}" if structured else domain.rstrip("/")
    return draft.writable("dominio", f"{folder}/note.md").rpartition("/")[0]


def _already_in(draft: Draft, lesson: Lesson, folder: str) -> str | None:
    body = lesson.body(draft.layout.sections)
    heading = re.compile(rf"(?m)^(?:#|## \S+ —) {re.escape(lesson.title)}$")
    for path, note in draft.catalog.notes.items():
        text = note.text.replace("\r\n", "\n") if path.startswith(f"{folder}/") else ""
        if f"\n{body}" in f"\n{text}\n" and (heading.search(text) or stem(path) == lesson.slug):
            return path
    return None


def _place(draft: Draft, lesson: Lesson, folder: str) -> bool:
    """Put the insight in the best note, else the one that its title names, else a spare. True if that note is new."""
    plan = draft.plan
    chosen = _choose(draft, lesson, folder)
    if chosen and _append(draft, lesson, chosen):
        return False
    wanted = fold(f"{folder}/{lesson.title}.md")
    namesake = next((path for path in sorted(draft.catalog.notes) if fold(path) == wanted), None)
    for number, name in enumerate(_names(lesson.slug, draft.date)):
        path = namesake if namesake and not number else plan.locate(f"{folder}/{name}.md")
        if draft.layout.is_structural(draft.catalog.notes.get(path) or Note(path)):
            continue
        if number == 0 and _append(draft, lesson, path):
            plan.warnings.append(vault_learning.TITLE_ONLY(path=path))
            return False
        with suppress(DomainError):  # a folder, a link, a read-only file: the next name
            if is_blank(plan.read(path) or ""):
                plan.write(path, _new_note(draft, lesson))
                plan.path = path
                if chosen or number:
                    plan.warnings.append(
                        vault_learning.DIVERTED(wanted=chosen or f"{folder}/{lesson.slug}.md", path=path)
                    )
                return True
    raise vault_learning.ERROR_NO_NAME(folder=folder)


def _choose(draft: Draft, lesson: Lesson, folder: str) -> str | None:
    """The note to append to, if there is no doubt. Sets the plan's reason."""
    plan, text = draft.plan, f"{lesson.title}\n{lesson.insight}"
    if len(text) > _SCANNED:
        plan.warnings.append(vault_learning.SCANNED(limit=_SCANNED))
    query = text[:_SCANNED]
    results, _ = draft.finder.search(query, 6)
    if not results:
        plan.reason = vault_learning.WHY_NOTHING()
        return None
    top = results[0]
    rival = next((result for result in results if result.note is not top.note), None)
    if top.via_graph or not top.note.path.startswith(f"{folder}/") or draft.layout.is_structural(top.note):
        why = vault_learning.WHY_ELSEWHERE
    elif rival and top.score < LEAD * rival.score:
        why = vault_learning.WHY_CLOSE
    elif not _is_about(draft, lesson, query, top):
        why = vault_learning.WHY_WEAK
    else:
        why = vault_learning.WHY_CLEAR
    plan.reason = why(path=nfc(top.note.path), lead=LEAD)
    return top.note.path if why is vault_learning.WHY_CLEAR else None


def _is_about(draft: Draft, lesson: Lesson, query: str, top: Result) -> bool:
    """An insight brings new words, so a note may match it weakly; then it has to match the title strongly."""
    by_title = (not result.weak for result in draft.finder.search(lesson.title, 6)[0] if result.note is top.note)
    return draft.finder.words_shared(query, top.note) >= SHARED_WORDS and (not top.weak or any(by_title))


def _names(slug: str, date: str) -> Iterator[str]:
    yield slug
    for number in range(1, _SPARE_NAMES + 1):
        suffix = f"-{date}" + (f"-{number}" if number > 1 else "")
        yield slug[: MAX_SLUG - len(suffix)].rstrip("-") + suffix


def _append(draft: Draft, lesson: Lesson, path: str) -> bool:
    with suppress(DomainError):
        text = draft.plan.read(path) or ""
        if not is_blank(text):
            added = f"\n\n## {draft.date} — {lesson.title}\n\n{lesson.body(draft.layout.sections)}"
            draft.plan.write(path, text.rstrip() + added.replace("\n", properties.line_break(text)))
            draft.plan.path = path
            return True
    return False


def _new_note(draft: Draft, lesson: Lesson) -> str:
    layout = draft.layout
    values: dict[str, Any] = {"tags": lesson.tags} if lesson.tags else {}
    text = f"# {lesson.title}\n"
    if layout.structured:
        values = {"tipo": "wiki", "tags": lesson.tags, "criado": draft.date}
        text += "\n## Solução\n\n## Exemplo\n"
    text = _from_template(draft, lesson, values) or properties.with_defaults(text, values) or text
    markdown, context = sections.find(text, layout.sections["context"])
    if context and not text[slice(*context)].strip():
        text = text[: text.rfind("\n", 0, context[0] - 1) + 1] + text[context[1] :]
        markdown = Markdown(text, body_start(text))
    at = next((heading.start for heading in markdown.headings() if heading.level == 2), len(text))
    rest = text[at:].rstrip()
    return f"{text[:at].rstrip()}\n\n{lesson.body(layout.sections)}".lstrip("\n") + (rest and f"\n{rest}\n")


def _from_template(draft: Draft, lesson: Lesson, values: dict[str, Any]) -> str | None:
    if not (folder := draft.layout.folders.get("templates")):
        return None
    with suppress(DomainError):
        if (template := draft.plan.read(draft.plan.locate(f"{folder}/wiki.md"))) is None:
            return None
        rendered = templates.render(template.replace("\r\n", "\n"), lesson.title, draft.now)
        if rendered and (filled := properties.with_defaults(rendered, values)):
            return filled
    draft.plan.warnings.append(vault_learning.TEMPLATE_UNUSABLE(path=f"{folder}/wiki.md"))
    return None
