"""The four tools that read. Whatever comes from the vault is escaped, so that it cannot pass for a line of ours."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from mini_tars.common import coerce
from mini_tars.common.text import escape, nfc, readable, shorten
from mini_tars.messages import refusals, vault
from mini_tars.vault.display import listed, shown_lines
from mini_tars.vault.notes.note import Note, tag_key
from mini_tars.vault.reading import naming
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.reading.finder import Finder, Result

MAX_QUERY = 1_024
SNIPPET_BUDGET = 8_000
PAGE = 20_000
MAX_ROWS = 1_000

Wanted = Callable[[Note], bool]


class Reading:
    def __init__(self, catalog: Catalog, finder: Finder, clock: Callable[[], datetime]) -> None:
        self._catalog, self._finder, self._clock = catalog, finder, clock

    def search(self, query: str, keywords: object, limit: object, include_raw: object, wanted: Wanted | None) -> str:
        query, count = coerce.required("query", query)[:MAX_QUERY], coerce.limit(limit, default=6, most=50)
        raw, others = coerce.boolean("include_raw", include_raw), coerce.keywords(keywords) or ()
        with self._catalog.current():
            results, suggestions = self._finder.search(query, count, include_raw=raw, wanted=wanted, keywords=others)
            warning = self._warning()
        passages, room = [], SNIPPET_BUDGET
        for result in results:
            room -= result.chunk.end - result.chunk.start
            if room < 0:
                break
            passages.append(_passage(result))
        if passages:
            return "\n\n".join([vault.RESULTS(count=len(passages), query=query), *passages, *warning])
        similar = [vault.SIMILAR(terms=", ".join(suggestions))] if suggestions else []
        return "\n\n".join(["\n".join([vault.NO_RESULTS(query=query), *similar]), *warning])

    def get_note(self, path: str, offset: object = None) -> str:
        start = _offset(offset)
        with self._catalog.current() as catalog:
            note = naming.find(catalog, coerce.required("path", path), self._clock())
            body = readable(note.text[note.body :])
            if start and start >= len(body):
                raise refusals.OUT_OF_RANGE(name="offset", least=0, most=max(len(body) - 1, 0))
            lines = [_name(note)]
            lines += [vault.SLICE(offset=start, total=len(body))] if start else self._details(note)
        page = body[start : start + PAGE]
        if escape(plain := page.replace("\r\n", "\n").removesuffix("\r"), keep="\n\t") != plain:
            lines.append(vault.WARNING(text=vault.CONTROLS()))
        more = "\n" + vault.CUT(page=PAGE, total=len(body), next=start + PAGE) if start + PAGE < len(body) else ""
        return "\n".join(lines) + f"\n\n{page}{more}"

    def list_notes(self, limit: object, offset: object, wanted: Wanted | None) -> str:
        start, count = _offset(offset), coerce.limit(limit, default=200, most=MAX_ROWS)
        with self._catalog.current() as catalog:
            found = sorted(filter(wanted, catalog.notes.values()), key=lambda note: nfc(note.path))
            warning = self._warning()
        lines = [vault.NOTES(count=len(found))]
        for note in found[start : start + count]:
            tipo, status, tags = (
                _brief(value) or "—" for value in (note.tipo, note.value("status"), ", ".join(note.tags))
            )
            lines.append(f"- {_name(note)} (tipo: {tipo}, status: {status}, tags: {tags})")
        if start + count < len(found):
            lines.append(vault.MORE_NOTES(count=len(found) - start - count, next=start + count))
        return "\n\n".join(["\n".join(lines), *warning])

    def backlinks(self, path: str) -> str:
        with self._catalog.current() as catalog:
            path = naming.find(catalog, coerce.required("path", path), self._clock()).path
            sources = [catalog.sources[source] for source in sorted(catalog.incoming[path], key=nfc)]
        if not sources:
            return vault.NO_BACKLINKS(path=nfc(path))
        lines = [vault.BACKLINKS(count=len(sources), path=nfc(path))]
        lines += [f"- {_name(source)}" for source in sources[:MAX_ROWS]]
        return "\n".join(lines + [vault.AND_MORE(count=len(sources) - MAX_ROWS)] * (len(sources) > MAX_ROWS))

    def _details(self, note: Note) -> list[str]:
        lines, room = ["Frontmatter:"], 4_000
        for key, value in list(note.properties.items())[:32]:
            line = f"  {_brief(key)}: {_brief(_flat(value), 512)}"
            if (room := room - len(line)) < 0:
                break
            lines.append(line)
        if left := len(note.properties) - len(lines) + 1:
            lines.append("  " + vault.AND_MORE(count=left))
        elif not note.properties:
            lines.append("  " + vault.NONE())
        followed = [(link.target, self._catalog.resolver.follow(link, note.path)) for link in note.links if link.counts]
        broken = [target for target, path in followed if not path]
        named = {
            nfc(alias).lower(): other.path
            for other in (self._catalog.notes.values() if broken else ())
            for alias in other.aliases
        }
        broken = [
            vault.ALIAS_OF(alias=target, path=named[key]) if (key := nfc(target).lower()) in named else target
            for target in broken
        ]
        lines.append(vault.LINKS(paths=listed(path for _, path in followed if path and path != note.path)))
        lines.append(vault.BROKEN(targets=listed(broken)))
        return lines + ([vault.WARNING(text=note.problem())] if note.problem else [])

    def _warning(self) -> list[str]:
        if not (problems := self._catalog.problems()):
            return []
        files = listed((f"{path} ({problem()})" for path, problem in problems), most=3)
        return [vault.WARNING(text=vault.PROBLEMS(count=len(problems), files=files))]


def _passage(result: Result) -> str:
    note, chunk = result.note, result.chunk
    starts_a_line = note.text[chunk.start - 1 : chunk.start] in ("", "\n")
    ends_a_line = chunk.end >= len(note.text) or "\n" in note.text[chunk.end - 1 : chunk.end + 1]
    flags = [
        f"score {result.score:.2f}",
        *[vault.VIA_GRAPH()] * result.via_graph,
        *[vault.TRUNCATED()] * (not (starts_a_line and ends_a_line)),
    ]
    trail = f" — {_brief(chunk.trail)}" if chunk.trail else ""
    lines = shown_lines(note.text[chunk.start : chunk.end].removesuffix("\n"))
    return "\n".join(
        [f"{escape(nfc(note.path))}:{chunk.line}{trail} ({', '.join(flags)})", *(f"> {line}" for line in lines)]
    )


def _name(note: Note) -> str:
    return f"{escape(nfc(note.path))} — {_brief(note.title)}"


def _brief(text: str, limit: int = 300) -> str:
    return escape(shorten(readable(text), limit))


def _flat(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flat(item)}" for key, item in value.items()) + "}"
    return value if isinstance(value, str) else ", ".join(map(_flat, value))


def _offset(value: object) -> int:
    if (offset := 0 if coerce.absent(value) else coerce.integer("offset", value)) < 0:
        raise refusals.OUT_OF_RANGE(name="offset", least=0, most=coerce.MAX_ID)
    return offset


def note_filter(*, tipo: object, folder: object, tags: object, status: object) -> Wanted | None:
    """One rule for search and list. None if there is nothing to filter by."""
    branches = [tag_key(tag) + "/" for tag in coerce.strings("tags", tags or [])]  # `a` takes in `a/b`
    kind, state, parent = _text("tipo", tipo), _text("status", status), nfc(_text("folder", folder)).strip("/")

    def wanted(note: Note) -> bool:
        return (
            (not kind or note.tipo == kind)
            and (not state or note.value("status") == state)
            and (not parent or nfc(note.path).startswith(parent + "/"))
            and all(any(f"{tag_key(own)}/".startswith(branch) for own in note.tags) for branch in branches)
        )

    return wanted if branches or kind or state or parent else None


def _text(name: str, value: object) -> str:
    return "" if coerce.absent(value) else coerce.string(name, value).strip()
