"""Writing links: new ones, and old ones that a move would break or capture."""

import re
from typing import NamedTuple
from urllib.parse import quote

from mini_tars.common.text import nfc
from mini_tars.messages import refused
from mini_tars.vault.notes import links
from mini_tars.vault.notes.links import Link
from mini_tars.vault.notes.note import Note, parse, stem
from mini_tars.vault.notes.resolver import Resolver, name_key, relative_path
from mini_tars.vault.reading.layout import Layout

_FALLBACK_FORMS = ("shortest", "absolute", "relative")

# A new link is spelled as if it replaced one of these.
_WIKI_MODEL = Link(target="", span=(0, 0), syntax="wiki", alias=None, quote="", counts=True)
_MARKDOWN_MODEL = _WIKI_MODEL._replace(target=".md", syntax="plain")

_BREAKS_A_WIKI_LINK = re.compile(r"[#|^\[\]]|%%|`")
_ENCODED_NON_ASCII = re.compile(r"%[89A-Fa-f][0-9A-Fa-f]")
_ALWAYS_ENCODED = r"""[%#<>|:"`\\\[\]]"""
_SPACE_OR_PARENTHESIS = r"[\s()]"


class Move(NamedTuple):
    """A note's old and new path, with the resolvers of links before and after it moves."""

    old: str
    new: str
    before: Resolver
    after: Resolver

    def path_after(self, path: str) -> str:
        """Return where the file that is now at `path` will be."""
        return self.new if path == self.old else path

    def meant_by(self, link: Link, path: str, future_path: str) -> str | None:
        """Return the file that a link must be mended to lead to, or None if it needs no mending.

        The link is in the note that is at `path` now, and will be at `future_path`.
        """
        led_to = self.before.follow(link, path)
        if not led_to:
            return None
        meant = self.path_after(led_to)
        # Obsidian has no fall-back to the file name, so a link that did without it must go on doing
        # without.
        strict = self.before.follow(link, path, strict=True) is not None
        if self.after.follow(link, future_path, strict=strict) == meant:
            return None
        return meant

    def breaks_a_link_in(self, note: Note) -> bool:
        """Tell whether a note that stays where it is has a link that needs mending."""
        if note.linked_names.isdisjoint({name_key(self.old), name_key(self.new)}):
            return False
        return any(self.meant_by(link, note.path, note.path) for link in note.links)


def link_to(path: str, source: str, resolver: Resolver, layout: Layout) -> str:
    """Return a link from the note `source` to `path`.

    It is in the vault's own style, if that can spell the name.
    """
    if not layout.markdown_links:
        target = _spelling(path, source, _WIKI_MODEL, [layout.link_form], resolver)
        if target:
            return f"[[{target}]]"
    target = _spelling(path, source, _MARKDOWN_MODEL, [layout.link_form], resolver)
    if target is None:
        target = nfc(path)
    return f"[{stem(path)}]({_percent_encoded(target)})"


def after_move(text: str, path: str, future_path: str, move: Move, layout: Layout) -> str:
    """Return `text` with each link leading where it led before the move.

    The text is at `path` now, and will be at `future_path`.
    """
    note = parse(path, text)
    # A daily or archived note is a record: its links keep working, and its wording stays.
    is_record = note.tipo == "daily" or layout.holds("daily", path) or layout.holds("archive", path)
    parts = []
    copied_until = 0
    for link in note.links:
        meant = move.meant_by(link, path, future_path)
        if not meant:
            continue

        is_to_moved_note = meant == move.new
        own_form = _form_of(link.target, path, move.old if is_to_moved_note else meant)
        target = _spelling(meant, future_path, link, [own_form, layout.link_form], move.after)
        if target is None:
            raise refused(
                "invalid_path",
                "The link in {source} could not name {path}. Choose a name without # | ^ ` or %%.",
                path=meant,
                source=path,
            )
        start, end = link.span
        parts.append(text[copied_until:start])
        parts.append(links.quoted(_escaped_like(link, target, text), link.quote))
        copied_until = end

        if link.alias and is_to_moved_note and not is_record:
            start, end = link.alias
            if _repeats_the_name(text[start:end], link):
                parts.append(text[copied_until:start])
                parts.append(links.quoted(stem(move.new), link.quote))
                copied_until = end
    parts.append(text[copied_until:])
    return "".join(parts)


def _repeats_the_name(alias: str, link: Link) -> bool:
    """Tell whether a link's alias, as it is written, says only what its target says."""
    plain_alias = nfc(links.unquoted(alias, link.quote))
    return plain_alias in (nfc(link.target), stem(link.target))


def _form_of(target: str, source: str, meant: str) -> str:
    """Return the form in which `target`, in the note `source`, names the file `meant`."""
    if target.startswith(("./", "../")):
        return "relative"
    if "/" not in target:
        return "shortest"
    folder = nfc(source).rpartition("/")[0]
    from_the_folder = f"{folder}/{nfc(target)}"
    if nfc(meant).lower().startswith(from_the_folder.lower()):
        return "below"
    return "absolute"


def _spelling(
    path: str, source: str, model: Link, preferred_forms: list[str], resolver: Resolver
) -> str | None:
    """Return the target closest in style to `model` that leads from `source` to `path`, if any."""
    whole = nfc(path)
    if model.syntax == "card":
        return whole
    relative = relative_path(whole, nfc(source))
    by_form = {
        "shortest": whole.rpartition("/")[2],
        "absolute": f"/{whole}" if model.target.startswith("/") else whole,
        "relative": relative if relative.startswith("../") else f"./{relative}",
        "below": relative,
    }
    keeps_suffix = model.target.lower().endswith(".md")
    for form in (*preferred_forms, *_FALLBACK_FORMS):
        full = by_form.get(form)
        if not full:
            continue
        targets = [full] if keeps_suffix else [full.removesuffix(".md"), full]
        for target in targets:
            if _can_hold(model, target) and resolver.resolve(target, source, strict=True) == path:
                return target
    return None


def _can_hold(link: Link, target: str) -> bool:
    """Tell whether `target` can be written in a link of this one's syntax."""
    if target != target.strip():
        return False
    return link.syntax != "wiki" or not _BREAKS_A_WIKI_LINK.search(target)


def _escaped_like(link: Link, target: str, text: str) -> str:
    """Return a link's new target, escaped as its old one is in `text`."""
    if link.syntax in ("wiki", "card"):
        return target
    start, end = link.span
    old_target = text[start:end]
    if _ENCODED_NON_ASCII.search(old_target):  # its author encodes accents too
        return quote(target, errors="surrogateescape")
    encodes_spaces = link.syntax == "plain" or "%20" in old_target
    return _percent_encoded(target, spaces=encodes_spaces)


def _percent_encoded(target: str, *, spaces: bool = True) -> str:
    special = _ALWAYS_ENCODED
    if spaces:
        special += f"|{_SPACE_OR_PARENTHESIS}"
    return re.sub(special, lambda match: quote(match[0], safe=""), target)
