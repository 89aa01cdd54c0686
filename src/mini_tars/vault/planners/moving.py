"""Planning `vault_move`: moving a note, and mending the links and maps that point to it."""

import os

from mini_tars.common import coerce
from mini_tars.common.text import nfc
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.vault.display import listed
from mini_tars.vault.notes.resolver import Resolver, name_key
from mini_tars.vault.reading import disk
from mini_tars.vault.writing import leftovers, maps, relinking
from mini_tars.vault.writing.plan import Plan, Repeated
from mini_tars.vault.writing.planning import Planning

_LINKS_FIXED = Message("Links fixed in: {paths}")


def move(planning: Planning, source: object, target: object, confirm_novo_dominio: object) -> None:
    """Plan the move of a note, so that every link that resolved before resolves to the same note
    after.
    """
    plan, catalog, layout = planning.plan, planning.catalog, planning.layout
    confirmed = coerce.boolean("confirm_novo_dominio", confirm_novo_dominio)
    old, new = (
        planning.writable("from", source, archive_too=True),
        planning.writable("to", target, archive_too=True),
    )
    if old == new:
        raise refused("invalid_path", "The note is already at {path}. Give another path.", path=old)
    if (finished := plan.interrupted) and finished.moved == (nfc(old), nfc(new)):
        _describe(finished, old, new)
        finished.details[_LINKS_FIXED] = [
            path for path, file in finished.files.items() if file.after != file.before
        ]
        raise Repeated(finished)
    planning.existing(old)
    old = catalog.note(old).path
    respelled = old.lower() == new.lower() and new not in catalog.files
    if os.path.lexists(plan.root / new) and not (
        respelled and os.path.samefile(plan.root / old, plan.root / new)
    ):
        raise phrases.PATH_TAKEN(path=new)

    left, joined = layout.domain_of(old), layout.domain_of(new)
    if left == joined:
        left = joined = None
    if joined and nfc(new) == layout.map_path(joined):
        joined = None  # it becomes that domain's map, which does not list itself
    unmapped = joined and not os.path.lexists(plan.root / plan.locate(layout.map_path(joined)))
    if unmapped and not confirmed:
        raise phrases.CONFIRM_DOMAIN(domain=joined, domains=listed(planning.domains()))

    _describe(plan, old, new)
    fixed = plan.details.setdefault(_LINKS_FIXED, [])
    indexes = planning.maps(phrases.MAPS_UPDATED)
    entry = indexes.unlist(left, old, catalog.resolver) if left else None

    change = relinking.Move(old, new, catalog.resolver, Resolver(catalog.files - {old} | {new}))
    names = {name_key(old), name_key(new)}
    for path, note in sorted(catalog.sources.items()):
        if path == old or not note.linked_names.isdisjoint(names):
            future = new if path == old else path
            if plan.relink(
                path, relinking.after_move(plan.read(path) or "", path, future, change, layout)
            ):
                fixed.append(future)
    planning.warn_of_unread()
    if places := leftovers.after_move(catalog, change):
        plan.warnings.append(
            say(
                "a query, HTML or a setting still has the old place, and must be mended by hand: "
                "{places}",
                places=listed(places, most=20),
            )
        )
    plan.move(old, new)
    if not joined:
        return

    place, summary = (
        (layout.map_path(left), entry.summary)
        if left and entry
        else _summary_before_archiving(planning, old)
    )

    def carried(text: str, destination: str) -> str:
        return relinking.after_move(text, place, destination, change, layout)

    joined_map = layout.map_path(joined)
    link = (
        carried(entry.link, joined_map)
        if entry
        else relinking.link_to(new, joined_map, change.after, layout)
    )
    indexes.list_in(
        joined, f"- {link}{carried(summary, joined_map)}", unless_linked=(new, change.after)
    )
    if unmapped:
        indexes.announce(
            joined, carried(summary, layout.index_path or place).partition("\n")[0], create=False
        )


def _describe(plan: Plan, old: str, new: str) -> None:
    plan.path, plan.headline, plan.subject = (
        new,
        Message("Note moved: {path}"),
        f"mover {nfc(old)} para {nfc(new)}",
    )
    plan.shown_as = f"{old} → {new}"


def _summary_before_archiving(planning: Planning, path: str) -> tuple[str, str]:
    """Return the map that an archived note was in, and its summary there.

    Only git remembers them.
    """
    layout = planning.layout
    for revision, earlier in (
        planning.history.moves_of(nfc(path)) if layout.holds("archive", path) else ()
    ):
        if domain := layout.domain_of(earlier):
            place = layout.map_path(domain)
            text, _ = disk.as_utf8(
                planning.history.committed(planning.plan.locate(place), f"{revision}^") or ""
            )
            entry = maps.find_entry(
                text, place, layout.section("notes", text), earlier, Resolver([earlier])
            )
            return place, entry.summary if entry else ""
    return path, ""
