"""Planning `vault_move` and `vault_delete`."""

import itertools
import os

from mini_tars.common import coerce
from mini_tars.common.text import nfc
from mini_tars.messages import vault_writing
from mini_tars.vault.notes import note as notes
from mini_tars.vault.notes.resolver import Resolver, name_key
from mini_tars.vault.reading.answers import listed
from mini_tars.vault.writing import maps, relinking
from mini_tars.vault.writing.draft import Draft

TRASH = ".trash"


def move(draft: Draft, confirm_novo_dominio: object = None, **ends: object) -> None:
    """`ends` are `from` and `to`. Every link that resolved before resolves to the same note after."""
    plan, catalog, layout = draft.plan, draft.catalog, draft.layout
    confirmed = coerce.boolean("confirm_novo_dominio", confirm_novo_dominio)
    old, new = (draft.writable(name, ends[name], archive_too=True) for name in ("from", "to"))
    if old == new:
        raise vault_writing.PATH_SAME(path=old)
    draft.existing(old)
    old = catalog.note(old).path
    respelled = old.lower() == new.lower() and new not in catalog.files
    if os.path.lexists(plan.root / new) and not (respelled and os.path.samefile(plan.root / old, plan.root / new)):
        raise vault_writing.PATH_TAKEN(path=new)

    left, joined = layout.domain_of(old), layout.domain_of(new)
    if left == joined:
        left = joined = None
    if joined and nfc(new) == layout.map_path(joined):
        joined = None  # it becomes that domain's map, which does not list itself
    unmapped = joined and not os.path.lexists(plan.root / plan.locate(layout.map_path(joined)))
    if unmapped and not confirmed:
        raise vault_writing.CONFIRM_DOMAIN(domain=joined, domains=listed(draft.domains()))

    plan.path, plan.headline, plan.subject = new, vault_writing.MOVED, f"mover {nfc(old)} para {nfc(new)}"
    fixed = plan.details.setdefault(vault_writing.LINKS_FIXED, [])
    indexes = draft.maps(vault_writing.MAPS_UPDATED)
    entry = indexes.unlist(left, old, catalog.resolver) if left else None

    change = relinking.Move(old, new, catalog.resolver, Resolver(catalog.files - {old} | {new}))
    names = {name_key(old), name_key(new)}
    for path, note in sorted(catalog.sources.items()):
        if path == old or not note.linked_names.isdisjoint(names):
            future = new if path == old else path
            if plan.write(path, relinking.after_move(plan.read(path) or "", path, future, change, layout)):
                fixed.append(future)
    _warn_of_unread(draft)
    plan.move(old, new)
    if not joined:
        return

    place, summary = (layout.map_path(left), entry.summary) if left and entry else _summary_before_archiving(draft, old)

    def carried(text: str, destination: str) -> str:
        return relinking.after_move(text, place, destination, change, layout)

    joined_map = layout.map_path(joined)
    link = carried(entry.link, joined_map) if entry else relinking.link_to(new, joined_map, change.after, layout)
    indexes.list_in(joined, f"- {link}{carried(summary, joined_map)}", unless_linked=(new, change.after))
    if unmapped:
        indexes.announce(joined, carried(summary, layout.index_path or place).partition("\n")[0], create=False)


def _summary_before_archiving(draft: Draft, path: str) -> tuple[str, str]:
    """The map that an archived note was in, and what that said of it, which only git remembers."""
    layout = draft.layout
    for revision, earlier in draft.history.moves_of(nfc(path)) if layout.holds("archive", path) else ():
        if domain := layout.domain_of(earlier):
            place = layout.map_path(domain)
            text = draft.history.committed(draft.plan.locate(place), f"{revision}^") or ""
            entry = maps.find_entry(text, place, layout.sections["notes"], earlier, Resolver([earlier]))
            return place, entry.summary if entry else ""
    return path, ""


def _warn_of_unread(draft: Draft) -> None:
    if unread := draft.catalog.unread():
        draft.plan.warnings.append(vault_writing.LINKS_UNKNOWN(files=listed(unread, most=3)))


def delete(draft: Draft, path: object, confirm: object = None) -> None:
    plan, catalog, layout, history = draft.plan, draft.catalog, draft.layout, draft.history
    confirmed = coerce.boolean("confirm", confirm)
    draft.existing(found := draft.writable("path", path))
    note = catalog.note(found)
    plan.path, plan.headline, plan.subject = note.path, vault_writing.DELETED, f"remover {notes.stem(note.path)}"
    if layout.is_structural(note):
        raise vault_writing.PROTECTED_STRUCTURAL(path=note.path)
    in_git = history.exists()
    if in_git and history.committed(note.path) is None:
        raise vault_writing.PROTECTED_UNCOMMITTED(path=note.path)

    indexes = draft.maps(vault_writing.MAPS_UPDATED)
    if domain := layout.domain_of(note.path):
        indexes.unlist(domain, note.path, catalog.resolver)

    def still_links(source: str) -> bool:
        links = notes.parse(source, plan.read(source) or "").links
        return any(link.counts and catalog.resolver.follow(link, source) == note.path for link in links)

    sources = [
        source for source in sorted(catalog.incoming[note.path]) if source not in plan.files or still_links(source)
    ]
    if sources and not confirmed:
        raise vault_writing.CONFIRM_BACKLINKS(path=note.path, count=len(sources), sources=listed(sources))
    if sources:
        plan.warnings.append(vault_writing.LINKS_LEFT(sources=listed(sources)))
    _warn_of_unread(draft)
    if in_git:
        plan.write(note.path, None)
    elif confirmed:
        names = (f"{TRASH}/{notes.stem(note.path)}{f' {number}' if number else ''}.md" for number in itertools.count())
        plan.move(note.path, next(name for name in map(plan.locate, names) if not os.path.lexists(plan.root / name)))
    else:
        raise vault_writing.CONFIRM_TRASH(path=note.path)
