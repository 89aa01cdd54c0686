"""Planning `vault_move`: moving a note, and mending the links and maps that point to it."""

import os
from typing import NamedTuple

from mini_tars.common import coerce
from mini_tars.common.text import nfc
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.vault.display import listed
from mini_tars.vault.notes.note import Note
from mini_tars.vault.notes.resolver import Resolver, name_key
from mini_tars.vault.reading import disk
from mini_tars.vault.reading.layout import Layout
from mini_tars.vault.writing import leftovers, relinking
from mini_tars.vault.writing.maps import MapEntry, Maps, find_entry
from mini_tars.vault.writing.plan import Plan, Repeated
from mini_tars.vault.writing.planning import Planning
from mini_tars.vault.writing.relinking import Move

_MOVED = Message("Note moved: {path}")
_LINKS_FIXED = Message("Links fixed in: {paths}")


class _Listing(NamedTuple):
    """How a map listed the note before the move. What is not known is empty."""

    map_path: str  # the links in the other two lead from here
    link: str = ""
    summary: str = ""


def move(planning: Planning, source: object, target: object, confirm_novo_dominio: object) -> None:
    """Plan to move a note, so that every link still leads to the note that it led to before."""
    plan = planning.plan
    catalog = planning.catalog
    layout = planning.layout
    is_confirmed = coerce.boolean("confirm_novo_dominio", confirm_novo_dominio)
    old, new = _checked_ends(planning, source, target)
    left, joined = _domains_left_and_joined(layout, old, new)
    is_new_domain = joined and not _has_map(planning, joined)
    if is_new_domain and not is_confirmed:
        raise phrases.CONFIRM_DOMAIN(domain=joined, domains=listed(planning.domains()))

    _describe(plan, old, new)
    plan.subject = layout.wording(Message("move {old} to {new}"), old=nfc(old), new=nfc(new))
    plan.details[_LINKS_FIXED] = []  # now, so that the answer lists them ahead of the maps
    maps = planning.maps(phrases.MAPS_UPDATED)
    entry = None
    if left:
        entry = maps.unlist(left, old, catalog.resolver)

    files_after = (catalog.files - {old}) | {new}
    change = Move(old, new, catalog.resolver, Resolver(files_after))
    plan.details[_LINKS_FIXED] = _mend_links(planning, change)
    planning.warn_of_unread()
    _warn_of_leftovers(planning, change)
    _warn_of_hidden_links(planning, change)
    plan.move(old, new)
    if not joined:
        return

    listing = _old_listing(planning, old, left, entry)
    _add_to_map(planning, maps, change, joined, listing)
    if is_new_domain:
        index = layout.index_path or listing.map_path
        summary = relinking.after_move(listing.summary, listing.map_path, index, change, layout)
        first_line = summary.partition("\n")[0]
        maps.add_to_index(joined, first_line, create=False)


def _checked_ends(planning: Planning, source: object, target: object) -> tuple[str, str]:
    """Return the note's old and new path, or refuse them."""
    old = planning.writable_path("from", source, for_move=True)
    new = planning.writable_path("to", target, for_move=True)
    if old == new:
        raise refused("invalid_path", "The note is already at {path}. Give another path.", path=old)
    _stop_if_just_finished(planning.plan, old, new)
    planning.existing_text(old)  # refuses a note that is not there
    old = planning.catalog.note(old).path
    if _is_taken(planning, old, new):
        raise phrases.PATH_TAKEN(path=new)
    return old, new


def _stop_if_just_finished(plan: Plan, old: str, new: str) -> None:
    """Raise `Repeated` if this very move had been interrupted, and has just been finished."""
    finished = plan.interrupted
    if not finished or finished.moved != (nfc(old), nfc(new)):
        return
    _describe(finished, old, new)
    rewritten = [path for path, file in finished.files.items() if file.after != file.before]
    finished.details[_LINKS_FIXED] = rewritten
    raise Repeated(finished)


def _is_taken(planning: Planning, old: str, new: str) -> bool:
    """Tell whether another file is at `new`.

    On a disk that ignores case, the note itself may seem to be there.
    """
    root = planning.plan.root
    if not os.path.lexists(root / new):
        return False
    only_case_changes = old.lower() == new.lower() and new not in planning.catalog.files
    is_the_note_itself = only_case_changes and os.path.samefile(root / old, root / new)
    return not is_the_note_itself


def _domains_left_and_joined(layout: Layout, old: str, new: str) -> tuple[str | None, str | None]:
    """Return the domain whose map loses the note, and the domain whose map gains it, if any."""
    left = layout.domain_of(old)
    joined = layout.domain_of(new)
    if left == joined:
        return None, None
    if joined and nfc(new) == layout.map_path(joined):
        return left, None  # it becomes that domain's map, which does not list itself
    return left, joined


def _has_map(planning: Planning, domain: str) -> bool:
    """Tell whether a domain has its map on the disk. One that has not is a new domain."""
    path = planning.plan.locate(planning.layout.map_path(domain))
    return os.path.lexists(planning.plan.root / path)


def _describe(plan: Plan, old: str, new: str) -> None:
    plan.path = new
    plan.shown_as = f"{old} → {new}"
    plan.headline = _MOVED


def _mend_links(planning: Planning, change: Move) -> list[str]:
    """Plan to mend the links that the move would upset, and return the notes that this changes."""
    plan = planning.plan
    names = {name_key(change.old), name_key(change.new)}
    mended = []
    for path, note in sorted(planning.catalog.sources.items()):
        if path != change.old and note.linked_names.isdisjoint(names):
            continue
        future_path = change.path_after(path)
        _refuse_to_spell_a_hidden_path(planning, change, note)
        text = plan.read(path) or ""
        text = relinking.after_move(text, path, future_path, change, planning.layout)
        has_changed = plan.relink(path, text)
        if has_changed:
            mended.append(future_path)
    return mended


def _refuse_to_spell_a_hidden_path(planning: Planning, change: Move, note: Note) -> None:
    """Refuse a move after which a link by name could reach a hidden note only by its path."""
    for link in note.links:
        meant = change.meant_by(link, note.path, change.path_after(note.path))
        if meant and "/" not in link.target and planning.catalog.is_hidden(meant):
            raise refused(
                "hidden_note",
                "A link in {source} would no longer lead to its private or excluded note. Choose "
                "another path, or have the user move it in Obsidian.",
                source=note.path,
            )


def _warn_of_leftovers(planning: Planning, change: Move) -> None:
    places = leftovers.after_move(planning.catalog, change)
    if places:
        planning.plan.warnings.append(
            say(
                "a query, HTML or a setting still has the old place, and must be mended by hand: "
                "{places}",
                places=listed(places, most=20),
            )
        )


def _warn_of_hidden_links(planning: Planning, change: Move) -> None:
    """Say how many hidden notes have a link that the move breaks, and not which."""
    count = sum(change.breaks_a_link_in(note) for note in planning.catalog.hidden.values())
    if count:
        planning.plan.warnings.append(
            say(
                "this breaks a link in {count} private or excluded note(s), which no tool changes. "
                "Tell the user, who can mend it or move the note in Obsidian.",
                count=count,
            )
        )


def _old_listing(
    planning: Planning, path: str, left: str | None, entry: MapEntry | None
) -> _Listing:
    """Return how the note was listed: by its `entry` in the domain that it left, if it had one."""
    if left and entry:
        return _Listing(planning.layout.map_path(left), entry.link, entry.summary)
    if planning.layout.holds("archive", path):
        return _listing_before_archiving(planning, path)
    return _Listing(path)


def _listing_before_archiving(planning: Planning, path: str) -> _Listing:
    """Return the map that an archived note was in, and its summary there. Only git has them."""
    layout = planning.layout
    for revision, earlier_path in planning.history.moves_of(nfc(path)):
        domain = layout.domain_of(earlier_path)
        if not domain:
            continue
        map_path = layout.map_path(domain)
        committed = planning.history.committed(planning.plan.locate(map_path), f"{revision}^")
        text, _ = disk.as_utf8(committed or "")
        heading = layout.section("notes", text)
        entry = find_entry(text, map_path, heading, earlier_path, Resolver([earlier_path]))
        return _Listing(map_path, summary=entry.summary if entry else "")
    return _Listing(path)


def _add_to_map(
    planning: Planning, maps: Maps, change: Move, domain: str, listing: _Listing
) -> None:
    """List the note in its new domain's map, in the words that it had in its old one."""
    layout = planning.layout
    new_map = layout.map_path(domain)
    if listing.link:
        link = relinking.after_move(listing.link, listing.map_path, new_map, change, layout)
    else:
        link = relinking.link_to(change.new, new_map, change.after, layout)
    summary = relinking.after_move(listing.summary, listing.map_path, new_map, change, layout)
    maps.list_in(domain, f"- {link}{summary}", unless_linked=(change.new, change.after))
