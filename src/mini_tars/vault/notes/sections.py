"""A note's sections: finding one by its heading, replacing its body, and adding text, headings or
list items.
"""

import re
from dataclasses import dataclass
from itertools import takewhile

from mini_tars.common.markdown_marks import LIST_MARK
from mini_tars.common.text import nfc, shorten
from mini_tars.messages import phrases, refused
from mini_tars.vault.notes.markdown import Heading, Markdown, Span
from mini_tars.vault.notes.note import body_start
from mini_tars.vault.notes.properties import line_break

_ITEM = re.compile(
    rf"(?m)^ {{0,3}}{LIST_MARK}(?:[ \t].*|\r?)(?:\n|\Z)(?:(?:[ \t\r]*\n)*[ \t]+\S.*(?:\n|\Z))*"
)
_PLACEHOLDER = re.compile(r"_[^_\n]+_|\*[^*\n]+\*")
_HEADING_MARKS = re.compile(r"\A#{1,6}(?= )")
_OPENS_AN_ITEM = re.compile(rf"[ \t]*{LIST_MARK}(?:\s|\Z)")
# at the margin, and no list item
_ANOTHER_BLOCK = re.compile(rf"\n(?:#{{1,6}} |[ \t\r]*\n(?!{LIST_MARK}\s)\S)")
_QUOTE_MARKS = re.compile(r"(?: {0,3}> ?)+")
_BLOCK_ID = re.compile(r"(?<=\s)\^[A-Za-z\d-]+\Z")
# before its archive; or its settings
_BOARD_ENDING = re.compile(r"(?m)^(?:\*\*\*\s*\Z|%% kanban:settings\b)")
_DEEPEST = 6
_LONGEST_SHOWN = 120
_MOST_SHOWN = 40


@dataclass(slots=True)
class _Section:
    trail: tuple[Heading, ...]  # the headings above it, then its own
    end: int  # after its subsections


def named(text: str, heading: str, path: str) -> Span:
    """Return the span that `named_if_any` finds, or refuse a heading that the note lacks."""
    if span := named_if_any(text, heading, path):
        return span
    if not (headings := Markdown(text, body_start(text)).headings()):
        raise refused("invalid_argument", "{path} has no headings. Leave `heading` out.", path=path)
    shown = _joined([_shown(each) for each in headings])
    raise refused(
        "invalid_argument",
        "{path} has no heading {heading}. Use one of these: {headings}",
        path=path,
        heading=shorten(heading, _LONGEST_SHOWN),
        headings=shown,
    )


def named_if_any(text: str, heading: str, path: str) -> Span | None:
    """Return a section's span, from its heading's line to the end of its last subsection, or None
    if there is none.

    `heading` is `Title`, `## Title` or `Parent > Title`, in any case. One that fits several
    sections is refused. `path` is only named in refusals.
    """
    sections = _outline(text)
    whole, parts = (
        [_title_and_level(heading)],
        [_title_and_level(part) for part in heading.split(" > ")],
    )
    for steps in (whole, parts):
        found = [section for section in sections if _fits(section.trail, steps)]
        if len(found) > 1:
            trails = [" > ".join(map(_shown, section.trail)) for section in found]
            raise refused(
                "invalid_argument",
                "{heading} names several headings in {path}: {headings}. Name one as `Parent > "
                "Child`, or leave `heading` out.",
                path=path,
                heading=shorten(heading, _LONGEST_SHOWN),
                headings=_joined(trails),
            )
        if found:
            return found[0].trail[-1].start, found[0].end
    return None


def _outline(text: str) -> list[_Section]:
    sections: list[_Section] = []
    still_open: list[_Section] = []
    for heading in Markdown(text, body_start(text)).headings():
        while still_open and still_open[-1].trail[-1].level >= heading.level:
            still_open.pop().end = heading.start
        above = still_open[-1].trail if still_open else ()
        still_open.append(_Section((*above, heading), len(text)))
        sections.append(still_open[-1])
    return sections


def _title_and_level(name: str) -> tuple[str, int]:
    """Split a name such as `## Title` into its title's key and its level, which is 0 if the name
    gives none.
    """
    title = _HEADING_MARKS.sub("", name.strip())
    return _key(title), len(name.strip()) - len(title)


def _fits(trail: tuple[Heading, ...], steps: list[tuple[str, int]]) -> bool:
    """Tell whether the last step names the section itself, and the other steps name headings above
    it, in order.
    """

    def is_named(heading: Heading, step: tuple[str, int]) -> bool:
        return step in ((_key(heading.text), 0), (_key(heading.text), heading.level))

    if len(steps) > len(trail) or not is_named(trail[-1], steps[-1]):
        return False
    above = iter(trail[:-1])
    return all(any(is_named(heading, step) for heading in above) for step in steps[:-1])


def _key(title: str) -> str:
    return " ".join(nfc(title).casefold().split())


def _shown(heading: Heading) -> str:
    return f"{'#' * heading.level} {shorten(heading.text, _LONGEST_SHOWN)}"


def _joined(headings: list[str]) -> str:
    rest = (
        [phrases.AND_MORE(count=len(headings) - _MOST_SHOWN)] if len(headings) > _MOST_SHOWN else []
    )
    return ", ".join(headings[:_MOST_SHOWN] + rest)


def with_heading(text: str, heading: str, path: str) -> str:
    """Return `text` with the missing headings of `Parent > Title` added, each at the end of the
    section above it.
    """
    steps = heading.split(" > ", _DEEPEST - 1)
    end, level = len(text), 1
    for count, step in enumerate(steps, 1):
        trail = " > ".join(steps[:count])
        if not named_if_any(text, trail, path):
            line = (
                step if _HEADING_MARKS.match(step) else f"{'#' * min(level + 1, _DEEPEST)} {step}"
            )
            text = with_appended(text, line, end)
        start, end = named(text, trail, path)
        level = _heading_at(text, start).level
    return text


def _heading_at(text: str, start: int) -> Heading:
    return next(
        heading for heading in Markdown(text, body_start(text)).headings() if heading.start == start
    )


def with_body(text: str, section: Span, body: str) -> str:
    """Return `text` with all that is under a section's heading replaced.

    `body` may repeat that heading.
    """
    heading, eol = _heading_at(text, section[0]), line_break(text)
    repeated = next(iter(Markdown(body).headings()), None)
    if (
        repeated
        and not body[: repeated.start].strip()
        and _fits((repeated,), [(_key(heading.text), heading.level)])
    ):
        body = body[repeated.end :]
    body, end = (
        body[: _end_of_content(text, body, len(body))],
        _end_of_content(text, text, section[1]),
    )
    old, opening = (
        text[heading.end : end],
        text[: heading.end].removesuffix("\n").removesuffix("\r") + eol,
    )
    if not body.strip():
        return opening + eol * (end < len(text)) + text[end:]
    gap_above = eol * (not old.strip() or not old.partition("\n")[0].strip())
    return opening + gap_above + _as_block(body, eol) + eol * (end < len(text)) + text[end:]


def with_appended(text: str, addition: str, end: int) -> str:
    """Return `text` with `addition` after the last line of text before `end`.

    The addition is a block of its own, unless it continues a list, a table or a callout.
    """
    eol, end = line_break(text), _end_of_content(text, text, end)
    block = _as_block(addition, eol)
    if not text[:end].strip():
        return text + block
    cut = later.start() + 1 if (later := _ANOTHER_BLOCK.search(block)) else len(block)
    if not (longer := _with_continuation(text, _as_block(block[:cut], eol), end)):
        return _with_block(text, block, end)
    return (
        _with_block(longer, _as_block(block[cut:], eol), end + len(longer) - len(text))
        if later
        else longer
    )


def _with_continuation(text: str, block: str, end: int) -> str | None:
    """Return `text` with `block` joined to the list, table or callout before `end`, or None if it
    does not fit one.
    """
    eol, written = line_break(text), text[:end].rstrip()
    block_id = _BLOCK_ID.search(written)
    if block_id and (above := written[: block_id.start()]).rstrip(" \t").endswith(("\n", "|")):
        # the id names the whole list or table, and so must stay after it
        last = len(above.rstrip())
        if continued := _continuing(text[body_start(text) : last], block):
            return text[:last] + eol + continued.removesuffix(eol) + text[last:]
    if continued := _continuing(written[body_start(text) :], block):
        at = _after_last_line(text, end)
        return text[:at] + ("" if text[at - 1] == "\n" else eol) + continued + text[at:]
    return None


def _after_last_line(text: str, end: int) -> int:
    return text.find("\n", len(text[:end].rstrip()), end) + 1 or end


def _with_block(text: str, block: str, end: int) -> str:
    eol, at = line_break(text), _after_last_line(text, end)
    if end == len(text):
        return _with_gap(text, eol) + block
    rest = text[at:]
    # A line of prose, or of `---`, would run on from the addition.
    needs_a_gap = bool(rest.partition("\n")[0].strip()) and not rest.lstrip(" ").startswith("#")
    return _with_gap(text[:at], eol) + block + eol * needs_a_gap + rest


def _as_block(addition: str, eol: str) -> str:
    lines = re.split(r"\r?\n", addition.rstrip())
    first = next(number for number, line in enumerate(lines) if line.strip())
    return eol.join(lines[first:]) + eol


def _end_of_content(note: str, text: str, end: int) -> int:
    """Return `end`, or the start of what closes a lane just before it, if the note is a Kanban
    board.
    """
    if "kanban-plugin" not in note[: body_start(note)]:
        return end
    lane = text.rfind("\n## ", 0, end - 1) + 1
    ending = _BOARD_ENDING.search(text, lane, end)
    return ending.start() if ending else end


def _continuing(body: str, block: str) -> str | None:
    """Return `block` as it would continue the list, table or callout that ends `body`, or None if
    it would not.
    """
    lines = body.split("\n")
    if marks := _QUOTE_MARKS.match(lines[-1]):
        if block.startswith(">"):
            return None if block.lstrip("> ").startswith("[!") else block
        quoted = list(takewhile(_QUOTE_MARKS.match, reversed(lines)))[::-1]
        is_only_a_title = len(quoted) == 1 and quoted[0].lstrip("> ").startswith("[!")
        inside = "\n".join(line.removeprefix(marks[0]) for line in quoted)
        if (is_only_a_title and _OPENS_AN_ITEM.match(block)) or _continuing(inside, block):
            return "".join(
                marks[0].rstrip() + " " + line for line in block.splitlines(keepends=True)
            )
        return None
    if block.startswith("|"):
        return block if lines[-1].startswith("|") else None
    not_within_an_item = (
        line for line in reversed(lines) if line[:1].strip() or _OPENS_AN_ITEM.match(line)
    )
    return (
        block
        if _OPENS_AN_ITEM.match(block) and _OPENS_AN_ITEM.match(next(not_within_an_item, ""))
        else None
    )


def find(text: str, title: str) -> tuple[Markdown, Span | None]:
    """Return the parsed text, and the span under `## title` up to the next heading of any level, if
    there is one.
    """
    markdown = Markdown(text, body_start(text))
    headings = markdown.headings()
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        if heading.level == 2 and nfc(heading.text) == nfc(title):
            return markdown, (heading.end, following.start if following else len(text))
    return markdown, None


def with_item(text: str, title: str, item: str) -> str:
    """Return `text` with a list item added under `## title`, unless it is there.

    A missing section is created.
    """
    eol = line_break(text)
    item = item.replace("\n", eol)
    markdown, span = find(text, title)
    if span is None:
        return f"{_with_gap(text, eol)}## {title}{eol}{eol}{item}{eol}"
    start, end = span
    section = text[start:end]
    if item in map(str.rstrip, section.split("\n")):
        return text
    starts = [found.start() for found in _ITEM.finditer(markdown.outside_blocks, start, end)]
    # in the text itself, its code is indented lines
    if starts and (last := _ITEM.match(text, starts[-1], end)):
        at = last.end()
        return text[:at] + ("" if text[at - 1] == "\n" else eol) + item + eol + text[at:]
    kept = "" if _PLACEHOLDER.fullmatch(section.strip()) or not section.strip() else section
    return f"{_with_gap(text[:start] + kept, eol)}{item}{eol}{eol if end < len(text) else ''}{text[end:]}"


def _with_gap(text: str, eol: str) -> str:
    """Return `text` padded to end in a blank line."""
    breaks = text[len(text.rstrip()) :].count("\n")
    return text + eol * max(2 - breaks, 0) if text else text
