"""Planning `vault_delete`: removing a note, or moving it to the trash if git could not give it
back.
"""

import os
import shlex

from mini_tars.common import coerce
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.vault.display import listed
from mini_tars.vault.notes.note import parse, stem
from mini_tars.vault.writing import trash
from mini_tars.vault.writing.planning import Planning


def delete(planning: Planning, path: object, confirm: object) -> None:
    plan, catalog, layout, history = (
        planning.plan,
        planning.catalog,
        planning.layout,
        planning.history,
    )
    confirmed = coerce.boolean("confirm", confirm)
    planning.existing(found := planning.writable("path", path))
    note = catalog.note(found)
    plan.path, plan.headline, plan.subject = (
        note.path,
        Message("Note deleted: {path}"),
        f"remover {stem(note.path)}",
    )
    if layout.is_structural(note):
        raise refused(
            "protected_note",
            "{path} is a MOC, a daily note or the index, and is never deleted from here. Edit it "
            "instead.",
            path=note.path,
        )

    indexes = planning.maps(phrases.MAPS_UPDATED)
    if domain := layout.domain_of(note.path):
        indexes.unlist(domain, note.path, catalog.resolver)

    def still_links(source: str) -> bool:
        links = parse(source, plan.read(source) or "").links
        return any(
            link.counts and catalog.resolver.follow(link, source) == note.path for link in links
        )

    sources = [
        source
        for source in sorted(catalog.graph.incoming(note.path))
        if source not in plan.files or still_links(source)
    ]
    if sources and not confirmed:
        raise refused(
            "needs_confirmation",
            "{count} note(s) point to {path}: {sources}. Ask the user, then repeat with `confirm: "
            "true`.",
            path=note.path,
            count=len(sources),
            sources=listed(sources),
        )
    if sources:
        plan.warnings.append(say("links to it remain in: {sources}", sources=listed(sources)))
    planning.warn_of_unread()
    plan.may_plan_again = False
    in_git = history.exists()
    if in_git and history.committed(note.path) is not None:
        plan.write(note.path, None)
        plan.undo = lambda revision: _checkout_command(note.path, revision)
    elif in_git or confirmed:
        # as Obsidian does
        trashed = trash.free_path(plan, stem(note.path), ".md", lambda number: f" {number - 1}")
        plan.move(note.path, trashed)
        plan.undo = lambda _: shlex.join(
            ["move" if os.name == "nt" else "mv", trashed, _as_operand(note.path)]
        )
    else:
        raise refused(
            "needs_confirmation",
            "This vault has no git, so {path} would go to .trash. Ask the user, then repeat with "
            "`confirm: true`.",
            path=note.path,
        )


def _checkout_command(path: str, revision: str | None) -> str:
    before = f"{revision}^" if revision else "HEAD"
    return f"git checkout {before} -- {shlex.quote(_as_operand(path))}"


def _as_operand(path: str) -> str:
    """Return the path spelled so that no command takes it for an option, nor git for a pattern."""
    return f"./{path}" if path.startswith((":", "-")) else path
