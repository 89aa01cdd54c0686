"""Writing links: new ones, and old ones that a move would break or capture."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from mini_tars.common.text import nfc
from mini_tars.messages import refused
from mini_tars.vault.notes import links
from mini_tars.vault.notes.links import Link
from mini_tars.vault.notes.note import parse, stem
from mini_tars.vault.notes.resolver import Resolver, relative_path
from mini_tars.vault.reading.layout import Layout

_FORMS = ("shortest", "absolute", "relative")


def link_to(path: str, source: str, resolver: Resolver, layout: Layout) -> str:
    """Return a link from the note `source` to `path`, in the vault's own style if that can spell
    the name.
    """
    wiki = Link("", (0, 0), "wiki", None, "", True)
    if not layout.markdown_links and (
        target := next(_spellings(path, source, wiki, [layout.link_form], resolver), "")
    ):
        return f"[[{target}]]"
    plain = wiki._replace(target=".md", syntax="plain")
    target = next(_spellings(path, source, plain, [layout.link_form], resolver), nfc(path))
    return f"[{stem(path)}]({_encoded(target)})"


class Move(NamedTuple):
    """A note's old and new path, with the resolvers of links before and after it moves."""

    old: str
    new: str
    before: Resolver
    after: Resolver


def after_move(text: str, path: str, future: str, move: Move, layout: Layout) -> str:
    """Return `text`, which is at `path` and will be at `future`, with each link leading where it
    led before.
    """
    old, new, before, after = move
    note = parse(path, text)
    # A daily or archived note is a record: its links keep working, and its wording stays.
    record = note.tipo == "daily" or layout.holds("daily", path) or layout.holds("archive", path)
    parts, position = [], 0
    for link in note.links:
        if not (meant := before.follow(link, path)):
            continue
        # Obsidian has no fall-back to the file name, so a link that did without it must go on doing
        # without.
        strict = before.follow(link, path, strict=True) is not None
        meant = new if meant == old else meant
        if after.follow(link, future, strict=strict) == meant:
            continue
        forms = [_form(link.target, path, old if meant == new else meant), layout.link_form]
        if (target := next(_spellings(meant, future, link, forms, after), None)) is None:
            raise refused(
                "invalid_path",
                "The link in {source} could not name {path}. Choose a name without # | ^ ` or %%.",
                path=meant,
                source=path,
            )
        parts += [
            text[position : link.span[0]],
            links.quoted(_escaped(target, link, text), link.quote),
        ]
        position = link.span[1]
        if link.alias and meant == new and not record:
            alias = nfc(links.unquoted(text[slice(*link.alias)], link.quote))
            if alias in (nfc(link.target), stem(link.target)):
                parts += [text[position : link.alias[0]], links.quoted(stem(new), link.quote)]
                position = link.alias[1]
    return "".join([*parts, text[position:]])


def _form(target: str, source: str, meant: str) -> str:
    if target.startswith(("./", "../")):
        return "relative"
    if "/" not in target:
        return "shortest"
    folder = nfc(source).rpartition("/")[0]
    return (
        "below" if nfc(meant).lower().startswith(f"{folder}/{nfc(target)}".lower()) else "absolute"
    )


def _spellings(
    path: str, source: str, like: Link, preferred: list[str], resolver: Resolver
) -> Iterator[str]:
    """Yield targets that lead from `source` to `path`, the closest in style to `like` first."""
    whole = nfc(path)
    if like.syntax == "card":
        yield whole
        return
    relative = relative_path(whole, nfc(source))
    written = {
        "shortest": whole.rpartition("/")[2],
        "absolute": f"/{whole}" if like.target.startswith("/") else whole,
        "relative": relative if relative.startswith("../") else f"./{relative}",
        "below": relative,
    }
    for form in (*preferred, *_FORMS):
        if full := written.get(form):
            for target in (
                full if like.target.lower().endswith(".md") else full.removesuffix(".md"),
                full,
            ):
                writable = target == target.strip() and not (
                    like.syntax == "wiki" and re.search(r"[#|^\[\]]|%%|`", target)
                )
                if writable and resolver.resolve(target, source, strict=True) == path:
                    yield target


def _escaped(target: str, link: Link, text: str) -> str:
    if link.syntax in ("wiki", "card"):
        return target
    was = text[slice(*link.span)]
    if re.search(r"%[89A-Fa-f][0-9A-Fa-f]", was):  # its author encodes accents too
        return quote(target, errors="surrogateescape")
    return _encoded(target, spaces=link.syntax == "plain" or "%20" in was)


def _encoded(target: str, *, spaces: bool = True) -> str:
    special = r"""[%#<>|:"`\\\[\]]""" + (r"|[\s()]" if spaces else "")
    return re.sub(special, lambda found: quote(found[0], safe=""), target)
