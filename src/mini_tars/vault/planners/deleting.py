"""Planning `vault_delete`: removing a note, or moving it to the trash if git does not have it."""

import os
import shlex

from mini_tars.common import coerce
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.vault.display import listed
from mini_tars.vault.notes.note import parse, stem
from mini_tars.vault.writing import trash
from mini_tars.vault.writing.plan import Plan
from mini_tars.vault.writing.planning import Planning

_DELETED = Message("Note deleted: {path}")


def delete(planning: Planning, path: object, confirm: object) -> None:
    """Plan to delete a note, and to take it out of its domain's map."""
    plan = planning.plan
    is_confirmed = coerce.boolean("confirm", confirm)
    checked_path = planning.writable_path("path", path)
    planning.existing_text(checked_path)  # refuses a note that is not there
    note = planning.catalog.note(checked_path)
    if planning.layout.is_structural(note):
        raise refused(
            "protected_note",
            "{path} is a MOC, a daily note or the index, and is never deleted from here. Edit it "
            "instead.",
            path=note.path,
        )
    plan.path = note.path
    plan.headline = _DELETED
    plan.subject = planning.layout.wording(Message("remove {title}"), title=stem(note.path))
    plan.may_plan_again = False

    maps = planning.maps(phrases.MAPS_UPDATED)
    domain = planning.layout.domain_of(note.path)
    if domain:
        maps.unlist(domain, note.path, planning.catalog.resolver)
    _check_backlinks(planning, note.path, is_confirmed=is_confirmed)

    is_under_git = planning.history.exists()
    if not is_under_git and not is_confirmed:
        raise refused(
            "needs_confirmation",
            "This vault has no git, so {path} would go to .trash. Ask the user, then repeat with "
            "`confirm: true`.",
            path=note.path,
        )
    if is_under_git and planning.history.committed(note.path) is not None:
        plan.write(note.path, None)
        plan.undo = lambda revision: _checkout_command(note.path, revision)
    else:
        _move_to_trash(plan, note.path)


def _check_backlinks(planning: Planning, path: str, *, is_confirmed: bool) -> None:
    """Refuse to delete a note that others link to. Once that is confirmed, only warn."""
    incoming = sorted(planning.catalog.graph.incoming(path))
    sources = [source for source in incoming if _will_still_link(planning, source, path)]
    hidden_count = _count_hidden_backlinks(planning, path)
    count = len(sources) + hidden_count
    if hidden_count:
        sources.append(say("{count} private or excluded note(s)", count=hidden_count))
    if sources and not is_confirmed:
        raise refused(
            "needs_confirmation",
            "{count} note(s) point to {path}: {sources}. Ask the user, then repeat with "
            "`confirm: true`.",
            path=path,
            count=count,
            sources=listed(sources),
        )
    if sources:
        warning = say("links to it remain in: {sources}", sources=listed(sources))
        planning.plan.warnings.append(warning)
    planning.warn_of_unread()


def _count_hidden_backlinks(planning: Planning, path: str) -> int:
    resolver = planning.catalog.resolver
    count = 0
    for source, note in planning.catalog.hidden.items():
        if any(resolver.reach(target, source) == path for target in note.targets):
            count += 1
    return count


def _will_still_link(planning: Planning, source: str, path: str) -> bool:
    """Tell whether `source`, which links to `path` now, still does in its planned text."""
    if source not in planning.plan.files:
        return True
    links = parse(source, planning.plan.read(source) or "").links
    resolver = planning.catalog.resolver
    return any(link.counts and resolver.follow(link, source) == path for link in links)


def _move_to_trash(plan: Plan, path: str) -> None:
    # Namesakes are numbered from 1, as Obsidian does.
    trashed = trash.free_path(plan, plan.files[path], stem(path), lambda number: f" {number - 1}")
    plan.move(path, trashed)
    program = "move" if os.name == "nt" else "mv"
    plan.undo = lambda _: shlex.join([program, trashed, _as_operand(path)])


def _checkout_command(path: str, revision: str | None) -> str:
    before = f"{revision}^" if revision else "HEAD"
    return f"git checkout {before} -- {shlex.quote(_as_operand(path))}"


def _as_operand(path: str) -> str:
    """Return the path spelled so that no command takes it for an option, nor git for a pattern."""
    return f"./{path}" if path.startswith((":", "-")) else path
